//! Holds a level to all of its promises: no crossing, least height, the Hausdorff distance both ways, facing and shading.
//!
//! After the first look, only the faces that have changed are looked at again.

mod forest;
mod gauge;
mod overhangs;
mod tree;
mod witness;

use glam::Vec3;

use self::forest::Forest;
use self::gauge::Gauge;
pub(super) use self::gauge::{Placed, Verdict};
use self::tree::Nearest;
use self::witness::Miss;
pub(super) use self::witness::Witnesses;
use super::context::Context;
use super::editor::{Cause, Editor};
use super::facets::Facets;
use super::geometry::centroid;
use super::patch::Limits;
use crate::error::Result;
use crate::parallel;

/// The share of the tolerance that may be measured. It leaves room for what lies between the samples.
const MARGIN: f32 = 0.96;

/// A witness is a tip if it is further from its face than this many times the face's own error, and than this share of the
/// tolerance. With less, every crest would be one. With more, a parent would understate what has been smoothed away.
const TIP: [f32; 2] = [1.25, 0.5];

/// In the order in which they matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    /// With this other face.
    Crossing(u32),
    Sliver,
    Flipped,
    /// The face lies this far from the surface.
    Far(f32),
    /// The face is the nearest to this witness, and is too far from it, so that it is lost, or else looks different.
    Misses {
        witness: u32,
        is_lost: bool,
    },
}

pub(super) struct Verifier<'a> {
    context: &'a Context<'a>,
    gauge: Gauge<'a>,
    limits: Limits,
    tolerance: f32,
    /// A witness that is this near some triangle need not find its nearest, as the error is about as large anyway.
    harmless: f32,
    /// For each face that has been measured.
    pub verdicts: Vec<Option<Verdict>>,
    forest: Forest,
    witnesses: Witnesses,
    /// Those that do not rest on a witness. They last as long as their faces.
    faults: Vec<(u32, Fault)>,
}

impl<'a> Verifier<'a> {
    pub fn new(
        context: &'a Context<'a>,
        level: usize,
        limits: &Limits,
        verdicts: Vec<Option<Verdict>>,
        witnesses: Witnesses,
    ) -> Self {
        let (gauge, tolerance, limits) = (Gauge::new(context, level), limits.distance, limits.scaled([MARGIN, 1.0]));
        Self {
            context,
            gauge,
            limits,
            tolerance,
            harmless: context.tile.lattice.close_enough(),
            verdicts,
            forest: Forest::new(&context.tile),
            witnesses,
            faults: Vec::new(),
        }
    }

    /// Looks at the faces that are fresh, and returns all faults that are left but for the misses.
    pub fn look(&mut self, editor: &mut Editor, facets: &mut Facets) -> Result<Vec<(u32, Fault)>> {
        let mut fresh = std::mem::take(&mut editor.fresh);
        if self.forest.trees.is_empty() {
            fresh = editor.faces().collect();
        } else {
            fresh.retain(|&face| editor.is_alive(face));
            fresh.sort_unstable();
            fresh.dedup();
        }
        let lasts = |face: u32| editor.is_alive(face) && fresh.binary_search(&face).is_err();
        self.faults.retain(|&(face, fault)| {
            lasts(face) && if let Fault::Crossing(other) = fault { lasts(other) } else { true }
        });
        self.verdicts.resize(editor.face_count(), None);
        let mut unknown = Vec::from_iter(fresh.iter().copied().filter(|&face| self.verdicts[face as usize].is_none()));
        // An idle thread looks for crossings while this one waits for the backend.
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| self.faults.extend(self.forest.add(editor, &fresh).map(|[a, b]| (a, Fault::Crossing(b)))));
            let placed = parallel::map(&unknown, |&face| Placed::of(editor, face));
            let verdicts = self.gauge.measure(editor, facets, &placed, self.limits.distance)?;
            unknown.iter().zip(verdicts).for_each(|(&face, verdict)| self.verdicts[face as usize] = Some(verdict));
            Result::Ok(())
        })?;
        self.find_faults(editor, &fresh);
        unknown.retain(|&face| matches!(editor.origin(face), Some((_, Cause::Collapse(_)))));
        witness::summon(self.context, editor, facets, &self.limits, &unknown)?;
        let errors = fresh.iter().filter_map(|&face| self.verdicts[face as usize]).map(|verdict| verdict.error);
        self.harmless = errors.fold(self.harmless, f32::max).min(self.limits.distance);
        Ok(self.faults.clone())
    }

    /// Holds the witnesses against the faces that have been looked at.
    pub fn misses(&mut self, editor: &mut Editor, facets: &Facets) -> Result<Vec<(u32, Fault)>> {
        self.witnesses.update(editor, facets, &self.forest.trees, &self.limits, self.harmless);
        self.witnesses.dismiss_hairlines(self.context, editor, &self.limits)?;
        let misses = self.witnesses.misses.iter().map(|&Miss { witness, nearest, .. }| {
            (nearest.face, Fault::Misses { witness, is_lost: nearest.distance > self.limits.distance })
        });
        Ok(misses.collect())
    }

    fn find_faults(&mut self, editor: &Editor, fresh: &[u32]) {
        let (tile, verdicts, limit) = (&self.context.tile, &self.verdicts, self.limits.distance);
        self.faults.extend(parallel::filter_map(fresh, |&face| match verdicts[face as usize]? {
            _ if tile.is_sliver(editor.corners(face)) => Some((face, Fault::Sliver)),
            Verdict { is_flipped: true, .. } => Some((face, Fault::Flipped)),
            Verdict { error, .. } => (error > limit).then_some((face, Fault::Far(error))),
        }));
    }

    /// One if a triangle is flipped, and its error in limits if that is over one.
    fn wrong(&self, verdict: Verdict) -> f32 {
        let error = verdict.error / self.limits.distance;
        f32::from(verdict.is_flipped) + if error > 1.0 { error } else { 0.0 }
    }

    /// None if the face is newer than the last look.
    pub fn wrong_with(&self, face: u32) -> Option<f32> {
        Some(self.wrong((*self.verdicts.get(face as usize)?)?))
    }

    pub fn wrong_with_these(
        &self,
        editor: &Editor,
        facets: &Facets,
        triangles: &[Placed],
    ) -> Result<impl Iterator<Item = f32> + use<'_, 'a>> {
        Ok(self.gauge.measure(editor, facets, triangles, self.limits.distance)?.into_iter().map(|it| self.wrong(it)))
    }

    fn error_to_surface(&self, editor: &Editor) -> f32 {
        editor.faces().filter_map(|face| self.verdicts[face as usize]).map(|verdict| verdict.error).fold(0.0, f32::max)
    }

    /// For each face, the witness that is furthest from it, where no probe from that face could have told.
    pub fn tips(&self) -> Vec<u32> {
        let is_tip = |(_, near): &(u32, Nearest)| {
            let verdict = self.verdicts.get(near.face as usize).copied().flatten();
            verdict.is_some_and(|verdict| near.distance > (TIP[0] * verdict.error).max(TIP[1] * self.tolerance))
        };
        let mut tips = Vec::from_iter(self.witnesses.all.iter().copied().filter(is_tip));
        tips.sort_by(|(_, a), (_, b)| a.face.cmp(&b.face).then(b.distance.total_cmp(&a.distance)));
        tips.dedup_by_key(|(_, near)| near.face);
        tips.into_iter().map(|(witness, _)| witness).collect()
    }

    /// As of the last look: the largest distance either way, and where a promise is broken.
    pub fn outcome(&self, editor: &Editor) -> (f32, Vec<Vec3>) {
        let faults = self.faults.iter().filter_map(|&(face, fault)| match fault {
            Fault::Far(error) => {
                self.verdicts[face as usize].filter(|_| error > self.tolerance).map(|verdict| verdict.worst)
            }
            // The level before has reported it.
            Fault::Flipped if editor.origin(face).is_none() && !self.gauge.is_finest => None,
            _ => Some(centroid(editor.corners(face))),
        });
        let lost = self.witnesses.misses.iter().filter(|miss| miss.nearest.distance > self.tolerance);
        let places = faults.chain(lost.map(|miss| editor.position(miss.witness))).collect();
        (self.error_to_surface(editor).max(self.witnesses.error()), places)
    }
}
