//! One pass over the vertices that are due, which collapses an independent set of them.
//!
//! No collapse of a sweep changes the triangles of another, so they are judged side by side. They are then made in
//! turn, each if the link condition still holds. Two that only cross each other are left for `verify` to find.
//!
//! ```text
//!  due:  │ 1 2 3 │ 1 2 3 │ 1 2 3 │     Each stretch gives one task to a round. So a round's tasks
//!          stretch                     lie apart, and seldom choose two neighbours.
//! ```

use rayon::prelude::*;

use super::Simplifier;
use super::collapse::{Choice, Collapse, Scratch, Tracked};
use crate::mesh::editor::{Editor, Fan};
use crate::mesh::facets::Facets;

/// The fewest vertices in a task, and the most. With fewer, waking a thread takes longer than judging them. With more, a
/// small tile has too few rounds, and neighbours are judged at once.
const TASK: [usize; 2] = [48, 256];
/// With fewer, cores would stand idle. With more, a round's triangles would leave the cache before they are replaced.
const STRETCHES: usize = 16;

/// What one task has made of its vertices.
struct Proposal {
    /// Each with where its fan ends among all of theirs.
    collapses: Vec<(u32, Choice, [usize; 2])>,
    fans: Fan,
    /// Those beside one that is to go.
    waiting: Vec<u32>,
    /// Those on creases that stay.
    creases: Vec<u32>,
}

impl Proposal {
    /// With room for the usual share of so many vertices.
    fn new(vertices: usize) -> Self {
        let (collapses, waiting) = (Vec::with_capacity(vertices / 2), Vec::with_capacity(vertices));
        Self { collapses, fans: Fan::with_capacity(3 * vertices), waiting, creases: Vec::new() }
    }
}

impl Simplifier {
    /// Returns the vertices that are due next, and lists those on creases that have stayed.
    pub(super) fn sweep(
        &mut self,
        editor: &mut Editor,
        facets: &mut Facets,
        due: Vec<u32>,
        creases: &mut Vec<u32>,
    ) -> Vec<u32> {
        self.sweep += 1;
        self.changed_in.resize(editor.vertices.len(), 0);
        let due = in_order(due, editor.vertices.len());
        let task = due.len().div_ceil(STRETCHES).clamp(TASK[0], TASK[1]);
        let (mut next, rounds) = (Vec::with_capacity(due.len()), due.len().div_ceil(STRETCHES * task));
        for round in 0..rounds {
            let tasks = due.par_chunks(task).skip(round).step_by(rounds);
            for mut proposal in Vec::from_par_iter(tasks.map(|vertices| self.propose(editor, facets, vertices))) {
                self.carry_out(editor, facets, &mut proposal, &mut next);
                creases.append(&mut proposal.creases);
            }
        }
        next
    }

    fn has_changed(&self, vertex: u32) -> bool {
        self.changed_in[vertex as usize] == self.sweep
    }

    /// The vertices are in order.
    fn propose(&self, editor: &Editor, facets: &Facets, vertices: &[u32]) -> Proposal {
        let (mut it, mut scratch) = (Proposal::new(vertices.len()), Scratch::new());
        let (&[first, ..], &[.., last]) = (vertices, vertices) else { return it };
        let mut waits = vec![false; (last - first) as usize + 1];
        for &vertex in vertices.iter().filter(|&&it| !self.has_changed(it) && self.is_free(editor, it)) {
            if waits[(vertex - first) as usize] {
                it.waiting.push(vertex);
            } else if let Some(choice) = self.choose(editor, facets, vertex, &mut scratch, false) {
                for other in &scratch.fan.ring {
                    waits.get_mut(other.wrapping_sub(first) as usize).into_iter().for_each(|waits| *waits = true);
                }
                it.fans.ring.extend(&scratch.fan.ring);
                it.fans.faces.extend(&scratch.fan.faces);
                it.collapses.push((vertex, choice, [it.fans.ring.len(), it.fans.faces.len()]));
            } else if facets.is_crease(vertex) {
                it.creases.push(vertex);
            }
        }
        it
    }

    fn carry_out(&mut self, editor: &mut Editor, facets: &mut Facets, proposal: &mut Proposal, next: &mut Vec<u32>) {
        let (mut scratch, mut starts) = (Scratch::new(), [0, 0]);
        for (vertex, choice, ends) in proposal.collapses.drain(..) {
            let [ring, faces] = std::mem::replace(&mut starts, ends);
            if self.has_changed(vertex) {
                continue;
            }
            proposal.fans.ring[ring..ends[0]].clone_into(&mut scratch.fan.ring);
            proposal.fans.faces[faces..ends[1]].clone_into(&mut scratch.fan.faces);
            let linked = Some(choice).filter(|choice| editor.may_collapse(&scratch.fan, choice.at));
            let Some(choice) = linked.or_else(|| self.choose(editor, facets, vertex, &mut scratch, true)) else {
                proposal.creases.extend(facets.is_crease(vertex).then_some(vertex));
                continue;
            };
            self.collapse(editor, facets, vertex, &scratch.fan, &choice);
            let is_new =
                |other: &&u32| std::mem::replace(&mut self.changed_in[**other as usize], self.sweep) != self.sweep;
            next.extend(scratch.fan.ring.iter().filter(is_new));
        }
        next.extend(proposal.waiting.iter().filter(|&&vertex| !self.has_changed(vertex)));
    }

    /// Leaves the vertex's fan in the scratch.
    fn choose(
        &self,
        editor: &Editor,
        facets: &Facets,
        vertex: u32,
        scratch: &mut Scratch,
        checks_link: bool,
    ) -> Option<Choice> {
        let is_allowed = |target: u32| self.forbidden.is_empty() || !self.forbidden.contains_key(&[vertex, target]);
        Collapse::new(editor, facets, &self.rules, &self.tracked, vertex, scratch)?
            .first_that_will_do(is_allowed, checks_link)
    }

    /// The link condition must hold.
    fn collapse(&mut self, editor: &mut Editor, facets: &mut Facets, vertex: u32, fan: &Fan, choice: &Choice) {
        let (first, target) = (editor.collapse(vertex, fan, choice.at), fan.ring[choice.at]);
        self.tracked.resize(first as usize, Tracked::NONE);
        self.tracked.extend_from_slice(&choice.tracked);
        if editor.vertex(vertex).is_crowded {
            editor.vertices[target as usize].is_crowded = true;
        }
        if facets.is_crease(vertex) && editor.position(vertex).distance(editor.position(target)) < self.rules.least_gap
        {
            facets.numbers(vertex).for_each(|facet| facets.lend(target, vertex, facet));
        }
    }
}

/// Each once, in the order in which neighbours are near each other in memory.
fn in_order(mut vertices: Vec<u32>, count: usize) -> Vec<u32> {
    if vertices.len() * 64 < count {
        vertices.sort_unstable();
        vertices.dedup();
        return vertices;
    }
    let mut bits = vec![0_u64; count.div_ceil(64)];
    vertices.drain(..).for_each(|vertex| bits[vertex as usize / 64] |= 1 << (vertex % 64));
    for (word, mut bits) in (0..).zip(bits) {
        while bits != 0 {
            vertices.push(64 * word + bits.trailing_zeros());
            bits &= bits - 1;
        }
    }
    vertices
}
