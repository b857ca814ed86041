//! Removes the vertices that a level can do without, by half-edge collapses that keep the topology.
//!
//! It only estimates what a collapse costs: `verify` measures the result, and undoes those that were wrong. Each sweep
//! collapses an independent set of vertices, as in Dobkin and Kirkpatrick's hierarchy (1985), so that few edits depend on
//! any one.

mod collapse;
mod mend;
mod sweep;

use rustc_hash::FxHashMap;

use self::collapse::{Rules, Tracked};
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

    fn is_free(&self, editor: &Editor, vertex: u32) -> bool {
        let sides = editor.vertex(vertex).sides;
        !sides.meets(self.seams) && sides.count() < 2
    }
}
