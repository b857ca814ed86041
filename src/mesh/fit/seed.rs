//! Where to look for a vertex that is to split an edge.

use glam::Vec3;

use crate::backend::Root;
use crate::error::Result;
use crate::mesh::context::Context;
use crate::mesh::editor::Editor;
use crate::mesh::facets::Facet;
use crate::mesh::geometry::{fold_point, segment_distance_squared};
use crate::mesh::tile::{Sides, Tile};
use crate::mesh::vertex::Vertex;

/// Turns between two normals, in radians. A slighter one is never a crease, as shading hides it. A sharper one always may
/// be, whatever the curvature at the ends.
const SLIGHT: f32 = 0.1;
const SHARP: f32 = 0.5;
/// In voxels, there and back. A wedge of 5° ends this far beyond where it is closed as a hairline.
const LONGEST_TIP: f32 = 5.0;

pub(super) struct Seed {
    pub edge: [u32; 2],
    pub position: Vec3,
    /// From there to a point that should be outside the solid.
    outward: Vec3,
    sides: Sides,
    /// How far it is from the edge, if it is where the ends' tangent planes meet.
    fold_height: Option<f32>,
}

/// Whether the normal turns by more along an edge than the curvature at its ends explains.
#[inline]
pub(super) fn may_span_crease([a, b]: [&Facet; 2], length: f32) -> bool {
    let turn = a.normal.distance(b.normal);
    turn >= SLIGHT && turn > SHARP.min(2.0 * a.curvature.max(b.curvature) * length)
}

impl Seed {
    /// Within the sides that both ends are on. The surface is looked for at least `depth` to either side.
    pub fn middle(editor: &Editor, edge: [u32; 2], normals: [Vec3; 2], depth: f32) -> Self {
        let [a, b] = edge.map(|end| editor.vertex(end));
        let (sides, length) = (a.sides.shared(b.sides), a.position.distance(b.position));
        let reach = depth.max(length * (0.1 + normals[0].distance(normals[1]) / 4.0));
        let outward =
            sides.flatten(normals[0] + normals[1]).reject_from(b.position - a.position).normalize_or_zero() * reach;
        Self { edge, position: a.position.midpoint(b.position), outward, sides, fold_height: None }
    }

    /// Where the ends' tangent planes meet. See Kobbelt et al., "Feature Sensitive Surface Extraction from Volume Data" (2001).
    pub fn fold(tile: &Tile<'_>, editor: &Editor, edge: [u32; 2], normals: [Vec3; 2]) -> Option<Self> {
        let [a, b] = edge.map(|end| editor.vertex(end));
        let sides = a.sides.shared(b.sides);
        let normals = normals.map(|normal| sides.flatten(normal).normalize_or_zero());
        let fold = fold_point([a.position, b.position], normals, LONGEST_TIP * tile.lattice.voxel)
            .filter(|_| !a.is_loose && !b.is_loose)?;
        let height = segment_distance_squared(fold, a.position, b.position).sqrt();
        let outward = (normals[0] + normals[1]).normalize_or_zero() * height;
        Some(Self { edge, position: fold, outward, sides, fold_height: Some(height) })
    }

    pub fn is_fold(&self) -> bool {
        self.fold_height.is_some()
    }
}

/// The vertex for each seed, if the surface is there, and if there is room for it between the ends of its edge.
pub(super) fn grow(context: &Context<'_>, editor: &Editor, seeds: &[Seed]) -> Result<Vec<Option<Vertex>>> {
    let (tile, close) = (&context.tile, context.tile.lattice.close_enough());
    let job = |seed: &Seed| {
        let outward = seed.outward.clamp_length_min(4.0 * close);
        let outward = if outward.is_finite() { outward } else { Vec3::ZERO };
        let [start, inside, outside] =
            [0.0, -1.0, 1.0].map(|side| tile.settle(seed.position + outward * side, seed.sides));
        Root { start, inside, outside, step: tile.fine_step() }
    };
    let jobs = Vec::from_iter(seeds.iter().map(job));
    let vertices = context.ask(&jobs)?.into_iter().zip(&jobs).zip(seeds).map(|((hit, job), seed)| {
        let mut vertex = Vertex::new(tile.settle(hit.position, seed.sides), seed.sides, job, &hit);
        // On a smooth arc, the tangents meet twice as far out as the surface lies.
        let miss = vertex.position.distance(seed.position);
        vertex.is_on_crease |= seed.fold_height.is_some_and(|height| miss < 0.25 * height + tile.margin);
        let has_room =
            seed.edge.iter().all(|&end| editor.position(end).distance(vertex.position) >= tile.least_gap() / 2.0);
        (!vertex.is_loose && has_room).then_some(vertex)
    });
    Ok(vertices.collect())
}
