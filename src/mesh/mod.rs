//! Meshes one tile, at every level.
//!
//! ```text
//! cull ──▶ extract ──▶ fit ──▶ simplify ──▶ verify ──▶ shade ──▶ paint
//! bricks   a manifold  on the     ▲           │
//!          net         surface    └── level ──┘ each starts from the one before
//! ```
//!
//! A tile knows nothing of the others. Its seams match theirs because both sides derive them from
//! the same samples in the same way, and no level changes them.

mod context;
mod cull;
mod editor;
mod extract;
mod fit;
mod flaw;
mod geometry;
mod level;
mod paint;
mod reorder;
mod shade;
mod simplify;
mod snap;
mod surface;
mod survey;
mod texture;
mod tile;
mod torn;
mod verify;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::Wrapping;

use glam::Vec3;

use self::context::Context;
pub(crate) use self::context::{Stage, Times, Watcher};
pub(crate) use self::cull::may_have_surface;
use self::fit::Fitted;
use self::flaw::Places;
pub(crate) use self::geometry::bounds;
pub(crate) use self::snap::Grid;
use self::surface::{Surface, edges, key};
pub(crate) use self::survey::Survey;
pub(crate) use self::texture::{Atlas, texture};
use self::tile::Tile;
use crate::backend::Evaluator;
use crate::error::{Error, Result};
use crate::field::{Lattice, Program, Region};

/// One tile at one level of detail, in world space.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// A position is repeated where a crease gives it several normals.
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
    /// Where the mesh misses its tolerance or faces inward, or the surface has a gap or a wall
    /// thinner than a voxel. At most one point is listed for each cube of eight voxels.
    pub unresolved: Vec<[f32; 3]>,
    pub(crate) atlas: Option<Atlas>,
}

/// What became of one tile.
#[derive(Default)]
pub(crate) struct Meshed {
    /// None if the tile has no surface.
    pub levels: Vec<Mesh>,
    /// Over tiles whose seams match, these add up to zero.
    pub seam_sum: Wrapping<u64>,
    pub bricks: usize,
    pub net_triangles: usize,
    pub times: Times,
}

/// The lattice is the program's, or a part of that, or one with tighter tolerances.
pub(crate) fn tile(
    lattice: &Lattice,
    program: &Program,
    region: Region,
    evaluator: &dyn Evaluator,
    watcher: &dyn Watcher,
) -> Result<Meshed> {
    let context = Context::new(Tile::new(lattice, region), evaluator, watcher);
    let bricks = cull::crossed_bricks(&context)?;
    torn::refuse(&context, program, &bricks)?;
    context.enter(Stage::Extract);
    let net = extract::net(&context.tile, &bricks);
    let mut meshed = Meshed { bricks: bricks.len(), net_triangles: net.surface.triangles.len(), ..Meshed::default() };
    drop(bricks);
    if meshed.net_triangles == 0 {
        watcher.advance(1.0);
        return Ok(Meshed { times: context.times(), ..meshed });
    }

    context.enter(Stage::Fit);
    let Fitted { mut surface, mut witnesses, mut crowded, hopeless: mut unresolved } = fit::fit(&context, net)?;
    // Each step takes about as long as all that follow it.
    let mut share = 0.5;
    watcher.advance(share);

    for level in 0..lattice.tolerances.len() {
        let verified = level::next(&context, surface, &unresolved, &mut witnesses, level)?;
        context.enter(Stage::Shade);
        unresolved = Places::new(lattice.voxel, verified.flaws.iter().map(|flaw| flaw.place).chain(crowded.drain(..)));
        meshed.levels.push(Mesh {
            error: verified.error,
            unresolved: unresolved.list.iter().map(Vec3::to_array).collect(),
            ..shade::shade(&context, &verified, level == 0)?
        });
        surface = verified.surface;
        meshed.seam_sum += seam_sum(&context.tile, &surface, level);
        share /= if level + 1 < lattice.tolerances.len() { 2.0 } else { 1.0 };
        watcher.advance(share);
    }
    paint::paint(&context, &mut meshed.levels, program.look.materials.len())?;
    Ok(Meshed { times: context.times(), ..meshed })
}

/// The error for seam sums that do not add up to zero.
pub(crate) fn mismatched_seams() -> Error {
    Error::device("it gave two answers about the same point, so the tiles' seams do not match")
}

/// Each seam edge adds its own hash, and subtracts that of the edge which runs the other way.
fn seam_sum(tile: &Tile<'_>, surface: &Surface, level: usize) -> Wrapping<u64> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let hash = |a: Vec3, b: Vec3| Wrapping(hasher.hash_one((level, key(a), key(b))));
    let ends = surface.triangles.iter().copied().flat_map(edges).map(|edge| edge.map(|end| surface.vertex(end)));
    let on_seams = ends.filter(|[a, b]| a.sides.shared(b.sides).meets(tile.seams));
    on_seams.map(|[a, b]| hash(a.position, b.position) - hash(b.position, a.position)).sum()
}
