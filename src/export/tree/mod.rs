//! A tree over a tile set, as 3D Tiles: `tileset.json`, and a folder with the files that it names.
//!
//! Each of those has a hash of its bytes in its name, so none is ever replaced. The tileset changes in one step, once all
//! are there, and only then are the last bake's deleted. So whenever a bake is killed, a client finds one whole bake.

mod read;
mod tileset;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use self::read::Content;
use super::{Entry, Figures, Format, MeshFigures, Stamp, Tile, container};
use crate::digest::Digest;
use crate::error::{Error, Place, Result, Warning};
use crate::lock;
use crate::mesh::{Child, Heritage, bounds};
use crate::output::{Draft, Writer, sync_folder};

const FOLDER: &str = "tree";
/// Of a file's SHA-256, in its name. Two versions of one node have the same by a chance of 10⁻¹⁹.
const HASH_DIGITS: usize = 16;
/// The companions that the tileset names too, since they must suit its meshes' channels.
const LOOK: [&str; 2] = ["look.glsl", "look.png"];

/// What the file of a tree's node says about it, in its `asset`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lineage {
    #[serde(flatten)]
    pub heritage: Heritage,
    /// A leaf has these in the manifest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Parentage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parentage {
    pub depth: u32,
    /// Of its children's names.
    pub children: Digest,
    pub stamp: Stamp,
    pub bounds: [[f32; 3]; 2],
    pub figures: MeshFigures,
}

/// A leaf or a parent whose file is in the folder.
pub(crate) struct Node {
    pub index: [i32; 3],
    pub figures: MeshFigures,
    pub tolerance: f32,
    pub children: Vec<Node>,
    file: String,
    bounds: [Vec3; 2],
}

/// Where a parent stands in the tree.
#[derive(Clone, Copy)]
pub(crate) struct Seat<'a> {
    pub depth: u32,
    pub index: [i32; 3],
    pub tolerance: f32,
    pub children: &'a [Node],
}

pub(crate) struct Store<'a> {
    set: &'a Path,
    folder: PathBuf,
    writer: &'a Writer,
    /// The files that were there at the start, and those of the shards, by the stems of their names.
    found: BTreeMap<String, Vec<PathBuf>>,
    needed: Mutex<BTreeSet<PathBuf>>,
}

impl Seat<'_> {
    fn stem(&self) -> String {
        let [i, j, k] = self.index;
        format!("depth{}_{i}_{j}_{k}", self.depth)
    }

    fn children(&self) -> Digest {
        Digest::of(Vec::from_iter(self.children.iter().map(|child| &child.file)))
    }

    /// Its children are yet to be given to it.
    fn node(&self, file: String, Parentage { bounds, figures, .. }: Parentage) -> Node {
        Node {
            index: self.index,
            figures,
            tolerance: self.tolerance,
            children: Vec::new(),
            file,
            bounds: bounds.map(Vec3::from),
        }
    }
}

impl<'a> Store<'a> {
    /// Refuses a tileset of another program, and writes nothing.
    pub fn open(set: &'a Path, shards: &[&Path], writer: &'a Writer) -> Result<Self> {
        writer.check(&set.join(tileset::NAME), tileset::is_own)?;
        let mut found = BTreeMap::<_, Vec<_>>::new();
        let entries =
            [&set].into_iter().chain(shards).flat_map(|set| fs::read_dir(set.join(FOLDER))).flatten().flatten();
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            found
                .entry(name.split('.').find(|part| !part.is_empty()).unwrap_or_default().to_owned())
                .or_default()
                .push(entry.path());
        }
        Ok(Self { set, folder: set.join(FOLDER), writer, found, needed: Mutex::default() })
    }

    /// `None` for a tile with no surface. Its bytes are shared with the tile set's where the file system can.
    pub fn leaf(&self, entry: &Entry, tolerance: f32) -> Result<Option<Node>> {
        let Some((tile, figures)) =
            entry.file.as_ref().and_then(|file| Some((file, file.figures.levels.first()?.clone())))
        else {
            return Ok(None);
        };
        let (original, file) = (self.set.join(entry.file_name()), hashed(&entry.file_name(), tile.sha256));
        let path = self.need(&file);
        if !same_file::is_same_file(&original, &path).unwrap_or(false)
            && self.create().and(fs::hard_link(&original, &path)).is_err()
        {
            self.put(&entry.file_name(), &entry.read_from(self.set)?.unwrap_or_default())?;
        }
        Ok(Some(Node {
            index: entry.index,
            figures,
            tolerance,
            children: Vec::new(),
            file,
            bounds: tile.bounds.map(Vec3::from),
        }))
    }

    /// One that was made from these very children, and whose stamp still holds.
    pub fn find(&self, seat: Seat<'_>, holds: impl Fn(&Stamp) -> bool) -> Result<Option<Node>> {
        for bytes in self.found.get(&seat.stem()).into_iter().flatten().filter_map(|path| intact(path)) {
            let parentage = Content::new(&bytes).and_then(|content| content.lineage()?.parent);
            if let Some(parentage) = parentage.filter(|it| it.children == seat.children() && holds(&it.stamp)) {
                return Ok(Some(seat.node(self.put(&format!("{}.glb", seat.stem()), &bytes)?, parentage)));
            }
        }
        Ok(None)
    }

    pub fn read(&self, node: &Node) -> Result<Child> {
        let path = self.folder.join(&node.file);
        let damaged = || Place::new(Some(&path), None).invalid("it has changed during the bake: bake again");
        intact(&path).and_then(|bytes| Content::new(&bytes)?.child()).ok_or_else(damaged)
    }

    /// The tile has the parent's one mesh.
    pub fn add(&self, seat: Seat<'_>, mut tile: Tile, stamp: Stamp, format: &Format) -> Result<Node> {
        let (name, mut bytes) = (format!("{}.glb", seat.stem()), Vec::new());
        let path = self.folder.join(&name);
        let figures =
            Figures::of(&tile).levels.pop().ok_or_else(|| Error::NoSurface { place: Place::new(Some(&path), None) })?;
        let bounds = bounds(tile.levels.iter().flat_map(|mesh| &mesh.positions)).map(Into::into);
        let parentage = Parentage { depth: seat.depth, children: seat.children(), stamp, bounds, figures };
        tile.lineage.get_or_insert_default().parent = Some(parentage.clone());
        container::glb(&path, std::slice::from_ref(&tile), format)?(&mut bytes).map_err(Error::writing(&path))?;
        Ok(seat.node(self.put(&name, &bytes)?, parentage))
    }

    /// With a root, it makes that the tree that clients see. Then it deletes the files that no tree needs.
    pub fn finish(&self, root: Option<&Node>, on_globe: Option<[f64; 3]>) -> Result<()> {
        match root {
            Some(root) => self.publish(root, on_globe)?,
            None if self.set.join(tileset::NAME).exists() => return Ok(()),
            None => {}
        }
        let needed = lock(&self.needed);
        let is_spare = |path: &&PathBuf| path.parent() == Some(&self.folder) && !needed.contains(*path);
        let is_own = |path: &&PathBuf| self.writer.check(path, |path| is_draft(path) || intact(path).is_some()).is_ok();
        self.found.values().flatten().filter(is_spare).filter(is_own).for_each(|path| drop(fs::remove_file(path)));
        Ok(())
    }

    fn publish(&self, root: &Node, on_globe: Option<[f64; 3]>) -> Result<()> {
        let copied = |name: &'static str| {
            let path = self.set.join(name);
            Ok((name, format!("{FOLDER}/{}", self.put(name, &fs::read(&path).map_err(Error::reading(&path))?)?)))
        };
        let text = tileset::text(root, on_globe, LOOK.into_iter().map(copied).collect::<Result<_>>()?);
        sync_folder(&self.folder);
        let path = self.set.join(tileset::NAME);
        // Whoever watches the folder need not hear of a bake that changed nothing.
        if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            self.writer.check(&path, tileset::is_own)?;
            Draft::at(&self.folder.join(draft_name(tileset::NAME)), &path, text.as_bytes())?.publish()?;
            sync_folder(self.set);
        }
        Ok(())
    }

    /// The path of a file that this bake's tree has.
    fn need(&self, file: &str) -> PathBuf {
        let path = self.folder.join(file);
        lock(&self.needed).insert(path.clone());
        path
    }

    /// Writes the file unless it is there, and returns its name with the hash.
    fn put(&self, name: &str, bytes: &[u8]) -> Result<String> {
        let file = hashed(name, Digest::of_bytes(bytes));
        let path = self.need(&file);
        if !fs::read(&path).is_ok_and(|old| old == bytes) {
            // No other program would choose this name, so what is there is damage.
            self.create().map_err(Error::writing(&self.folder)).and(self.writer.check(&path, |_| true))?;
            Draft::at(&self.folder.join(draft_name(name)), &path, bytes)?.publish()?;
        }
        Ok(file)
    }

    fn create(&self) -> std::io::Result<()> {
        fs::create_dir_all(&self.folder)
    }
}

/// For a bake that makes no tree, into a folder that has one.
pub(crate) fn stale_tree(set: &Path) -> Option<Warning> {
    let (path, message) =
        (set.join(tileset::NAME), "it is that of an earlier bake: bake as 3D Tiles again, or delete it");
    tileset::is_own(&path).then(|| Warning { place: Place::new(Some(&path), None), message: message.into() })
}

fn hashed(name: &str, hash: Digest) -> String {
    name.replacen('.', &format!(".{}.", &hash.to_string()[..HASH_DIGITS]), 1)
}

/// Its bytes, if they are those that its name stands for. That also proves it to be dunebake's own.
fn intact(path: &Path) -> Option<Vec<u8>> {
    let hash = path.file_name()?.to_str()?.split('.').nth(1).filter(|hash| hash.len() == HASH_DIGITS)?;
    fs::read(path).ok().filter(|bytes| Digest::of_bytes(bytes).to_string().starts_with(hash))
}

fn draft_name(name: &str) -> String {
    format!(".{name}.dunebake-part")
}

fn is_draft(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "dunebake-part")
}
