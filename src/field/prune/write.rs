//! Lays a grown tree out in `cells`, as `shaders/index.wgsl` reads it.

use glam::{DVec3, UVec3};
use rayon::prelude::*;

use super::grow::{Node, Twig};
use super::list::{self, Head, Tier};
use super::{Cube, LEAF, Window};
use crate::field::extent::Extent;
use crate::field::step::Run;

/// Enough entries for the grid of a small tree to spare it nearly all descent, and few enough to stay in the cache.
const LEAST_GRID: usize = 1 << 12;

/// The CPU compiles the grid's place in, so that is rounded up to about this many steps, and few edits move it. With more,
/// more edits would wait for the compiler. With fewer, the gap could make the index overrun its buffer.
const ROUNDED: usize = 64;

pub(super) struct Writer<'a> {
    pub run: &'a Run,
    pub cells: &'a mut Vec<u32>,
}

/// A twig whose root goes into a slot.
struct Placed<'a> {
    slot: usize,
    twig: &'a Twig,
    members: &'a [u32],
    tier: Tier,
}

impl Writer<'_> {
    /// Returns where it starts.
    pub fn list(&mut self, members: impl Iterator<Item = u32>, tier: Tier) -> u32 {
        let (start, items) = (self.cells.len() as u32, members.map(|member| &self.run.items[member as usize]));
        list::encode(self.run, Head { clear: Window::NONE, tier }, items, |word| self.cells.push(word));
        start
    }

    /// Returns the root, and the cost of the dearest leaf. `outside` is the list for what is not sampled.
    pub fn tree(&mut self, tree: &Node, tier: Tier, outside: u32) -> (u32, f32) {
        let (root, mut twigs) = (self.cells.len(), Vec::new());
        self.cells.push(0);
        self.trunk(tree, root, tier, outside, &mut twigs);
        let greatest_cost = twigs.iter().map(|it| it.twig.greatest_cost).fold(0.0, f32::max);
        self.twigs(twigs);
        (self.cells[root], greatest_cost)
    }

    fn trunk<'n>(&mut self, node: &'n Node, slot: usize, tier: Tier, outside: u32, twigs: &mut Vec<Placed<'n>>) {
        match node {
            Node::Unsampled => self.cells[slot] = LEAF | outside,
            Node::Twig(twig, members) => twigs.push(Placed { slot, twig, members, tier }),
            Node::Branch { tier: narrower, children } => {
                let tier = narrower.as_ref().map_or(tier, |&(ref members, window)| Tier {
                    window,
                    longer: self.list(members.iter().copied(), tier),
                });
                let first = self.cells.len();
                self.cells[slot] = first as u32;
                self.cells.resize(first + 8, 0);
                (first..).zip(children).for_each(|(slot, child)| self.trunk(child, slot, tier, outside, twigs));
            }
        }
    }

    fn twigs(&mut self, twigs: Vec<Placed<'_>>) {
        let (mut first, words) = (self.cells.len(), twigs.iter().map(|it| it.twig.words()).sum::<usize>());
        self.cells.reserve_exact(words + words / 4 + 2 * (first + words) / ROUNDED + LEAST_GRID + 1);
        // All threads share the first touch of the memory, which costs more than the writing.
        self.cells.par_extend(rayon::iter::repeat_n(0, words));
        let (trunk, mut rest) = self.cells.split_at_mut(first);
        let moved = |twig: &Twig, node: u32, first: usize| {
            node + (first + if node < LEAF { 0 } else { twig.nodes.len() }) as u32
        };
        let mut places = Vec::with_capacity(twigs.len());
        for placed @ Placed { slot, twig, .. } in twigs {
            trunk[slot] = moved(twig, twig.nodes[0], first);
            places.push((placed, first, rest.split_off_mut(..twig.words()).unwrap_or_default()));
            first += twig.words();
        }
        places.into_par_iter().for_each(|(Placed { twig, members, tier, .. }, first, place)| {
            let (nodes, lists) = place.split_at_mut(twig.nodes.len());
            nodes.iter_mut().zip(&twig.nodes).for_each(|(to, &node)| *to = moved(twig, node, first));
            let (mut words, mut start) = (lists.iter_mut(), 0);
            for &(clear, end) in &twig.leaves {
                let own = &twig.members[std::mem::replace(&mut start, end as usize)..end as usize];
                let items = own.iter().map(|&member| &self.run.items[members[member as usize] as usize]);
                list::encode(self.run, Head { clear, tier }, items, |word| {
                    words.next().into_iter().for_each(|to| *to = word)
                });
            }
        });
    }

    /// Returns the place of the word before the grid, which leads to the list for outside it.
    pub fn start_grid(&mut self, outside: u32) -> usize {
        let place = self.cells.len().next_multiple_of((self.cells.len() / ROUNDED).next_power_of_two());
        self.cells.resize(place, 0);
        self.cells.push(LEAF | outside);
        place
    }

    /// Lists the nodes over the domain at the deepest level that fits, which saves each sample the way down to it.
    /// Returns the first of them, how many there are, and their side.
    pub fn grid(
        &mut self,
        (cube, root): (Cube, u32),
        domain: Extent,
        finest: f32,
        tree_words: usize,
    ) -> (UVec3, UVec3, f32) {
        let covering = |depth: u32| {
            let cell_of = |point: DVec3| {
                ((point - cube.corner.as_dvec3()) / f64::from(cube.side) * f64::from(1 << depth)).as_uvec3()
            };
            let [first, last] =
                [domain.min, domain.max].map(|point| cell_of(point).min(UVec3::splat((1 << depth) - 1)));
            (first, last.saturating_sub(first) + 1, depth)
        };
        let most = (tree_words / 4).max(LEAST_GRID.min(8 * tree_words)) as f64;
        // No cell is as small as two of the finest.
        let depths = 1..((cube.side / finest) as u32).max(1).ilog2().min(30);
        let fitting = depths.map(covering).rfind(|(_, size, _)| size.as_dvec3().element_product() <= most);
        let ((first, size, depth), cells) = (fitting.unwrap_or_else(|| covering(0)), &*self.cells);
        let node_at = |index: u32| {
            let place = first + UVec3::new(index / size.y % size.x, index % size.y, index / size.y / size.x);
            let octants = (0..depth).rev().map(|level| ((place >> level) & 1).dot(UVec3::new(1, 2, 4)));
            let descend = |node: u32, octant| if node < LEAF { Ok(cells[(node + octant) as usize]) } else { Err(node) };
            let (Ok(node) | Err(node)) = { octants }.try_fold(root, descend);
            node
        };
        let nodes: Vec<u32> = (0..size.element_product()).into_par_iter().with_min_len(4096).map(node_at).collect();
        self.cells.extend(nodes);
        (first, size, cube.side / (1 << depth) as f32)
    }
}
