//! Fits bounds to the shapes, blends included.

use glam::{DAffine3, DVec3};

use super::{placement, unit, wide};
use crate::scene::{Kind, Op, Shape};

/// A box in world space, which may be empty.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub min: DVec3,
    pub max: DVec3,
}

/// A box, or the shape that has no end.
type Fitted<'a> = Result<Extent, &'a Shape>;

impl Extent {
    const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// Around a box with these half sides, swollen by a ball.
    pub fn of_round_box(to_world: DAffine3, centre: DVec3, half: DVec3, radius: f64) -> Self {
        let m = to_world.matrix3;
        let stretch = (m.x_axis * m.x_axis + m.y_axis * m.y_axis + m.z_axis * m.z_axis).map(f64::sqrt);
        let (centre, reach) = (to_world.transform_point3(centre), m.abs() * half + stretch * radius);
        Self { min: centre - reach, max: centre + reach }
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmplt(self.max).all()
    }

    fn or(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn and(self, other: Self) -> Self {
        let both = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        if both.is_empty() { Self::EMPTY } else { both }
    }
}

pub(super) fn fit(shapes: &[Shape]) -> Fitted<'_> {
    fold(shapes, DAffine3::IDENTITY, 0.0)
}

/// A box around every point where the fold is at most `level`.
fn fold(shapes: &[Shape], to_world: DAffine3, level: f64) -> Fitted<'_> {
    let level = level + swell(shapes);
    let mut so_far = Ok(Extent::EMPTY);
    for (index, shape) in shapes.iter().enumerate() {
        let (to_world, level) = (to_world * placement(shape), level / unit(shape));
        let mut join = |step: usize, next| {
            so_far = match (if index + step == 0 { Op::Add } else { shape.op }, so_far, next) {
                (Op::Add, Ok(a), Ok(b)) => Ok(a.or(b)),
                (Op::Intersect, Ok(a), Ok(b)) => Ok(a.and(b)),
                (Op::Add, Ok(_), next) | (Op::Intersect, Err(_), next) => next,
                (_, so_far, _) => so_far,
            }
        };
        if let Kind::Metaballs { spheres, .. } = &shape.kind {
            for (step, &[x, y, z, radius]) in spheres.iter().enumerate() {
                join(step, Ok(Extent::of_round_box(to_world, wide([x, y, z]), DVec3::ZERO, f64::from(radius) + level)));
            }
        } else {
            join(0, single(shape, to_world, level));
        }
    }
    so_far
}

/// How far blending can push the surface out: a quarter of each blend, but never more than the
/// widest one, since an operand that far above the field so far no longer moves it.
fn swell(shapes: &[Shape]) -> f64 {
    let (mut sum, mut widest) = (0.0, 0.0_f64);
    for (index, shape) in shapes.iter().enumerate().filter(|(_, shape)| shape.op == Op::Add) {
        let steps = if let Kind::Metaballs { spheres, .. } = &shape.kind { spheres.len() } else { 1 };
        let joins = steps - usize::from(index == 0);
        if joins > 0 {
            sum += joins as f64 * f64::from(shape.blend) / 4.0;
            widest = widest.max(shape.blend.into());
        }
    }
    widest.min(sum)
}

fn single(shape: &Shape, to_world: DAffine3, level: f64) -> Fitted<'_> {
    let round_box =
        |half, radius: f32| Ok(Extent::of_round_box(to_world, DVec3::ZERO, half, f64::from(radius) + level));
    match &shape.kind {
        Kind::Sphere { radius } => round_box(DVec3::ZERO, *radius),
        Kind::Box { size, round } => round_box(wide(*size) / 2.0 - f64::from(*round), *round),
        Kind::BoxFrame { size, .. } => round_box(wide(*size) / 2.0, 0.0),
        Kind::Torus { radius, tube } => {
            let flattened = to_world * DAffine3::from_scale(DVec3::new(1.0, 0.0, 1.0));
            let ring = Extent::of_round_box(flattened, DVec3::ZERO, DVec3::ZERO, f64::from(*radius));
            let reach = (ring.max - ring.min) / 2.0;
            round_box(DVec3::ZERO, *tube).map(|ball| Extent { min: ball.min - reach, max: ball.max + reach })
        }
        Kind::Group { shapes } => fold(shapes, to_world, level),
        Kind::Morph { shapes, amount } if (0.0..=1.0).contains(amount) => {
            Ok(fold(&shapes[..1], to_world, level)?.or(fold(&shapes[1..], to_world, level)?))
        }
        _ => Err(shape),
    }
}
