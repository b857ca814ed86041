//! The warning about unresolved places: what is there, why, and what would help.

use glam::Vec3;

use super::LevelReport;
use crate::error::Warning;
use crate::export::MeshFigures;
use crate::field::Program;
use crate::scene::{Scene, Shape};
use crate::settle::nearest_shapes;

/// In steps of a float32. A vertex keeps one from its cell's faces, and a normal is taken over eight.
const FINEST_SAFE_TOLERANCE: f32 = 8.0;
/// In voxels. A second shape that is further off has no part in the place.
const NEAR: f32 = 1.5;

/// One for the whole bake, about the first of these meshes that has any.
pub(super) fn warning(
    scene: &Scene,
    program: &Program,
    levels: &[(String, &LevelReport, Vec<&MeshFigures>)],
) -> Option<Warning> {
    let mut flawed = levels.iter().filter(|(_, report, _)| report.unresolved > 0);
    let ((name, &LevelReport { unresolved, error, tolerance, .. }, meshes), lattice) =
        (flawed.next().map(|(name, report, meshes)| (name, *report, meshes))?, &program.lattice);
    let worst = meshes.iter().filter(|mesh| mesh.unresolved > 0).max_by(|a, b| a.error.total_cmp(&b.error))?;
    let point = worst.unresolved_at?;
    let shapes = shapes_at(scene, program, point.into());
    let (mut place, on) = match shapes[..] {
        [] => (lattice.origin.file(), String::new()),
        [only] => (only.origin.table(), format!(" on {}", only.label())),
        [first, second, ..] => (second.origin.table(), format!(" where {} meets {}", second.label(), first.label())),
    };
    let cause = if tolerance < FINEST_SAFE_TOLERANCE * lattice.grain {
        place = lattice.origin.key("tolerance");
        format!(
            "So far from the origin float32 has steps of {:.1e} m, and cannot hold this tolerance: use at least {:.1e}, \
             or move the scene nearer",
            lattice.grain,
            1.05 * FINEST_SAFE_TOLERANCE * lattice.grain
        )
    } else {
        "That is mostly a gap, a wall or an edge that is too fine: a smaller `voxel` or a `blend` helps".into()
    };
    let others = String::from_iter(flawed.map(|(name, report, _)| format!(", and {name} has {}", report.unresolved)));
    let plural = if unresolved == 1 { "" } else { "s" };
    let message = format!(
        "{name} has {unresolved} unresolved place{plural}{others}, such as {point:.3?}{on}. The mesh is closed there \
         too, and its error is {error:.2e} m against {tolerance:?} m. {cause}"
    );
    Some(Warning { place, message })
}

/// At most two, in the scene's order. A shape that cannot be sampled alone goes unnamed.
fn shapes_at<'a>(scene: &'a Scene, program: &Program, point: Vec3) -> Vec<&'a Shape> {
    let near = nearest_shapes(scene, program, point, |_, shape| shape.kind.children().is_empty()).unwrap_or_default();
    let reach = near.first().map_or(0.0, |nearest| nearest.distance) + NEAR * program.lattice.voxel;
    let mut ordinals = Vec::from_iter(near.iter().take_while(|it| it.distance <= reach).map(|it| it.ordinal));
    ordinals.dedup();
    ordinals.truncate(2);
    ordinals.sort_unstable();
    let shapes = scene.all_shapes();
    ordinals.into_iter().map(|ordinal| shapes[ordinal]).collect()
}
