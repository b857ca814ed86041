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
use super::surface::{Surface, Vertex};
use crate::error::Result;

/// How often missed witnesses are added to the mesh before the rest count as unresolved.
const COVERINGS: usize = 12;

pub(super) struct Verified {
    pub surface: Surface,
    /// The field's mean normal over each triangle.
    pub normals: Vec<Vec3>,
    pub error: f32,
    /// Where the mesh still misses the tolerance, or faces the wrong way.
    pub faults: Vec<Vec3>,
}

pub(super) fn verify(context: &Context<'_>, surface: Surface, witnesses: &[Vertex], level: usize) -> Result<Verified> {
    let gauge = Gauge::new(context, level);
    let mut repair = Repair::new(&gauge, surface)?;
    let mut witnesses = Witnesses::new(witnesses);
    for covering in 0..=COVERINGS {
        repair.mend()?;
        let harmless = repair.error().max(context.tile.lattice.close_enough()).min(gauge.limit);
        let misses = witnesses.misses(&repair.editor, harmless, gauge.limit);
        crate::count(&format!("misses{level}"), misses.len());
        if misses.is_empty() || covering == COVERINGS || !repair.cover(&misses)? {
            break;
        }
    }

    if std::env::var("WHY").is_ok() {
        // TUNING
        repair.why(level);
        for w in witnesses.further_than(gauge.tolerance) {
            eprintln!("L{level} witness {w} worst {}", witnesses.error() / gauge.tolerance);
        }
    }
    let is_fault = |verdict: &&gauge::Verdict| verdict.error > gauge.tolerance || verdict.is_flipped();
    let faults = repair.verdicts().filter(is_fault).map(|verdict| verdict.worst);
    let faults = faults.chain(witnesses.further_than(gauge.tolerance)).collect();
    let (error, normals) =
        (repair.error().max(witnesses.error()), repair.verdicts().map(|verdict| verdict.normal).collect());
    let mut surface = repair.editor.finish().compact();
    separate::separate(&context.tile, &mut surface);
    Ok(Verified { surface, normals, error, faults })
}
