//! Finds the corners that would be shaded with the normal of another face of the surface than their triangle's.
//!
//! A vertex knows only the faces that it touches. Within the tolerance, a triangle may end on one that lies just across a
//! blunt crease, and would then blend two faces' normals over its whole length.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::context::Context;
use super::editor::Editor;
use super::facets::Facets;
use super::geometry::{centroid, face_normal};
use super::patch::Limits;
use crate::backend::Root;
use crate::error::Result;

/// Where the field is asked, as shares of the way into a triangle. Further apart, the two would often lie on two faces.
const PROBES: [f32; 2] = [1.0, 0.85];
/// The most by which their normals may differ, as a share of the turn from the corner's. On an even curve it is 0.15, so
/// with more, curves would be shaded in facets. With less, only exact planes would pass.
const EVEN: f32 = 0.03;

/// By face and vertex, the normal that the field has under that face.
pub(super) type Strays = FxHashMap<[u32; 2], Vec3>;

/// Coarser levels have none, as they filter their normals.
pub(super) fn normals(context: &Context<'_>, editor: &Editor, facets: &Facets, level: usize) -> Result<Strays> {
    let Limits { turn, reach, .. } = Limits::new(context, level);
    let is_at_crease = |&face: &u32| turn.is_finite() && editor.triangle(face).iter().any(|&it| facets.is_crease(it));
    let (mut doubted, mut jobs) = (Vec::new(), Vec::new());
    for face in editor.faces().filter(is_at_crease) {
        let (triangle, corners) = (editor.triangle(face), editor.corners(face));
        let flat = face_normal(corners);
        let normals = triangle.map(|vertex| facets.all[facets.facing(vertex, flat)].normal);
        // Between normals that differ by less, every blend is within the limit of one of them.
        for at in (0..3).filter(|&at| normals.iter().any(|other| other.distance(normals[at]) > 2.0 * turn)) {
            let inward = (centroid(corners) - corners[at]).clamp_length_max(reach);
            doubted.push(([face, triangle[at]], normals[at], flat));
            jobs.extend(PROBES.map(|share| Root::in_place(corners[at] + inward * share, context.tile.fine_step())));
        }
    }
    let hits = context.ask(&jobs)?;
    let strays = doubted.into_iter().zip(hits.as_chunks().0).filter_map(|((corner, own, flat), [under, nearer])| {
        let apart = own.distance(under.normal);
        let is_other_face =
            apart > turn && !under.is_on_crease() && under.normal.distance(nearer.normal) < EVEN * apart;
        (is_other_face && under.normal.dot(flat) > own.dot(flat)).then_some((corner, under.normal))
    });
    Ok(strays.collect())
}
