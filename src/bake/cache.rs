//! The tiles of an earlier bake, in memory or in a file.

use std::num::Wrapping;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};

use super::pass::Shelf;
use crate::digest::Digest;
use crate::error::Result;
use crate::export::{Stamp, Tile};
use crate::field::Memo;
use crate::lock;
use crate::mesh::{Atlas, Bare, Mesh};
use crate::output::{Rule, Writer, marks};

const DIGEST_BYTES: usize = 64;

/// Keeps tiles from one bake to the next, so that only those which an edit can affect are baked again.
///
/// The result is that of a clean bake, to the byte. Any scene may follow any other.
///
/// ```no_run
/// # use dunebake::{Backend, Baker, Cache, Scene};
/// let (baker, mut cache) = (Baker::new(Backend::Auto)?, Cache::new());
/// baker.job(&Scene::load("desert.toml")?).cache(&mut cache).run()?;
/// // After an edit:
/// let baked = baker.job(&Scene::load("desert.toml")?).cache(&mut cache).run()?;
/// println!("{} tiles were kept", baked.report().reused);
/// # Ok::<(), dunebake::Error>(())
/// ```
#[derive(Default)]
pub struct Cache {
    pub(super) memo: Memo,
    pub(super) tiles: Shelf,
}

#[derive(Clone)]
pub(super) struct Kept {
    pub stamp: Stamp,
    pub tile: Arc<Tile>,
    pub seam_sum: Wrapping<u64>,
}

/// A tile in the file: its index, stamp, seam sum, levels and collider.
type Stored = ([i32; 3], Stamp, Wrapping<u64>, Vec<StoredMesh>, Option<StoredMesh>);

#[derive(Serialize, Deserialize)]
struct StoredMesh(#[serde(with = "MeshFields")] Mesh);

/// Keeps serde out of the public type.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Mesh")]
struct MeshFields {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    colours: Vec<[f32; 3]>,
    occlusion: Vec<f32>,
    weights: Vec<f32>,
    indices: Vec<u32>,
    error: f32,
    unresolved: Vec<[f32; 3]>,
    bare: Vec<Bare>,
    atlas: Option<Atlas>,
}

impl Cache {
    /// An empty one.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Empty if the file is missing, damaged or from another version.
    pub(crate) fn load(path: &Path) -> Self {
        let bytes = fs::read(path).unwrap_or_default();
        let whole = bytes.split_at_checked(DIGEST_BYTES).filter(|(digest, rest)| *digest == seal(rest).as_bytes());
        let stored: Vec<Stored> = whole.and_then(|(_, rest)| postcard::from_bytes(rest).ok()).unwrap_or_default();
        let kept = |(index, stamp, seam_sum, levels, collider): Stored| {
            let levels = levels.into_iter().map(|mesh| mesh.0).collect();
            (
                index,
                Kept {
                    stamp,
                    tile: Arc::new(Tile { index, levels, collider: collider.map(|mesh| mesh.0), lineage: None }),
                    seam_sum,
                },
            )
        };
        Self { tiles: Shelf::new(stored.into_iter().map(kept).collect()), ..Self::new() }
    }

    /// Of any version.
    pub(crate) fn is_file(path: &Path) -> bool {
        hex::decode_to_slice(marks::head(path, DIGEST_BYTES), &mut [0; DIGEST_BYTES / 2]).is_ok()
    }

    pub(crate) fn save(self, writer: &Writer, path: &Path, may_replace: impl Rule) -> Result<()> {
        let stored = |Kept { stamp, tile, seam_sum }| -> Stored {
            let tile = Arc::unwrap_or_clone(tile);
            (
                tile.index,
                stamp,
                seam_sum,
                tile.levels.into_iter().map(StoredMesh).collect(),
                tile.collider.map(StoredMesh),
            )
        };
        writer.replace(path, may_replace, |out| {
            let bytes =
                postcard::to_stdvec(&Vec::from_iter(std::mem::take(&mut *lock(&self.tiles)).into_values().map(stored)));
            let bytes = bytes.map_err(io::Error::other)?;
            out.write_all(seal(&bytes).as_bytes())?;
            out.write_all(&bytes)
        })
    }
}

fn seal(bytes: &[u8]) -> String {
    Digest::of((env!("DUNEBAKE_SOURCE_HASH"), Digest::of_bytes(bytes))).to_string()
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cache").field("tiles", &lock(&self.tiles).len()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Baker, Export, Scene, Shape};

    #[test]
    fn a_file_gives_back_its_tiles_unless_it_is_damaged() {
        let (baker, scene) =
            (Baker::new(Backend::Cpu).unwrap(), Scene::new().voxel(0.25).tile(4.0).shape(Shape::sphere(1.0)));
        let bake = |cache: &mut Cache| {
            baker.job(&scene).export(Export::new().collider(0.2).textures(64)).cache(cache).run().unwrap()
        };
        let (folder, mut cache) = (tempfile::tempdir().unwrap(), Cache::new());
        let (path, first) = (folder.path().join("cache"), bake(&mut cache));
        cache.save(&Writer::default(), &path, Cache::is_file).unwrap();
        assert!(Cache::is_file(&path));
        let again = bake(&mut Cache::load(&path));
        assert!(again.report().reused == 4 && again.tiles() == first.tiles());

        let mut bytes = fs::read(&path).unwrap();
        bytes[1000] ^= 1;
        fs::write(&path, bytes).unwrap();
        assert_eq!(bake(&mut Cache::load(&path)).report().reused, 0);
    }
}
