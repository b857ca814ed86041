//! Tells by counting whether a series of edge collapses has kept a surface's topology.

use rustc_hash::FxHashSet;

use crate::mesh::surface::{Surface, Triangle, edges};

/// A sound collapse removes an inner vertex with two triangles, or a border vertex with one. One
/// that pinches a neck breaks that balance, or doubles an edge. A piece that shrinks away could
/// restore the balance, so each must also keep the four vertices of a tetrahedron.
pub(super) fn is_same_topology(before: &Surface, after: &[Triangle]) -> bool {
    let mut is_kept = vec![false; before.vertices.len()];
    after.as_flattened().iter().for_each(|&vertex| is_kept[vertex as usize] = true);
    let removed = before.vertices.iter().zip(&is_kept).filter(|&(_, &is_kept)| !is_kept);
    let due: usize = removed.map(|(vertex, _)| if vertex.sides.any() { 1 } else { 2 }).sum();
    after.len() + due == before.triangles.len()
        && has_no_doubled_edge(is_kept.len(), after)
        && keeps_pieces(before, &is_kept)
}

fn has_no_doubled_edge(vertices: usize, triangles: &[Triangle]) -> bool {
    // Each vertex has a bit for each edge that leaves it. Only edges that share one need a closer look.
    let mut bits = vec![[0_u64; 2]; vertices];
    for &triangle in triangles {
        for [from, to] in edges(triangle) {
            let [once, twice] = &mut bits[from as usize];
            *twice |= *once & 1 << (to % 64);
            *once |= 1 << (to % 64);
        }
    }
    let is_suspect = |&[from, to]: &[u32; 2]| bits[from as usize][1] >> (to % 64) & 1 != 0;
    let mut seen = FxHashSet::default();
    triangles.iter().all(|&triangle| edges(triangle).into_iter().filter(is_suspect).all(|edge| seen.insert(edge)))
}

fn keeps_pieces(before: &Surface, is_kept: &[bool]) -> bool {
    let mut parents: Vec<u32> = (0..is_kept.len() as u32).collect();
    for triangle in &before.triangles {
        let roots = triangle.map(|vertex| root(&mut parents, vertex));
        let least = roots[0].min(roots[1]).min(roots[2]);
        roots.iter().for_each(|&root| parents[root as usize] = least);
    }
    let mut counts = vec![(0_u32, 0_u32); is_kept.len()];
    for (vertex, &is_kept) in (0..).zip(is_kept) {
        let (had, kept) = &mut counts[root(&mut parents, vertex) as usize];
        (*had, *kept) = (*had + 1, *kept + u32::from(is_kept));
    }
    counts.into_iter().all(|(had, kept)| kept >= had.min(4))
}

fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        parents[vertex as usize] = parents[parents[vertex as usize] as usize];
        vertex = parents[vertex as usize];
    }
    vertex
}
