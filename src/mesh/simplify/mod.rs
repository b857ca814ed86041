//! Removes the vertices that a level can do without, by half-edge collapses that keep the topology.
//!
//! It only estimates what a collapse costs: `verify` measures the result, and undoes those that were wrong. Each sweep
//! collapses an independent set of vertices, as in Dobkin and Kirkpatrick's hierarchy (1985), so that few edits depend on
//! any one.

mod collapse;
mod mend;

use rustc_hash::FxHashMap;

use self::collapse::{Collapse, Rules, Scratch, Tracked};
pub(super) use self::mend::Need;
use super::context::Context;
use super::editor::Editor;
use super::facets::Facets;
use super::geometry::triangle_distance_squared;
use super::patch::Limits;
use super::tile::Sides;

/// The shares of the limits, of distance and of shading, that are asked for. With more, undoing the collapses that miss
/// costs more triangles than it saves.
const ASKED: [f32; 2] = [0.8, 0.9];

pub(super) struct Simplifier {
    rules: Rules,
    seams: Sides,
    /// For each face, the vertices that it has replaced and misses most.
    tracked: Vec<Tracked>,
    /// The edits that have been undone, each with the greatest need that does not justify it.
    forbidden: FxHashMap<[u32; 2], Need>,
    /// The last sweep in which each vertex's triangles changed.
    changed_in: Vec<u32>,
    sweep: u32,
}

impl Simplifier {
    pub fn new(context: &Context<'_>, limits: &Limits) -> Self {
        let rules = Rules {
            limits: limits.scaled(ASKED),
            least_height: context.tile.plump_height(),
            least_gap: context.tile.least_gap(),
            crowded_sag: (ASKED[0] * limits.distance).min(limits.reach / 32.0),
            trusts_normals: limits.distance <= context.voxel(),
            keeps_creases: false,
            keeps_corners: limits.turn.is_finite() && limits.distance <= context.voxel(),
        };
        Self {
            rules,
            seams: context.tile.seams,
            tracked: Vec::new(),
            forbidden: FxHashMap::default(),
            changed_in: Vec::new(),
            sweep: 0,
        }
    }

    pub fn forbid(&mut self, pair: [u32; 2], need: Need) {
        self.forbidden.entry(pair).and_modify(|it| *it = need.max(*it)).or_insert(need);
    }

    pub fn allows(&self, pair: [u32; 2], need: Need) -> bool {
        self.forbidden.get(&pair).is_none_or(|&it| it < need)
    }

    /// Has the nearest of some faces remember a witness that was missed.
    pub fn remind(&mut self, editor: &Editor, faces: &[u32], witness: u32) {
        let distance =
            |face: &&u32| triangle_distance_squared(editor.position(witness), editor.corners(**face)).to_bits();
        if let Some(&face) = faces.iter().filter(|&&face| editor.is_alive(face)).min_by_key(distance)
            && f32::from_bits(distance(&&face)).sqrt() <= self.rules.limits.distance
        {
            self.tracked.resize(editor.face_count(), Tracked::NONE);
            self.tracked[face as usize] = Tracked([witness, self.tracked[face as usize].0[0]]);
        }
    }

    /// Starts with the corners of these faces, and goes on as long as anything changes.
    pub fn simplify(&mut self, editor: &mut Editor, facets: &mut Facets, faces: &[u32]) {
        let mut due =
            Vec::from_iter(faces.iter().filter(|&&face| editor.is_alive(face)).flat_map(|&face| editor.triangle(face)));
        // While its neighbours are near, a corner looks cheap to lose. So creases wait until those have gone.
        self.rules.keeps_creases = true;
        let mut creases = Vec::new();
        while !due.is_empty() {
            due = self.sweep(editor, facets, due, &mut creases);
        }
        self.rules.keeps_creases = false;
        while !creases.is_empty() {
            creases = self.sweep(editor, facets, creases, &mut Vec::new());
        }
    }

    /// Returns the vertices whose triangles have changed, and lists those on creases that have stayed.
    fn sweep(&mut self, editor: &mut Editor, facets: &mut Facets, due: Vec<u32>, creases: &mut Vec<u32>) -> Vec<u32> {
        self.sweep += 1;
        self.changed_in.resize(editor.vertices.len(), 0);
        let (mut changed, mut scratch) = (Vec::with_capacity(due.len()), Scratch::default());
        for vertex in in_order(due, editor.vertices.len()) {
            if self.changed_in[vertex as usize] == self.sweep || !self.is_free(editor, vertex) {
                continue;
            }
            let is_allowed = |target: u32| self.forbidden.is_empty() || !self.forbidden.contains_key(&[vertex, target]);
            let collapse = Collapse::new(editor, facets, &self.rules, &self.tracked, vertex, &mut scratch);
            let Some(at) = collapse.and_then(|mut it| it.first_that_will_do(is_allowed)) else {
                creases.extend(facets.is_crease(vertex).then_some(vertex));
                continue;
            };
            let (first, target) = (editor.collapse(vertex, &scratch.fan, at), scratch.fan.ring[at]);
            self.tracked.resize(first as usize, Tracked::NONE);
            self.tracked.extend(scratch.tracked());
            if editor.vertex(vertex).is_crowded {
                editor.vertices[target as usize].is_crowded = true;
            }
            if facets.is_crease(vertex)
                && editor.position(vertex).distance(editor.position(target)) < self.rules.least_gap
            {
                facets.numbers(vertex).for_each(|facet| facets.lend(target, vertex, facet));
            }
            let is_new =
                |other: &&u32| std::mem::replace(&mut self.changed_in[**other as usize], self.sweep) != self.sweep;
            changed.extend(scratch.fan.ring.iter().filter(is_new));
        }
        changed
    }

    fn is_free(&self, editor: &Editor, vertex: u32) -> bool {
        let sides = editor.vertex(vertex).sides;
        !sides.meets(self.seams) && sides.count() < 2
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
