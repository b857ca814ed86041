//! Meshes one tile, at every level.
//!
//! ```text
//! cull ──▶ octree ──▶ extract ──▶ fit ──▶ simplify ──▶ verify ──▶ shade
//! bricks   leaves     a valid     seams,     ▲  ▲── undo ──┤
//!                     net         creases    └──── level ──┘ each starts from the one before
//! ```
//!
//! The net is valid by construction. Every later edit is verified, and undone if it breaks a promise.
//!
//! A tile knows nothing of the others. Its seams match theirs because both sides derive them from
//! the same samples in the same way, and no level changes them.

mod collider;
mod context;
mod crossing;
mod cull;
mod editor;
mod extract;
mod facets;
mod fit;
mod geometry;
mod hull;
mod level;
mod octree;
mod parent;
mod patch;
mod ranges;
mod remedy;
mod reorder;
mod shade;
mod simplify;
mod slots;
mod sparse;
mod speck;
mod stray;
mod survey;
#[cfg(test)]
mod tests;
mod texture;
mod tile;
mod torn;
mod verify;
mod vertex;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::Wrapping;

use glam::Vec3;
use rustc_hash::FxHashSet;

use self::context::Context;
pub(crate) use self::context::{Stage, Times, Watcher};
pub(crate) use self::cull::may_have_surface;
use self::editor::Editor;
pub(crate) use self::parent::{Child, Heritage, parent};
use self::patch::Limits;
pub(crate) use self::slots::Bare;
pub(crate) use self::survey::Survey;
pub use self::texture::Textures;
pub(crate) use self::texture::{Atlas, density, texture};
use self::tile::Tile;
use self::vertex::{edges, key};
use crate::backend::{BRICK, Evaluator};
use crate::error::{Error, Result};
use crate::field::{Lattice, Program, Region};
pub(crate) use crate::geometry::bounds;

/// One tile at one level of detail, in world space.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// A position is repeated where a crease gives it several normals, and may be where materials meet.
    pub positions: Vec<[f32; 3]>,
    /// One unit normal for each position.
    pub normals: Vec<[f32; 3]>,
    /// The materials' albedo at each position, in linear colour.
    pub colours: Vec<[f32; 3]>,
    /// How much of the sky's light reaches each position: 1 in the open, and less in hollows.
    pub occlusion: Vec<f32>,
    /// For each position in turn, its share of each of the [`materials`](crate::Baked::materials). They add up to 1.
    pub weights: Vec<f32>,
    /// Three for each triangle, counter-clockwise as seen from outside the solid.
    pub indices: Vec<u32>,
    /// The largest distance that was measured between this mesh and the surface, either way.
    pub error: f32,
    /// Where the mesh misses its tolerance or faces inward, or a gap or a wall could not be
    /// sampled finely enough. At most one point is listed for each cube of eight voxels.
    pub unresolved: Vec<[f32; 3]>,
    pub(crate) bare: Vec<Bare>,
    pub(crate) atlas: Option<Atlas>,
}

/// What became of one tile.
#[derive(Default)]
pub(crate) struct Meshed {
    /// None if the tile has no surface.
    pub levels: Vec<Mesh>,
    /// Over tiles whose seams match, these add up to zero.
    pub seam_sum: Wrapping<u64>,
    pub heritage: Heritage,
    pub bricks: usize,
    pub net_triangles: usize,
    pub times: Times,
}

/// The lattice is the program's, or a part of that, or one with a grid.
pub(crate) fn tile(
    lattice: &Lattice,
    program: &Program,
    region: Region,
    evaluator: &dyn Evaluator,
    watcher: &dyn Watcher,
) -> Result<Meshed> {
    let mut context = Context::new(Tile::new(lattice, region), program, evaluator, watcher);
    let bricks = cull::near_bricks(&context)?;
    torn::refuse(&context, &bricks)?;
    context.enter(Stage::Extract);
    let mut octree = octree::octree(&context, &bricks)?;
    let mut meshed = Meshed { bricks: bricks.len(), ..Meshed::default() };
    drop(bricks);
    context.has_touching_faces = octree.has_touching_faces;
    meshed.heritage.has_touching_faces = octree.has_touching_faces;
    let (vertices, triangles) = extract::net(&context, &octree)?;
    meshed.net_triangles = triangles.len();
    if triangles.is_empty() {
        watcher.advance(1.0);
        return Ok(Meshed { times: context.times(), ..meshed });
    }
    let (mut editor, mut unsampled) = (Editor::new(vertices, &triangles), std::mem::take(&mut octree.unresolved));
    drop((octree, triangles));

    context.enter(Stage::Fit);
    let mut facets = fit::fit(&context, &mut editor, &Limits::new(&context, 0))?;
    // Each step takes about as long as all that follow it.
    let (mut share, mut is_finest, mut verdicts) = (0.5, Vec::new(), Vec::new());
    watcher.advance(share);

    for level in 0..lattice.tolerances.len() {
        let made = level::next(&context, &mut editor, &mut facets, &is_finest, verdicts, level)?;
        context.enter(Stage::Shade);
        let strays = stray::normals(&context, &editor, &facets, level)?;
        meshed.levels.push(Mesh {
            error: made.error,
            unresolved: one_for_each_brick(lattice, made.flaws.into_iter().chain(unsampled.drain(..))),
            ..shade::shade(&editor, &facets, &made.verdicts, &strays, level, program.look.materials.len())
        });
        verdicts = editor.faces().map(|face| made.verdicts[face as usize]).collect();
        editor.commit();
        is_finest.extend((is_finest.len()..editor.vertices.len()).map(|vertex| editor.uses(vertex as u32)));
        meshed.seam_sum += seam_sum(&context.tile, &editor, level);
        share /= if level + 1 < lattice.tolerances.len() { 2.0 } else { 1.0 };
        watcher.advance(share);
    }
    Ok(Meshed { times: context.times(), ..meshed })
}

fn one_for_each_brick(lattice: &Lattice, places: impl Iterator<Item = Vec3>) -> Vec<[f32; 3]> {
    let mut bricks = FxHashSet::default();
    let is_first = |place: &Vec3| bricks.insert((place / (lattice.voxel * BRICK as f32)).floor().as_ivec3());
    places.filter(is_first).map(Vec3::into).collect()
}

/// The error for seam sums that do not add up to zero.
pub(crate) fn mismatched_seams() -> Error {
    Error::device("it gave two answers about the same point, so the tiles' seams do not match")
}

/// Each seam edge adds its own hash, and subtracts that of the edge which runs the other way.
fn seam_sum(tile: &Tile<'_>, editor: &Editor, level: usize) -> Wrapping<u64> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let hash = |a: Vec3, b: Vec3| Wrapping(hasher.hash_one((level, key(a), key(b))));
    let ends =
        editor.faces().flat_map(|face| edges(editor.triangle(face))).map(|edge| edge.map(|end| editor.vertex(end)));
    let on_seams = ends.filter(|[a, b]| a.sides.shared(b.sides).meets(tile.seams));
    on_seams.map(|[a, b]| hash(a.position, b.position) - hash(b.position, a.position)).sum()
}
