//! How long a level is mended before what is left counts as unresolved.

use glam::Vec3;

use crate::mesh::flaw::{Flaw, Places};

/// A fault that no edit helps is tried again this often, in case its neighbours have changed.
pub(super) const SWEEPS: usize = 4;
/// How often missed witnesses are added to the mesh.
pub(super) const COVERINGS: usize = 12;
const EFFORT_PER_ACCIDENT: usize = 10;
const SHAKES: u32 = 12;
/// For a place that seems hopeless, and for a coarser level, which has a surer remedy in the one before.
const FEW_SHAKES: u32 = 2;
const RETREATS: u32 = 5;
/// The net has not been verified, so it only offers a fresh start, which is not worth a larger tile's time.
const MOST_TRIANGLES_TO_REDO: usize = 20_000;
const MOST_FLAWS_TO_REDO: usize = 8;

pub(super) struct Budget<'a> {
    hopeless: &'a Places,
    is_finest: bool,
    /// How many stubborn faults have been worked on. Each costs some hundred probes.
    effort: usize,
    /// Past this effort, what is stubborn and small at a hopeless place is left as it is.
    patience: usize,
    /// More flaws than this come from a surface that is too fine for the lattice, and shaking would only breed them.
    accidents: usize,
    /// How many edits may lead to one triangle.
    pub generations: u8,
}

impl<'a> Budget<'a> {
    pub fn new(hopeless: &'a Places, is_finest: bool, triangles: usize, tolerances_per_voxel: f32) -> Self {
        let halvings = (tolerances_per_voxel as u32).max(1).ilog2() as u8;
        let (patience, accidents) = (400 + triangles / 200, 16 + triangles / 2000);
        Self { hopeless, is_finest, effort: 0, patience, accidents, generations: 14 + 2 * halvings }
    }

    pub fn spend(&mut self, stubborn_faults: usize) {
        self.effort += stubborn_faults;
    }

    /// Whether a fault here is no longer worth being stubborn about.
    pub fn gives_up_on(&self, place: Vec3) -> bool {
        self.effort > self.patience && self.hopeless.are_near(place)
    }

    /// Whether to shake these flaws, after `turn` shakes.
    pub fn allows_shake(&self, turn: u32, flaws: &[Flaw]) -> bool {
        let is_worth_a_try = |flaw: &Flaw| (self.is_finest && turn < FEW_SHAKES) || !self.hopeless.are_near(flaw.place);
        turn < if self.is_finest { SHAKES } else { FEW_SHAKES }
            && flaws.len() <= self.accidents
            && self.effort <= EFFORT_PER_ACCIDENT * self.accidents
            && flaws.iter().any(is_worth_a_try)
    }
}

/// Whether to make a level again from the finer surface, which has this many triangles. At level 0, fresh starts end
/// with the first that gains nothing: where the lattice is too coarse, each fails just as the last did.
pub(in crate::mesh) fn allows_retreat(
    level: usize,
    retreats: u32,
    has_gained: bool,
    triangles: usize,
    flaws: usize,
) -> bool {
    retreats < RETREATS
        && (level > 0 || (has_gained && triangles <= MOST_TRIANGLES_TO_REDO && flaws <= MOST_FLAWS_TO_REDO))
}
