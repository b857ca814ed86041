//! Cures a triangle that is flipped or too far from the surface, where undoing and splitting have not.
//!
//! That is at the ragged tip of a wedge, where the vertices' normals tell little. So nothing is estimated: each edit that
//! would replace the triangle is measured against the field, and the best is made if it leaves less wrong than there was.

use rustc_hash::FxHashSet;

use super::Maker;
use crate::error::Result;
use crate::mesh::editor::Cause;
use crate::mesh::remedy::Remedy;
use crate::mesh::simplify::Need;
use crate::mesh::verify::{Placed, Verifier};

/// In one tile. Each measures about a thousand triangles, and ordinary scenes seldom need ten.
const MOST_TRIALS: usize = 100;
/// What an edit's estimated cost counts for, beside one faulty triangle. It only ranks edits that cure about as much.
const COST: f32 = 0.1;

#[derive(Default)]
pub(super) struct Trials {
    count: usize,
    /// Each face that is left, with the newest at its corners then. A second try is of no use until there is a newer.
    failed: FxHashSet<[u32; 2]>,
}

impl Maker<'_> {
    /// `faults` is how many the whole tile has.
    pub(super) fn try_out(&mut self, verifier: &Verifier<'_>, faces: &[u32], faults: usize) -> Result<()> {
        let keys = faces.iter().filter(|&&face| self.editor.is_alive(face)).map(|&face| self.key(face));
        let keys = keys.filter(|key| verifier.wrong_with(key[1]).is_some() && !self.trials.failed.contains(key));
        let keys = Vec::from_iter(keys.take(MOST_TRIALS - self.trials.count));
        // So many faults are noise, which nothing cures.
        if keys.is_empty() || faults > 8 + self.editor.faces().count() / 4 {
            return Ok(());
        }
        self.trials.count += keys.len();
        // An edit's preconditions hold until another one changes a triangle at one of its vertices.
        let mut touched = FxHashSet::default();
        for remedy in self.cures(verifier, keys.iter().map(|&[face, _]| face))? {
            let corners = Vec::from_iter(remedy.removed.iter().flat_map(|&face| self.editor.triangle(face)));
            if corners.iter().all(|it| !touched.contains(it)) && remedy.make(self.editor, Cause::Trial(remedy.pair)) {
                touched.extend(corners);
            }
        }
        self.trials.failed.extend(keys.into_iter().filter(|&[face, _]| self.editor.is_alive(face)));
        self.facets.dress(self.context, self.editor)
    }

    fn key(&self, face: u32) -> [u32; 2] {
        [face, self.editor.triangle(face).iter().flat_map(|&corner| self.editor.fan(corner).faces).fold(face, u32::max)]
    }

    /// The edits that would leave less wrong, the best first.
    fn cures(&self, verifier: &Verifier<'_>, faces: impl Iterator<Item = u32>) -> Result<Vec<Remedy>> {
        let (tile, editor) = (&self.context.tile, &*self.editor);
        let remedies = faces
            .flat_map(|face| {
                let moves = [Remedy::slides, Remedy::nudges].into_iter().flat_map(move |list| list(tile, editor, face));
                self.simplifier.remedies(editor, self.facets, face).chain(moves)
            })
            .filter(|remedy| remedy.is_plump(tile, editor) && self.simplifier.allows(remedy.pair, Need::Cure));
        let before =
            |remedy: &Remedy| remedy.removed.iter().map(|&face| verifier.wrong_with(face)).sum::<Option<f32>>();
        let mut gains = Vec::from_iter(remedies.filter_map(|remedy| Some((before(&remedy)?, remedy))));
        let triangles: Vec<Placed> = gains.iter().flat_map(|(_, remedy)| remedy.placed(editor)).collect();
        let mut after = verifier.wrong_with_these(editor, self.facets, &triangles)?;
        gains.retain_mut(|(gain, remedy)| {
            *gain -= after.by_ref().take(remedy.added.len()).sum::<f32>();
            // A collapse that only passes the fault on comes to an end too, as at the last of a row of fins.
            *gain > COST || (*gain >= 0.0 && remedy.added.len() < remedy.removed.len())
        });
        let merit = |(gain, remedy): &(f32, Remedy)| gain - COST * remedy.cost;
        gains.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        Ok(gains.into_iter().map(|(_, remedy)| remedy).collect())
    }
}
