//! Finds the sharp corners that the net still cuts off, so that they can be witnesses.
//!
//! From a little way off a triangle that cuts a corner, the nearest point of the surface is on an
//! edge. The triangles from there to the first one's sides lead on to the corner, as in a convex hull.

use glam::Vec3;

use crate::error::Result;
use crate::mesh::context::{Context, Seed};
use crate::mesh::geometry::{centroid, face_normal, triangle_distance_squared};
use crate::mesh::surface::{Surface, Triangle, Vertex};
use crate::mesh::tile::Sides;

const ROUNDS: usize = 3;
/// A rounder tip is the mouth of something too fine for the lattice, where the mesh should not follow.
const SHARP: f32 = 0.5;
/// As a share of level 0's tolerance: a tip that stands out less is not looked into.
const SLACK: f32 = 0.2;

pub(super) fn missed_tips(context: &Context<'_>, net: &Surface) -> Result<Vec<Vertex>> {
    let is_suspect = |triangle: &&Triangle| triangle.iter().filter(|&&end| net.vertex(end).is_on_crease()).count() > 1;
    let both_ways = |[a, b, c]: [Vec3; 3]| [[a, b, c], [c, b, a]];
    let suspects = net.triangles.iter().filter(is_suspect);
    let mut facets: Vec<[Vec3; 3]> = suspects.flat_map(|&triangle| both_ways(net.corners(triangle))).collect();
    let mut tips = Vec::new();
    for _ in 0..ROUNDS {
        let found = tips_over(context, &facets)?;
        let tent =
            |&([a, b, c], tip): &([Vec3; 3], Vertex)| [[a, b], [b, c], [c, a]].map(|[a, b]| [a, b, tip.position]);
        facets = found.iter().flat_map(tent).collect();
        tips.extend(found.into_iter().map(|(_, tip)| tip));
    }
    Ok(tips)
}

fn tips_over(context: &Context<'_>, facets: &[[Vec3; 3]]) -> Result<Vec<([Vec3; 3], Vertex)>> {
    let (voxel, slack) = (context.voxel(), SLACK * context.tile.lattice.tolerances[0]);
    let seed = |position| Seed { position, sides: Sides::NONE, stride: voxel };
    let seeds: Vec<Seed> = facets.iter().map(|&facet| seed(centroid(facet) + face_normal(facet) * voxel)).collect();
    let mut found: Vec<_> = facets.iter().copied().zip(context.project(&seeds)?).collect();
    found.retain(|&(facet, foot)| {
        let height = face_normal(facet).dot(foot.position - facet[0]);
        foot.bend > SHARP && height > slack && triangle_distance_squared(foot.position, facet) < voxel * voxel
    });
    // A point that moves again had not reached the surface.
    let mut again = context.project(&found.iter().map(|(_, tip)| seed(tip.position)).collect::<Vec<_>>())?.into_iter();
    found.retain(|(_, tip)| again.next().is_some_and(|again| tip.position.distance(again.position) < slack / 2.0));
    Ok(found)
}
