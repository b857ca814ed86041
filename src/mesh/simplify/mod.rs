//! Removes the vertices that a level can do without, and keeps the topology.
//!
//! A level whose tolerance is within a voxel goes by the field's normals, and a coarser one by meshopt's
//! quadrics. Both only estimate the error: `verify` measures the result, and mends it. A large surface is
//! cut into chunks, which share the work among threads.

mod census;
mod chunk;
mod collapse;
mod links;
mod quadric;
mod sag;
mod seam;
#[cfg(test)]
mod tests;

use self::chunk::Chunk;
use super::context::Context;
use super::surface::Surface;
use crate::error::Result;

/// The share of the tolerance that is asked for. More leaves fewer triangles, but more to mend.
const ASKED: f32 = 0.8;

pub(super) fn simplify(context: &Context<'_>, surface: &Surface, tolerance: f32) -> Result<Surface> {
    let simplify = if tolerance <= context.voxel() { by_sag } else { by_quadrics };
    seam::tidy(context, simplify(surface, ASKED * tolerance), tolerance)
}

fn by_sag(surface: &Surface, error: f32) -> Surface {
    let chunks = chunk::cut(surface, sag::MOST_TRIANGLES);
    let thinned = surface.part(sag::thin(&chunks, error));
    // Normals say little about creases.
    let on_creases = thinned.vertices.iter().filter(|vertex| vertex.is_on_crease()).count();
    finished(thinned, on_creases + on_rims(&chunks), error)
}

fn by_quadrics(surface: &Surface, error: f32) -> Surface {
    let chunks = chunk::cut(surface, quadric::MOST_TRIANGLES);
    let thinned = surface.part(quadric::thin(&chunks, error));
    let has_stalled = thinned.triangles.len() * 2 >= surface.triangles.len();
    if has_stalled { thinned } else { finished(thinned, on_rims(&chunks), error) }
}

/// Where little is left but the vertices that a pass had to spare, another can now remove those too.
fn finished(thinned: Surface, spared: usize, error: f32) -> Surface {
    if spared * 6 < thinned.vertices.len() { thinned } else { by_quadrics(&thinned, error / 2.0) }
}

fn on_rims(chunks: &[Chunk]) -> usize {
    chunks.iter().map(|chunk| chunk.is_rim.iter().filter(|&&is_rim| is_rim).count()).sum()
}
