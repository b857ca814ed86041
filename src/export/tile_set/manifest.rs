//! `manifest.json`: what a folder of tiles holds. Later versions must go on reading version 1.

use std::borrow::Cow;
use std::fs;
use std::num::Wrapping;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::error::{Error, Place, Result};
use crate::export::{Format, Tile};
use crate::field::Lattice;
use crate::mesh::{Mesh, bounds};
use crate::scene::Engine;

pub(super) const NAME: &str = "manifest.json";
const FORMAT: &str = "dunebake tile set";
/// How each one begins, but for its spaces.
const OPENING: &str = r#"{"format":"dunebaketileset""#;
const VERSION: u64 = 1;

/// What every version has.
#[derive(Deserialize)]
struct Label {
    format: String,
    version: u64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    format: String,
    version: u64,
    /// Of this file's text, with zeros in its place.
    checksum: Digest,
    pub complete: bool,
    #[serde(flatten)]
    pub header: Header,
    pub tiles: Vec<Entry>,
    /// Tiles that were searched, and have no surface.
    pub empty: Vec<Entry>,
    /// Files of the set that may be missing, stale or half written.
    pub pending: Vec<String>,
}

/// What all tiles of a set share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(super) scene: Digest,
    pub(super) evaluator: String,
    engine: Option<String>,
    bounds: [[f32; 3]; 2],
    voxel: f32,
    /// `None` along an axis that is not cut.
    tile_size: [Option<f32>; 3],
    tolerances: Vec<f32>,
    materials: Vec<String>,
    /// Whether the tiles are the leaves of a tree.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) tree: bool,
    /// How many entries a complete set has, with the empty ones.
    pub(super) entries: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub index: [i32; 3],
    #[serde(flatten)]
    pub file: Option<TileFile>,
    pub stamp: Stamp,
    /// Over tiles whose seams match, these add up to zero.
    #[serde(with = "hex")]
    pub(super) seams: [u8; 8],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TileFile {
    file: String,
    bytes: usize,
    pub sha256: Digest,
    /// Around its meshes.
    pub bounds: [[f32; 3]; 2],
    #[serde(flatten)]
    pub figures: Figures,
}

/// What a tile was baked from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub key: Digest,
    /// The box of voxels in which its bake looked at the field.
    pub seen: Option<[[i32; 3]; 2]>,
    /// The greatest size of a value that it met there. Earlier releases did not note it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Figures {
    pub levels: Vec<MeshFigures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collider: Option<MeshFigures>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MeshFigures {
    pub triangles: usize,
    pub vertices: usize,
    pub error: f32,
    pub unresolved: usize,
    /// The first of those places.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unresolved_at: Option<[f32; 3]>,
}

impl Manifest {
    pub fn new(header: Header, entries: Vec<Entry>, pending: Vec<String>, complete: bool) -> Self {
        let (tiles, empty) = entries.into_iter().partition(|entry| entry.file.is_some());
        Self {
            format: FORMAT.into(),
            version: VERSION,
            checksum: Digest::default(),
            complete,
            header,
            tiles,
            empty,
            pending,
        }
    }

    /// `None` if it is damaged. Another program's file, or a later version's, is an error.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Option<Self>> {
        let (text, place) = (decode(bytes), Place::new(Some(path), None));
        if !is_own(bytes) {
            return Err(place.invalid("this is no tile set's manifest: move or delete it, or choose another folder"));
        }
        if let Ok(Label { version, .. }) = serde_json::from_str(&text)
            && version > VERSION
        {
            return Err(place.invalid(format!("it has version {version}, and this dunebake reads up to {VERSION}")));
        }
        // Version control may have changed the line endings.
        let blank = |checksum: Digest| {
            text.replace('\r', "").replacen(&checksum.to_string(), &Digest::default().to_string(), 1)
        };
        Ok(serde_json::from_str::<Self>(&text)
            .ok()
            .filter(|it| Digest::of_bytes(blank(it.checksum).as_bytes()) == it.checksum))
    }

    pub fn text(&self) -> serde_json::Result<String> {
        let blank = serde_json::to_string_pretty(self)? + "\n";
        Ok(blank.replacen(&self.checksum.to_string(), &Digest::of_bytes(blank.as_bytes()).to_string(), 1))
    }

    pub fn into_entries(self) -> impl Iterator<Item = Entry> {
        self.tiles.into_iter().chain(self.empty)
    }
}

impl Header {
    pub fn new(scene: Digest, evaluator: &str, lattice: &Lattice, format: &Format, entries: usize) -> Self {
        let metres = |voxels: f64| voxels.is_finite().then_some((voxels * f64::from(lattice.voxel)) as f32);
        Self {
            scene,
            evaluator: evaluator.into(),
            engine: Some(format.export.chosen_engine()).filter(|&it| it != Engine::Plain).map(|it| it.name().into()),
            bounds: lattice.bounds.map(Into::into),
            voxel: lattice.voxel,
            tile_size: lattice.tile_size.to_array().map(metres),
            tolerances: lattice.tolerances.clone(),
            materials: format.materials.iter().map(|(name, _)| name.clone()).collect(),
            tree: format.is_tree,
            entries,
        }
    }

    pub(super) fn engine(&self) -> Engine {
        Engine::NAMES.iter().find(|(name, _)| Some(*name) == self.engine.as_deref()).map_or(Engine::Plain, |it| it.1)
    }
}

impl Entry {
    /// `bytes` are those of its file, if it has surface.
    pub(super) fn new(tile: &Tile, bytes: Option<&[u8]>, stamp: Stamp, seam_sum: Wrapping<u64>) -> Self {
        let meshes = tile.levels.iter().chain(&tile.collider);
        let file = bytes.map(|bytes| TileFile {
            file: file_name(tile.index),
            bytes: bytes.len(),
            sha256: Digest::of_bytes(bytes),
            bounds: bounds(meshes.flat_map(|mesh| &mesh.positions)).map(Into::into),
            figures: Figures::of(tile),
        });
        Self { index: tile.index, file, stamp, seams: seam_sum.0.to_be_bytes() }
    }

    pub fn file_name(&self) -> String {
        file_name(self.index)
    }

    /// Its file's bytes, if it has one. It is an error if they are not those that were written.
    pub fn read_from(&self, folder: &Path) -> Result<Option<Vec<u8>>> {
        let (Some(file), path) = (&self.file, folder.join(file_name(self.index))) else { return Ok(None) };
        let bytes = fs::read(&path).map_err(Error::reading(&path))?;
        let damaged =
            || Place::new(Some(&path), None).invalid("it does not match its manifest: bake that folder again");
        (Digest::of_bytes(&bytes) == file.sha256).then_some(Some(bytes)).ok_or_else(damaged)
    }

    pub fn seams_match<'a>(all: impl IntoIterator<Item = &'a Self>) -> bool {
        all.into_iter().map(|entry| Wrapping(u64::from_be_bytes(entry.seams))).sum::<Wrapping<u64>>().0 == 0
    }
}

impl Figures {
    pub fn of(tile: &Tile) -> Self {
        let figures = |mesh: &Mesh| MeshFigures {
            triangles: mesh.indices.len() / 3,
            vertices: mesh.positions.len(),
            error: mesh.error,
            unresolved: mesh.unresolved.len(),
            unresolved_at: mesh.unresolved.first().copied(),
        };
        Self { levels: tile.levels.iter().map(figures).collect(), collider: tile.collider.as_ref().map(figures) }
    }
}

/// Whether it is a tile set's manifest, or what is left of one. A crash can leave zeros.
pub(super) fn is_own(bytes: &[u8]) -> bool {
    let text = decode(bytes);
    let letters = text.chars().filter(|&letter| !letter.is_whitespace() && letter != '\0');
    letters.zip(OPENING.chars()).all(|(found, wanted)| found == wanted)
        || serde_json::from_str::<Label>(&text).is_ok_and(|label| label.format == FORMAT)
}

/// An editor may have added a byte order mark.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(super) fn file_name([i, j, k]: [i32; 3]) -> String {
    format!("tile_{i}_{j}_{k}.glb")
}

/// Only a name that [`file_name`] gives has an index, so no manifest can point at another file.
pub(super) fn index_of(name: &str) -> Option<[i32; 3]> {
    let numbers = name.strip_prefix("tile_")?.strip_suffix(".glb")?.split('_').map(|number| number.parse().ok());
    numbers.collect::<Option<Vec<i32>>>()?.try_into().ok().filter(|&index| file_name(index) == name)
}
