//! What is done about each fault.
//!
//! | fault | if an edit made it | if the net had it |
//! |---|---|---|
//! | crossing | undo | collapse |
//! | sliver | | collapse, flip or nudge |
//! | flipped | undo | collapse, flip or nudge |
//! | too far | undo | split |
//! | a witness is missed | undo | |

use super::Maker;
use crate::error::Result;
use crate::mesh::editor::Cause;
use crate::mesh::fit::bisect;
use crate::mesh::geometry::least_height;
use crate::mesh::remedy::Remedy;
use crate::mesh::simplify::Need;
use crate::mesh::speck;
use crate::mesh::verify::{Fault, Verifier};

/// The first rounds cure most faults by estimate, which is far cheaper than a trial.
const GUESSING_ROUNDS: usize = 4;
/// The rounds after which these end: edits for the tolerance's sake, trials, and all but undoing. Few places need half of
/// the first. The last only makes sure of an end, as nothing has been seen to reach it.
const IMPROVING_ROUNDS: usize = 45;
const TRYING_ROUNDS: usize = 60;
const MENDING_ROUNDS: usize = 300;

impl Maker<'_> {
    pub(super) fn answer(&mut self, faults: &[(u32, Fault)], verifier: &Verifier<'_>, round: usize) -> Result<()> {
        // A coarser level's input has been verified, so it never needs more than undoing.
        let (may_improve, may_mend) = (self.level == 0 && round < IMPROVING_ROUNDS, round < MENDING_ROUNDS);
        let (mut slivers, mut sagging, mut flipped) = (Vec::new(), Vec::new(), Vec::new());
        for &(face, fault) in faults {
            match (fault, self.editor.origin(face).map(|(_, cause)| cause)) {
                _ if !self.editor.is_alive(face) => {}
                (Fault::Crossing(other), _) if self.editor.is_alive(other) => {
                    self.part(if round.is_multiple_of(2) { [face, other] } else { [other, face] }, may_mend)
                }
                (Fault::Sliver, _) if may_mend => slivers.push(face),
                // At the tip of a wedge the net is ragged, so the way back is the worse one.
                (Fault::Flipped, _) if self.level == 0 && self.is_ragged(face) => flipped.push(face),
                (Fault::Flipped | Fault::Far(_), Some(Cause::Collapse(_))) => _ = self.undo(face, Need::Improve),
                (Fault::Far(_), Some(Cause::Insert(vertex))) if self.late.contains(&vertex) => {
                    _ = self.undo(face, Need::Improve)
                }
                (Fault::Flipped, _) => flipped.push(face),
                (Fault::Far(_), _) if may_improve && sagging.len() < self.splits_left => {
                    sagging.extend(verifier.verdicts[face as usize].map(|verdict| (face, verdict)))
                }
                (Fault::Misses { witness, is_lost }, _) => self.recover(face, witness, is_lost),
                _ => {}
            }
        }
        // These edits stay, so they come after all undoing. Else they would bury a collapse that is wrong.
        self.thicken(slivers.clone());
        for face in slivers {
            _ = !self.editor.is_alive(face) || self.remove_speck(face) || self.widen(face);
        }
        self.facets.dress(self.context, self.editor)?;
        self.splits_left -= sagging.len();
        bisect(self.context, self.editor, self.facets, &sagging)?;
        if self.level > 0 || round >= TRYING_ROUNDS {
            return Ok(());
        }

        flipped
            .retain(|&face| self.editor.is_alive(face) && !speck::cut_handle(self.editor, face, self.context.voxel()));
        let stuck = Vec::from_iter(flipped.iter().copied().chain(sagging.iter().map(|&(face, _)| face)));
        if round >= GUESSING_ROUNDS || self.editor.fresh.is_empty() {
            self.try_out(verifier, &stuck, faults.len())?;
        }
        for (number, face) in stuck.into_iter().enumerate().filter(|_| round < GUESSING_ROUNDS) {
            _ = self.editor.is_alive(face)
                && (self.mend(face, Need::Improve) || (number < flipped.len() && self.give_up(face)));
        }
        Ok(())
    }

    /// Whether a face is narrow enough to lie at the tip of a wedge.
    fn is_ragged(&self, face: u32) -> bool {
        self.editor.is_crowded(self.editor.triangle(face))
            && least_height(self.editor.corners(face)) < f64::from(self.context.voxel())
    }

    /// A piece may be too small for any triangle of the least height.
    fn remove_speck(&mut self, face: u32) -> bool {
        let voxel = self.context.voxel();
        self.level == 0
            && (speck::remove_piece(self.editor, face, voxel) || speck::cut_handle(self.editor, face, voxel))
    }

    /// Undoes the later of the edits that made two faces which cross, or else collapses one of them.
    fn part(&mut self, faces @ [first, second]: [u32; 2], may_mend: bool) {
        let edit = |face: u32| self.editor.origin(face).filter(|&(_, cause)| cause != Cause::Untangle);
        match faces.into_iter().filter_map(|face| Some((edit(face)?.0, face))).max() {
            Some((_, later)) => _ = self.undo(later, Need::Thicken),
            None => _ = may_mend && (self.mend(first, Need::Untangle) || self.mend(second, Need::Untangle)),
        }
    }

    /// Goes on with the slivers that this leaves, since finding them needs no trip.
    fn thicken(&mut self, mut faces: Vec<u32>) {
        while let Some(face) = faces.pop() {
            let first = self.editor.face_count() as u32;
            if self.editor.is_alive(face)
                && self.context.tile.is_sliver(self.editor.corners(face))
                && self.mend(face, Need::Thicken)
            {
                faces.extend(first..self.editor.face_count() as u32);
            }
        }
    }

    /// Makes any nudge that leaves no sliver and crosses nothing.
    fn widen(&mut self, face: u32) -> bool {
        let mut nudges = Remedy::nudges(&self.context.tile, self.editor, face);
        nudges.retain(|it| {
            it.is_plump(&self.context.tile, self.editor) && self.simplifier.allows(it.pair, Need::Thicken)
        });
        nudges.into_iter().any(|it| it.make(self.editor, Cause::Thicken(it.pair)))
    }

    fn give_up(&mut self, face: u32) -> bool {
        let is_optional = match self.editor.origin(face) {
            Some((_, Cause::Collapse(_) | Cause::Insert(_))) => !self.is_ragged(face),
            origin => matches!(origin, Some((_, Cause::Trial(_)))),
        };
        is_optional && self.undo(face, Need::Improve)
    }

    /// Undoes a collapse at or beside the face that is nearest to a witness. Other edits are worth more than the shading.
    fn recover(&mut self, face: u32, witness: u32, is_lost: bool) {
        let around = self.editor.triangle(face).into_iter().flat_map(|corner| self.editor.fan(corner).faces);
        let cause = |face: u32| self.editor.origin(face).map(|(_, cause)| cause);
        let may_undo = |&face: &u32| match cause(face) {
            Some(Cause::Trial(_)) => is_lost,
            cause => matches!(cause, Some(Cause::Collapse(_))),
        };
        // The splits that came after sharpening are on their way to the witness.
        let is_inserted = |&face: &u32| is_lost && matches!(cause(face), Some(Cause::Insert(it)) if it < self.late.end);
        let culprit = std::iter::once(face).chain(around).find(may_undo).or(Some(face).filter(is_inserted));
        let first = self.editor.fresh.len();
        if culprit.is_some_and(|face| self.undo(face, Need::Improve)) {
            self.simplifier.remind(self.editor, &self.editor.fresh[first..], witness);
        }
    }

    /// Says whether an edit had made the face. Only a greater need than this will make it again.
    fn undo(&mut self, face: u32, need: Need) -> bool {
        let Some((_, cause)) = self.editor.origin(face) else { return false };
        match cause {
            Cause::Collapse(pair) | Cause::Thicken(pair) => self.simplifier.forbid(pair, need),
            Cause::Trial(pair) => self.simplifier.forbid(pair, need.max(Need::Cure)),
            Cause::Untangle | Cause::Insert(_) => {}
        }
        self.editor.undo(face);
        true
    }
}
