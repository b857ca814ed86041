//! Measures a level against the field, both ways, and mends it where it misses.
//!
//! From the mesh to the surface, each triangle is probed. From the surface to the mesh, the
//! vertices of the unsimplified net serve as witnesses: each must have a triangle nearby.

mod budget;
mod gauge;
mod proposal;
mod repair;
mod separate;
mod tree;
mod witness;

use glam::Vec3;

use self::budget::COVERINGS;
pub(super) use self::budget::allows_retreat;
use self::gauge::{Gauge, Verdict};
use self::repair::Repair;
use self::witness::Witnesses;
use super::context::Context;
use super::fit::Witness;
use super::flaw::{Flaw, Places};
use super::surface::Surface;
use crate::error::Result;

pub(super) struct Verified {
    pub surface: Surface,
    /// The field's mean normal over each triangle.
    pub normals: Vec<Vec3>,
    pub error: f32,
    pub flaws: Vec<Flaw>,
    has_flipped_triangle: bool,
}

impl Verified {
    /// The less flawed of two attempts at one level, or else this one.
    pub fn or_better(self, other: Self, tolerance: f32) -> Self {
        if other.is_better_than(&self, tolerance) { other } else { self }
    }

    pub fn is_better_than(&self, other: &Self, tolerance: f32) -> bool {
        let rank = |this: &Self| (this.has_flipped_triangle, this.error.max(tolerance), this.flaws.len());
        rank(self) < rank(other)
    }
}

/// At level 0, this dismisses the witnesses that turn out to be the neighbours'.
pub(super) fn verify(
    context: &Context<'_>,
    surface: Surface,
    hopeless: &Places,
    points: &mut [Witness],
    level: usize,
) -> Result<Verified> {
    let gauge = Gauge::new(context, level);
    let mut repair = Repair::new(&gauge, surface, hopeless)?;
    let mut witnesses = Witnesses::new(points);
    settle(&gauge, &mut repair, &mut witnesses)?;
    // A shake can leave a place worse than it was.
    let mut best = outcome(&gauge, &repair, &witnesses);
    let mut turn = 0;
    while repair.budget.allows_shake(turn, &repair.flaws().collect::<Vec<_>>()) {
        repair.shake(turn)?;
        settle(&gauge, &mut repair, &mut witnesses)?;
        best = best.or_better(outcome(&gauge, &repair, &witnesses), gauge.tolerance);
        turn += 1;
    }
    separate::separate(&context.tile, &mut best.surface);
    Ok(best)
}

fn outcome(gauge: &Gauge<'_>, repair: &Repair<'_>, witnesses: &Witnesses<'_>) -> Verified {
    let lost = witnesses.further_than(gauge.tolerance).map(|place| Flaw { place, size: gauge.tolerance });
    let mut triangles = Vec::with_capacity(repair.editor.surface.triangles.len());
    triangles.extend(repair.editor.triangles_from(0).map(|(_, triangle)| triangle));
    Verified {
        surface: repair.editor.surface.part(triangles),
        normals: repair.verdicts().map(|verdict| verdict.normal).collect(),
        error: repair.error().max(witnesses.error()),
        flaws: repair.flaws().chain(lost).collect(),
        has_flipped_triangle: repair.verdicts().any(Verdict::is_flipped),
    }
}

/// Mends and covers in turn, since each can undo the other.
fn settle(gauge: &Gauge<'_>, repair: &mut Repair<'_>, witnesses: &mut Witnesses<'_>) -> Result<()> {
    for covering in 0..=COVERINGS {
        repair.mend()?;
        let harmless = repair.error().max(gauge.context.tile.lattice.close_enough()).min(gauge.limit);
        let misses = witnesses.misses(&repair.editor, harmless, gauge.limit);
        if misses.is_empty() || covering == COVERINGS {
            break;
        }
        let fits = repair.cover(&misses.iter().map(|miss| (miss.triangle, miss.witness)).collect::<Vec<_>>())?;
        misses.iter().zip(fits).filter(|&(_, fits)| !fits).for_each(|(miss, _)| witnesses.dismiss(miss));
    }
    Ok(())
}
