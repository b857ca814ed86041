//! Finds paint on flat ground, where a spot or a line could lie between the vertices of two large leaves.

use glam::Vec3;

use crate::backend::{Brick, Code, Outline, Paint};
use crate::error::Result;
use crate::mesh::context::Context;
use crate::mesh::tile::FINE;

/// Of 255, in any weight. With more, a faint stroke would be lost. With less, a wide blend would keep every cell.
const NOTICED: u8 = 24;
/// Wider than any pattern, which so costs nothing.
const FOOTPRINT: f32 = 1e9;

/// For each brick, a bit for each block of 2³ cells whose materials are not those of the first that the surface crosses.
pub(super) fn mottled(context: &Context<'_>, bricks: &[Brick]) -> Result<Vec<u64>> {
    if !context.program.has_paint {
        return Ok(vec![0; bricks.len()]);
    }
    let job = |brick: &Brick, first: Code| {
        let middle = brick.outline.0[Outline::index(first, 2)].vertex().unwrap_or(Vec3::splat(0.5));
        let position = context.tile.sample((brick.origin + first.place()) * FINE) + 2.0 * context.voxel() * middle;
        Paint { position, normal: Vec3::ZERO, footprint: FOOTPRINT }
    };
    let jobs = Vec::from_iter(bricks.iter().flat_map(|brick| crossed(brick).map(|first| job(brick, first))));
    let mut coats = context.ask(&jobs)?.into_iter();
    let mark = |brick: &Brick| {
        let own = Vec::from_iter(crossed(brick).zip(coats.by_ref()));
        let differs = |weights: &[u8]| weights.iter().zip(own[0].1.bare).any(|(a, b)| a.abs_diff(b) > NOTICED);
        own.iter().filter(|(_, coat)| differs(&coat.bare)).map(|(Code(first), _)| 1 << (first / 8)).sum()
    };
    Ok(bricks.iter().map(mark).collect())
}

/// The first cell of each block of 2³ that the surface crosses.
fn crossed(brick: &Brick) -> impl Iterator<Item = Code> {
    let eighths = |first: Code, side: u16| {
        let crossed = brick.outline.0[Outline::index(first, side)].crossed;
        Code(0).among(crossed.into()).map(move |Code(eighth)| Code(first.0 + eighth * side.pow(3) / 8))
    };
    eighths(Code(0), 8).flat_map(move |first| eighths(first, 4))
}
