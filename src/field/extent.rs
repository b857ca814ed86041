//! Fits bounds to the shapes, blends included.

use std::sync::Arc;

use glam::{DAffine3, DVec3, DVec4};

use super::form::spine;
use super::wide;
use crate::scene::{Instance, Kind, Noise, Op, Shape, Station};

/// A box along the axes, which may be empty.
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

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.or(Self { min: point, max: point }))
    }

    /// Around this box in another space.
    pub fn moved(self, transform: DAffine3) -> Self {
        Self::of_round_box(transform, self.centre(), self.half(), 0.0)
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn centre(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    pub fn half(self) -> DVec3 {
        (self.max - self.min) / 2.0
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmplt(self.max).all()
    }

    pub fn is_apart_from(self, other: Self) -> bool {
        (self.min.cmpgt(other.max) | self.max.cmplt(other.min)).any()
    }

    pub fn or(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Its corners are swapped if the two are apart.
    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    fn and(self, other: Self) -> Self {
        Some(self.within(other)).filter(|both| !both.is_empty()).unwrap_or(Self::EMPTY)
    }
}

pub(crate) fn has_end(shape: &Shape) -> bool {
    fit(std::slice::from_ref(shape)).is_ok()
}

/// Around a shape in its own space, without its copies.
#[cfg(feature = "preview")]
pub(crate) fn own_box(shape: &Shape) -> Option<[glam::Vec3; 2]> {
    let extent = single(shape, DAffine3::IDENTITY, 0.0).ok().filter(|extent| !extent.is_empty())?;
    Some([extent.min.as_vec3(), extent.max.as_vec3()])
}

pub(super) fn fit(shapes: &[Shape]) -> Fitted<'_> {
    fold(shapes, DAffine3::IDENTITY, 0.0)
}

/// A box around every point where the fold is at most `level`.
fn fold(shapes: &[Shape], to_world: DAffine3, level: f64) -> Fitted<'_> {
    let copies = Vec::from_iter(shapes.iter().map(|shape| shape.copies.instances()));
    let raise = |(shape, copies): (&Shape, &Arc<[Instance]>)| {
        raised(shape) * shape.placement().unit * copies.iter().map(|copy| copy.unit).sum::<f64>()
    };
    let level = level + swell(shapes, &copies) + shapes.iter().zip(&copies).map(raise).sum::<f64>();
    let mut so_far = Ok(Extent::EMPTY);
    for (index, shape) in shapes.iter().enumerate().filter(|(_, shape)| !shape.kind.presses()) {
        let mut is_first = index == 0;
        let mut join = |next| {
            so_far = match (if std::mem::take(&mut is_first) { Op::Add } else { shape.op }, so_far, next) {
                (Op::Add, Ok(a), Ok(b)) => Ok(a.or(b)),
                (Op::Intersect, Ok(a), Ok(b)) => Ok(a.and(b)),
                (Op::Add, Ok(_), next) | (Op::Intersect, Err(_), next) => next,
                (_, so_far, _) => so_far,
            }
        };
        let (placement, bumps) = (shape.placement(), bumps(shape));
        for Instance { transform, unit, variant } in copies[index].iter().map(|copy| copy.around(placement)) {
            let (to_world, level) = (to_world * transform, level / unit + bumps);
            match &shape.kind {
                Kind::Metaballs { spheres, .. } => spheres.iter().for_each(|&[x, y, z, radius]| {
                    join(Ok(Extent::of_round_box(to_world, wide([x, y, z]), DVec3::ZERO, f64::from(radius) + level)));
                }),
                Kind::Variants { shapes } => {
                    join(fold(&shapes[variant as usize % shapes.len()..][..1], to_world, level))
                }
                _ => join(single(shape, to_world, level)),
            }
        }
    }
    so_far
}

/// How far blending can push the surface out: a quarter of each blend, but never more than the
/// widest one, since an operand that far above the field so far no longer moves it.
fn swell(shapes: &[Shape], copies: &[Arc<[Instance]>]) -> f64 {
    let (mut sum, mut widest) = (0.0, 0.0_f64);
    for (index, shape) in shapes.iter().enumerate().filter(|(_, shape)| shape.op == Op::Add) {
        let steps = if let Kind::Metaballs { spheres, .. } = &shape.kind { spheres.len() } else { 1 };
        let joins = (steps * copies[index].len()).saturating_sub(usize::from(index == 0));
        if joins > 0 {
            sum += joins as f64 * f64::from(shape.blend) / 4.0;
            widest = widest.max(shape.blend.into());
        }
    }
    widest.min(sum)
}

/// How far its displacement can move a shape's surface.
fn bumps(shape: &Shape) -> f64 {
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
fn single(shape: &Shape, to_world: DAffine3, level: f64) -> Fitted<'_> {
    match &shape.kind {
        Kind::Primitive { primitive, size } => {
            let reach = |way: DVec3| (primitive.support)(size.map(f64::from), way) + level * way.length();
            let [low, high] = [-1.0, 1.0]
                .map(|side| side * DVec3::from([0, 1, 2].map(|axis| reach(side * to_world.matrix3.row(axis)))));
            Ok(Extent { min: to_world.translation + low, max: to_world.translation + high })
        }
        // The same at all times, so that every moment is baked on one lattice.
        Kind::Mandelbulb(bulb) => {
            let [from, to] = bulb.power.ends();
            Ok(Extent::of_round_box(to_world, DVec3::ZERO, DVec3::ZERO, escape_radius(from.min(to).into()) + level))
        }
        Kind::Group { shapes } => fold(shapes, to_world, level),
        Kind::Tube { path } => {
            let ball = |it: DVec4| Extent::of_round_box(to_world, it.truncate(), DVec3::ZERO, it.w + level);
            Ok(spine(path).into_iter().map(ball).fold(Extent::EMPTY, Extent::or))
        }
        Kind::Mesh(prop) => {
            let [min, max] = prop.solid.bounds.map(|corner| corner.as_dvec3());
            Ok(Extent::of_round_box(to_world, min.midpoint(max), (max - min) / 2.0, level))
        }
        Kind::Road(road) => {
            let bank = road.bank_slope();
            let stretch = |ends: &[Station]| {
                let line = Extent::around(ends.iter().map(|it| it.centre));
                let (down, up) = (ends[0].depths[0] + level, level * libm::hypot(1.0, bank));
                // A mitre's corner is up to √2 half widths away.
                let side = 1.5 * road.half_width() + (down + up) / bank;
                Extent { min: line.min - DVec3::new(side, down, side), max: line.max + DVec3::new(side, up, side) }
                    .moved(to_world)
            };
            Ok(road.stations.windows(2).map(stretch).fold(Extent::EMPTY, Extent::or))
        }
        Kind::Morph { shapes, amount } if amount.ends().iter().all(|end| (0.0..=1.0).contains(end)) => {
            Ok(fold(&shapes[..1], to_world, level)?.or(fold(&shapes[1..], to_world, level)?))
        }
        _ => Err(shape),
    }
}
