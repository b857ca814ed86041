//! Fits bounds to the shapes, blends included.

use glam::{DAffine3, DVec3};

use super::{placement, unit, wide};
use crate::scene::{Kind, Noise, Op, Shape};

/// A box in world space, which may be empty.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub min: DVec3,
    pub max: DVec3,
}

/// A box, or the shape that has no end.
pub(super) type Fitted<'a> = Result<Extent, &'a Shape>;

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

    pub fn is_apart_from(self, other: Self) -> bool {
        (self.min.cmpgt(other.max) | self.max.cmplt(other.min)).any()
    }

    /// Grown by the other's size.
    fn plus(self, other: Self) -> Self {
        let reach = (other.max - other.min) / 2.0;
        Self { min: self.min - reach, max: self.max + reach }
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
    let level = level + swell(shapes) + shapes.iter().map(|shape| raised(shape) * unit(shape)).sum::<f64>();
    let mut so_far = Ok(Extent::EMPTY);
    for (index, shape) in shapes.iter().enumerate().filter(|(_, shape)| !shape.kind.presses()) {
        let (to_world, level) = (to_world * placement(shape), level / unit(shape) + bumps(shape));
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

/// How far its displacement can move a shape's surface.
pub(super) fn bumps(shape: &Shape) -> f64 {
    shape.displace.iter().flat_map(Noise::terms).map(|octave| octave.amplitude.abs()).sum()
}

/// How far a trail or an imprint can push the surface out.
fn raised(shape: &Shape) -> f64 {
    match &shape.kind {
        Kind::Trail(trail) => trail.depth_and_rim()[1].into(),
        Kind::Imprint { depth, .. } => (-depth).max(0.0).into(),
        _ => 0.0,
    }
}

/// Beyond this, every point of a Mandelbulb escapes, because the power more than doubles its length.
pub(super) fn escape_radius(power: f64) -> f64 {
    libm::exp2((power - 1.0).recip())
}

/// Around where one shape's own distance is at most `level`.
pub(super) fn single(shape: &Shape, to_world: DAffine3, level: f64) -> Fitted<'_> {
    let round_box =
        |half, radius: f32| Ok(Extent::of_round_box(to_world, DVec3::ZERO, half, f64::from(radius) + level));
    // A level disc at this height on the Y axis, swollen by a ball.
    let disc = |height: f32, radius: f32, swollen: f32| {
        let flattened = to_world * DAffine3::from_scale(DVec3::new(1.0, 0.0, 1.0));
        let ring = Extent::of_round_box(flattened, DVec3::ZERO, DVec3::ZERO, radius.into());
        let ball =
            Extent::of_round_box(to_world, DVec3::Y * f64::from(height), DVec3::ZERO, f64::from(swollen) + level);
        ball.plus(ring)
    };
    let drum = |half: f32, [below, above]: [f32; 2], round| Ok(disc(-half, below, round).or(disc(half, above, round)));
    match &shape.kind {
        Kind::Sphere { radius } => round_box(DVec3::ZERO, *radius),
        Kind::Box { size, round } => round_box(wide(*size) / 2.0 - f64::from(*round), *round),
        Kind::BoxFrame { size, .. } => round_box(wide(*size) / 2.0, 0.0),
        Kind::Torus { radius, tube } => Ok(disc(0.0, *radius, *tube)),
        Kind::Capsule { radius, height } => drum(height / 2.0 - radius, [0.0; 2], *radius),
        Kind::Cylinder { radius, height, round } => drum(height / 2.0 - round, [radius - round; 2], *round),
        Kind::Cone { radius, top_radius, height } => drum(height / 2.0, [*radius, *top_radius], 0.0),
        Kind::Ellipsoid { radius } => {
            let ball =
                Extent::of_round_box(to_world * DAffine3::from_scale(wide(*radius)), DVec3::ZERO, DVec3::ZERO, 1.0);
            round_box(DVec3::ZERO, 0.0).map(|skin| skin.plus(ball))
        }
        // The same at all times, so that every moment is baked on one lattice.
        Kind::Mandelbulb(bulb) => {
            let [from, to] = bulb.power.ends();
            round_box(DVec3::ZERO, escape_radius(from.min(to).into()) as f32)
        }
        Kind::Group { shapes } => fold(shapes, to_world, level),
        Kind::Morph { shapes, amount } if amount.ends().iter().all(|end| (0.0..=1.0).contains(end)) => {
            Ok(fold(&shapes[..1], to_world, level)?.or(fold(&shapes[1..], to_world, level)?))
        }
        _ => Err(shape),
    }
}
