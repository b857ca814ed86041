//! Finds ground that the top or the bottom of the bounds cuts off.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::sampler;
use crate::backend::{Ball, Evaluator};
use crate::error::{Result, Warning};
use crate::field::{Lattice, has_end};
use crate::scene::{Kind, Op, Scene, Shape};

/// Along each side of the first grid. A peak narrower than its cells is found only if its foot stands out.
const GRID: usize = 96;
/// So many of the best points are searched more closely, this many times, each on a grid of this side.
const FOLLOWED: usize = 16;
const ROUNDS: usize = 3;
const CLOSE_GRID: usize = 8;

pub(super) fn warnings(scene: &Scene, lattice: &Lattice) -> Result<Vec<Warning>> {
    // A solid that the bounds cut, and a shader, are meant so as often as not.
    let is_kept = |shape: &&Shape| shape.op == Op::Intersect || !(shape.kind.presses() || has_end(shape));
    let shapes = Vec::from_iter(scene.shapes.iter().filter(is_kept).cloned());
    let ground = Scene { shapes, settings: scene.settings.clone(), materials: scene.materials.clone(), ..Scene::new() };
    let (all, [low, high]) = (ground.all_shapes(), lattice.bounds);
    let is_relief =
        |it: &&&Shape| matches!(it.kind, Kind::Terrain { .. } | Kind::Dunes { .. } | Kind::Heightmap { .. });
    let is_plain = scene.settings.bounds.is_some() && !all.iter().any(|it| matches!(it.kind, Kind::Code(_)));
    let Some(relief) = all.iter().find(is_relief).filter(|_| is_plain) else { return Ok(Vec::new()) };

    let field = sampler(&ground.clone().edges(crate::Edges::Open))?;
    let is_whole = !all.iter().any(|it| it.op != Op::Add);
    let sides =
        [(high.y, 1.0, "rises", "above the top", "peaks"), (low.y, -1.0, "sinks", "below the bottom", "hollows")];
    let mut warnings = Vec::new();
    // Under ground that is cut, the bottom of the bounds may well be air.
    for (y, sign, verb, side, parts) in sides.into_iter().take(if is_whole { 2 } else { 1 }) {
        let (depth, at) = deepest(&*field, [low.xz(), high.xz()], y, sign)?;
        if depth > lattice.tolerances[0] {
            let message = format!(
                "near x = {:.1}, z = {:.1} {} {verb} about {depth:.2} m {side} of the bounds, at y = {y}, so its {parts} \
                 are cut off: widen `bounds`",
                at.x,
                at.y,
                relief.label()
            );
            warnings.push(Warning { place: lattice.origin.key("bounds"), message });
        }
    }
    Ok(warnings)
}

/// The greatest of minus `sign` times the field on a level, and where.
fn deepest(field: &dyn Evaluator, [low, high]: [Vec2; 2], y: f32, sign: f32) -> Result<(f32, Vec2)> {
    let (mut best, mut reach, mut side) = (vec![(0.0, low.midpoint(high))], (high - low) / 2.0, GRID);
    for _ in 0..=ROUNDS {
        let offset = |index: usize| {
            (Vec2::new((index % side) as f32, (index / side) as f32) / (side - 1) as f32 * 2.0 - 1.0) * reach
        };
        let places =
            best.iter().flat_map(|&(_, centre)| (0..side * side).map(move |at| (centre + offset(at)).clamp(low, high)));
        let balls = Vec::from_iter(places.map(|place| Ball { centre: Vec3::new(place.x, y, place.y), radius: 0.0 }));
        best = field
            .ask(&balls)?
            .iter()
            .zip(&balls)
            .map(|(range, ball)| (-sign * range.least, ball.centre.xz()))
            .collect();
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        best.truncate(FOLLOWED);
        (reach, side) = (reach * 2.0 / (side - 1) as f32, CLOSE_GRID);
    }
    Ok(best[0])
}
