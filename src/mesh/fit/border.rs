//! Chooses the vertices that two tiles share, at every level.
//!
//! The border is cut into chains, each within one side of the tile. The neighbour has the same
//! chains. Both tiles take them in the same order and direction, and look at nothing but the chain
//! and the field, so both hold the same vertices to the bit.

use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::mesh::context::{Context, Seed};
use crate::mesh::editor::Editor;
use crate::mesh::geometry::{fold_point, segment_distance_squared};
use crate::mesh::surface::{Hold, Vertex, key};
use crate::mesh::tile::{Sides, Tile};

/// Shares of level 0's tolerance: how far the refined chain may be from the surface, and the
/// thinned one from that. No later stage can mend a seam, so together they stay well under one.
const REFINED: f32 = 0.2;
const THINNED: f32 = 0.65;
const REFINEMENTS: usize = 8;

pub(super) struct Border {
    /// The vertices where two sides meet.
    corners: Vec<u32>,
    /// Where each chain starts.
    starts: Vec<u32>,
}

impl Border {
    /// Orders the border by its places on the lattice, which no two vertices share before they are projected.
    pub fn of(net: &Editor) -> Self {
        let place = |vertex: u32| key(net.vertex(vertex).position);
        let mut vertices: Vec<u32> =
            (0..net.surface.vertices.len() as u32).filter(|&vertex| net.vertex(vertex).sides.any()).collect();
        vertices.sort_unstable_by_key(|&vertex| place(vertex));
        let (corners, others): (Vec<u32>, Vec<u32>) = vertices.iter().partition(|&&vertex| is_corner(net, vertex));

        let mut seen = FxHashSet::default();
        let mut starts = Vec::new();
        for &start in corners.iter().chain(&others) {
            if is_corner(net, start) || !seen.contains(&start) {
                let chain = chain(net, start);
                starts.extend(chain.get(1).map(|&second| (place(second), start)));
                seen.extend(chain);
            }
        }
        starts.sort_unstable();
        Self { corners, starts: starts.into_iter().map(|(_, start)| start).collect() }
    }

    pub fn settle(self, context: &Context<'_>, editor: &mut Editor) -> Result<()> {
        let mut taken = FxHashSet::default();
        let mut hold = |editor: &mut Editor, vertex: u32| {
            let vertex = &mut editor.surface.vertices[vertex as usize];
            vertex.hold = Hold::Always;
            vertex.position = context.tile.claim(vertex.position, vertex.sides, &mut taken);
        };
        self.corners.iter().for_each(|&corner| hold(editor, corner));

        let chains = self.starts.iter().map(|&start| chain(editor, start));
        let links = chains.flat_map(|chain| chain.array_windows().copied().collect::<Vec<_>>()).collect();
        refine(context, editor, links)?;

        for &start in &self.starts {
            let chain = chain(editor, start);
            let (first, last) = (chain[0], chain[chain.len() - 1]);
            // A wall is this tile's own, and is simplified with each level.
            let is_seam = side(editor, first, chain[1]).meets(context.tile.seams);
            let slack = if is_seam { THINNED * context.tile.lattice.tolerances[0] } else { f32::INFINITY };
            // A loop must stay a polygon, and no edge may lie on the line where four tiles meet.
            let forced = u32::from(first == last) + u32::from(editor.vertex(first).sides == editor.vertex(last).sides);
            let kept = thinned(editor, &chain, slack, forced);
            kept.into_iter().chain((first == last).then_some(first)).for_each(|vertex| hold(editor, vertex));
        }
        Ok(())
    }
}

fn is_corner(editor: &Editor, vertex: u32) -> bool {
    editor.vertex(vertex).sides.count() > 1
}

fn side(editor: &Editor, a: u32, b: u32) -> Sides {
    editor.vertex(a).sides.shared(editor.vertex(b).sides)
}

/// Follows the border to the next corner, or once around. On a high side the result is reversed,
/// and so runs as the neighbour's does.
fn chain(editor: &Editor, start: u32) -> Vec<u32> {
    let mut chain = vec![start];
    while let Some(next) = editor.along_border(chain[chain.len() - 1]).next_back() {
        chain.push(next);
        if next == start || is_corner(editor, next) || chain.len() > editor.surface.vertices.len() {
            break;
        }
    }
    if chain.get(1).is_some_and(|&second| side(editor, start, second).any_high()) {
        chain.reverse();
    }
    chain
}

/// Splits links that stray from the surface.
fn refine(context: &Context<'_>, editor: &mut Editor, mut links: Vec<[u32; 2]>) -> Result<()> {
    let slack = REFINED * context.tile.lattice.tolerances[0];
    for _ in 0..REFINEMENTS {
        let seeds: Vec<Seed> =
            links.iter().map(|link| between(&context.tile, link.map(|end| editor.vertex(end)))).collect();
        let mut halves = Vec::new();
        for ([a, b], vertex) in links.into_iter().zip(context.project(&seeds)?) {
            let [from, to] = [a, b].map(|end| editor.vertex(end).position);
            // Where the surface grazes a wall, a point can slide far along it and say nothing.
            let walls = context.tile.walls(vertex.sides);
            let steepness = if vertex.is_on_crease() { 1.0 } else { walls.flatten(vertex.normal).length() };
            if segment_distance_squared(vertex.position, from, to).sqrt() * steepness > slack {
                let middle = editor.apply(&editor.split(a, b, vertex));
                halves.extend([[a, middle], [middle, b]]);
            }
        }
        links = halves;
    }
    Ok(())
}

fn between(tile: &Tile<'_>, [a, b]: [&Vertex; 2]) -> Seed {
    let sides = a.sides.shared(b.sides);
    let walls = tile.walls(sides);
    let normals = [a, b].map(|end| walls.flatten(end.normal).normalize_or_zero());
    let is_bent = normals[0].dot(normals[1]) < 0.995 && !a.is_on_crease() && !b.is_on_crease();
    let fold = fold_point([a.position, b.position], normals).filter(|_| is_bent);
    let middle = a.position.midpoint(b.position);
    let position = middle + walls.flatten(fold.unwrap_or(middle) - middle);
    Seed { position, sides, stride: a.position.distance(b.position) / 2.0 }
}

/// The inner vertices that Douglas and Peucker's method keeps. Its first `forced` rounds always cut.
fn thinned(editor: &Editor, chain: &[u32], slack: f32, forced: u32) -> Vec<u32> {
    let at = |index: usize| editor.vertex(chain[index]).position;
    let mut kept = Vec::new();
    let mut spans = vec![(0, chain.len() - 1, forced)];
    while let Some((first, last, forced)) = spans.pop() {
        let distances =
            (first + 1..last).map(|index| (segment_distance_squared(at(index), at(first), at(last)), index));
        let furthest = distances.max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, index)) = furthest.filter(|&(square, _)| forced > 0 || square > slack * slack) {
            kept.push(chain[index]);
            spans.extend([(first, index), (index, last)].map(|(first, last)| (first, last, forced.saturating_sub(1))));
        }
    }
    kept
}
