//! Measures a level against the field, both ways, and mends it where it misses.
//!
//! From the mesh to the surface, each triangle is probed. From the surface to the mesh, the
//! vertices of the unsimplified net serve as witnesses: each must have a triangle nearby.

mod gauge;
mod proposal;
mod repair;
mod separate;
mod tree;
mod witness;

use glam::Vec3;

use self::gauge::Gauge;
use self::repair::Repair;
use self::witness::Witnesses;
use super::context::Context;
use super::flaw::{Flaw, Places};
use super::surface::{Surface, Vertex};
use crate::error::Result;

/// How often missed witnesses are added to the mesh before the rest count as unresolved.
const COVERINGS: usize = 12;
const EFFORT_PER_ACCIDENT: usize = 10;
const SHAKES: u32 = 12;
/// For a place that seems hopeless, and for a coarser level, which has a surer remedy in the one before.
const FEW_SHAKES: u32 = 2;

pub(super) struct Verified {
    pub surface: Surface,
    /// The field's mean normal over each triangle.
    pub normals: Vec<Vec3>,
    pub error: f32,
    pub flaws: Vec<Flaw>,
}

/// At level 0, this removes the witnesses that turn out to be the neighbours'.
pub(super) fn verify(
    context: &Context<'_>,
    surface: Surface,
    hopeless: &Places,
    points: &mut Vec<Vertex>,
    level: usize,
) -> Result<Verified> {
    let gauge = Gauge::new(context, level);
    // More flaws than this come from a surface that is too fine for the lattice, and shaking would only breed them.
    let accidents = 16 + surface.triangles.len() / 2000;
    let mut repair = Repair::new(&gauge, surface, hopeless)?;
    let mut witnesses = Witnesses::new(points);
    settle(&gauge, &mut repair, &mut witnesses)?;
    for turn in 0..if gauge.is_finest { SHAKES } else { FEW_SHAKES } {
        let flaws: Vec<Flaw> = repair.flaws().collect();
        let is_worth_a_try = |flaw: &Flaw| (gauge.is_finest && turn < FEW_SHAKES) || !hopeless.are_near(flaw.place);
        if flaws.len() > accidents
            || repair.effort > EFFORT_PER_ACCIDENT * accidents
            || !flaws.iter().any(is_worth_a_try)
        {
            break;
        }
        repair.shake(turn)?;
        settle(&gauge, &mut repair, &mut witnesses)?;
    }

    let lost = witnesses.further_than(gauge.tolerance).map(|place| Flaw { place, size: gauge.tolerance });
    let flaws = repair.flaws().chain(lost).collect();
    let (error, normals) =
        (repair.error().max(witnesses.error()), repair.verdicts().map(|verdict| verdict.normal).collect());
    if gauge.is_finest {
        *points = witnesses.into_remaining();
    }
    let mut mended = repair.editor.finish();
    let triangles = std::mem::take(&mut mended.triangles);
    let mut surface = mended.part(triangles);
    separate::separate(&context.tile, &mut surface);
    Ok(Verified { surface, normals, error, flaws })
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
        let fits = repair.cover(&misses.iter().map(|miss| (miss.triangle, *miss.witness)).collect::<Vec<_>>())?;
        misses.iter().zip(fits).filter(|&(_, fits)| !fits).for_each(|(miss, _)| witnesses.dismiss(miss));
    }
    Ok(())
}
