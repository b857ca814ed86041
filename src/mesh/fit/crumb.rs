//! Removes the crumbs that the lattice breaks off sharp corners.
//!
//! A sample just inside a corner may have only diagonal neighbours in the solid, and then gets a
//! closed piece of its own. The field shows that it is joined to the rest. Bubbles arise likewise.

use glam::Vec3;

use crate::backend::Ball;
use crate::error::Result;
use crate::mesh::context::Context;
use crate::mesh::editor::{Edit, Editor};

/// One sample gives eight, and a few more on faces.
const MOST_VERTICES: usize = 20;
const STEPS: usize = 8;

/// `crowded` are the first of two sheets in one cell. Returns those that are still so.
pub(super) fn sweep(context: &Context<'_>, net: &mut Editor, crowded: &[u32]) -> Result<Vec<u32>> {
    let pairs = crowded.iter().flat_map(|&first| [[first, first + 1], [first + 1, first]]);
    let crumbs: Vec<(Vec<u32>, u32)> = pairs
        .filter_map(|[own, other]| Some((small_piece(net, own)?, other)).filter(|_| small_piece(net, other).is_none()))
        .collect();
    let way = |(piece, other): &(Vec<u32>, u32)| {
        let middle = piece.iter().map(|&vertex| net.vertex(vertex).position).sum::<Vec3>() / piece.len() as f32;
        let shore = net.vertex(*other).position;
        (0..STEPS).map(move |step| Ball { centre: middle.lerp(shore, step as f32 / STEPS as f32), radius: 0.0 })
    };
    let values = context.ask(&crumbs.iter().flat_map(way).collect::<Vec<_>>())?;
    for ((piece, _), values) in crumbs.iter().zip(values.chunks(STEPS)) {
        if values.iter().all(|value| (value.least < 0.0) == (values[0].least < 0.0)) {
            for &vertex in piece {
                net.apply(&Edit {
                    removed: net.around(vertex).map(|wedge| wedge.triangle).collect(),
                    ..Edit::default()
                });
            }
        }
    }
    let is_left = |vertex: u32| net.around(vertex).next().is_some();
    Ok(crowded.iter().copied().filter(|&first| is_left(first) && is_left(first + 1)).collect())
}

/// The vertices of the piece that holds this one, if it is small and closed.
fn small_piece(net: &Editor, start: u32) -> Option<Vec<u32>> {
    let (mut piece, mut done) = (vec![start], 0);
    while let Some(&vertex) = piece.get(done) {
        if piece.len() > MOST_VERTICES || net.vertex(vertex).sides.any() {
            return None;
        }
        let new: Vec<u32> = net.around(vertex).map(|wedge| wedge.next).filter(|next| !piece.contains(next)).collect();
        piece.extend(new);
        done += 1;
    }
    Some(piece)
}
