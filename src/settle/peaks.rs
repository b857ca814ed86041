//! Finds ground that the top or the bottom of the bounds cuts off.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::sampler;
use crate::backend::{Ball, Evaluator};
use crate::error::{Result, Warning};
use crate::field::{Lattice, has_end};
use crate::scene::{Edges, Kind, Op, Scene, Shape};

/// Along each side of the first grid. A peak narrower than its cells is found only if its foot stands out.
const GRID: usize = 96;
/// So many of the best points are searched more closely, this many times, each on a grid of this side.
const FOLLOWED: usize = 16;
const ROUNDS: usize = 3;
const CLOSE_GRID: usize = 8;
/// Each takes some milliseconds.
const MOST_CHECKED: usize = 4;

/// A solid that the bounds cut, and a shader, are meant so as often as not. So only ground is looked at.
pub(super) fn warnings(scene: &Scene, lattice: &Lattice) -> Result<Vec<Warning>> {
    let ([low, high], open) = (lattice.bounds, || scene.clone().edges(Edges::Open));
    let sides = [(high.y, 1.0, "rises", "above the top"), (low.y, -1.0, "sinks", "below the bottom")];
    // An intersection may well end the ground before the bounds do.
    let uncut = scene.shapes.rsplit(|shape| shape.op == Op::Intersect).next().unwrap_or_default();
    let grounds = uncut.iter().filter_map(|shape| Some((shape, upright_ground(shape)?)));
    let mut warnings = Vec::new();
    for (shape, ground) in grounds.take(if scene.settings.bounds.is_some() { MOST_CHECKED } else { 0 }) {
        let is_within = |y: f32| (low.y..=high.y).contains(&y);
        if matches!(shape.kind, Kind::Plane) && !shape.copies.are_given() && is_within(shape.position[1]) {
            continue;
        }
        let settings = scene.settings.clone();
        let alone = sampler(&Scene { settings, ..scene.materials_alone() }.edges(Edges::Open).shape(shape.clone()))?;
        for (y, sign, verb, side) in sides {
            let (depth, at) = deepest(&*alone, [low.xz(), high.xz()], y, sign)?;
            // Another shape may have cut the peak away, or filled the hollow.
            let ball = Ball { centre: Vec3::new(at.x, y, at.y), radius: 0.0 };
            let is_so = || sampler(&open())?.ask(&[ball]).map(|whole| sign * whole[0].least < 0.0);
            if depth > lattice.tolerances[0] && is_so().unwrap_or(true) {
                let message = format!(
                    "near x = {:.1}, z = {:.1} {} {verb} about {depth:.2} m {side} of the bounds, at y = {y}, and is cut \
                     off there: widen `bounds`",
                    at.x,
                    at.y,
                    ground.label()
                );
                warnings.push(Warning { place: lattice.origin.key("bounds"), message });
            }
        }
    }
    Ok(warnings)
}

/// The shape, or the one that starts its group, if that is ground with the sky above it.
fn upright_ground(shape: &Shape) -> Option<&Shape> {
    let is_upright = shape.rotation[0] == 0.0 && shape.rotation[2] == 0.0 && shape.scale[1] > 0.0;
    match &shape.kind {
        _ if shape.op != Op::Add || !is_upright => None,
        Kind::Plane | Kind::Terrain { .. } | Kind::Dunes { .. } | Kind::Heightmap { .. } => Some(shape),
        Kind::Group { shapes } if !has_end(shape) => upright_ground(shapes.first()?),
        _ => None,
    }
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
