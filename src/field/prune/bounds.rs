//! Bounds on a step's distance over a box, from its hull.
//!
//! A convex solid's distance lies above each of its tangent planes, and not far above. Shapes that are seen the same
//! way share most of their variation over a cell, so bounds are taken relative to the nearest one's tangent plane.

use glam::{BVec4A, DVec3, Vec2, Vec3, Vec4};

use crate::field::extent::Extent;
use crate::field::form::{Hull, Press, Role};
use crate::field::step::{Item, Run, Step};

/// Stands for infinity, of which sums and products could be NaN.
pub(super) const ENDLESS: f32 = 1e30;
/// As a share of the coordinates, what float32 may lose in a distance: a few steps here, and as many in the shader.
const ROUNDING: f32 = 2e-6;

type Points = [Vec4; 3];

#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub low: Vec4,
    pub high: Vec4,
}

/// Four boxes at once, one to a lane.
pub(super) trait Boxes {
    /// Of a solid's distance without its displacement, less the plane. Also returns its hull's distance.
    fn bounds(&mut self, step: &Step, item: &Item) -> (Interval, Vec4);

    /// Where a trail or an imprint may do anything.
    fn pressed(&self, step: &Step, press: &Press) -> BVec4A;

    /// How far from zero the plane gets.
    fn tilt(&self) -> Vec4;
}

/// Cells of the octree.
pub(super) struct Cells<'a> {
    eye: Eye,
    half: Vec3,
    radius: f32,
    /// The plane's gradient, for steps that are not inverted.
    plane: Points,
    tilt: Vec4,
    press_margin: f32,
    paths: &'a [u32],
}

/// The box in which a tile looks at the field. It gives lower bounds only, and those as tight as it can.
pub(super) struct QueryBox<'a> {
    pub extent: Extent,
    pub paths: &'a [u32],
}

/// Points in the world, and in the space of the last step that was seen from them.
struct Eye {
    world: Points,
    step: u32,
    local: Points,
    is_turned: bool,
    rounding: Vec4,
}

/// A hull's distance at some points, in the world.
#[derive(Clone, Copy)]
struct Tangent {
    value: Vec4,
    gradient: Points,
    /// The distance to the hull's core, which is the least radius of curvature. Zero within the core.
    radius: Vec4,
    /// How far under and over the value the shape's own distance may be.
    slack: [Vec4; 2],
}

impl Interval {
    pub const ALL: Self = Self { low: Vec4::splat(-ENDLESS), high: Vec4::splat(ENDLESS) };

    #[inline(always)]
    pub fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self { low: -self.high, high: -self.low } } else { self }
    }
}

impl Eye {
    fn at(world: Points) -> Self {
        Self { world, step: u32::MAX, local: world, is_turned: false, rounding: Vec4::ZERO }
    }

    #[inline(always)]
    fn tangent(&mut self, step: &Step, item: &Item) -> Option<Tangent> {
        if self.step != item.step {
            self.enter(step, item);
        }
        let ([x, y, z], zero) = (self.local, Vec4::ZERO);
        let (beyond, depth, round, slack) = match step.form.role {
            Role::Spheres(_) => ([x - item.ball[0], y - item.ball[1], z - item.ball[2]], zero, item.ball[3], 0.0),
            Role::Solid(Hull::RoundBox { centre, core, round, slack }) => {
                let [x, y, z] = [x - centre.x, y - centre.y, z - centre.z];
                let beyond = |at: Vec4, half: f32| at - at.clamp(Vec4::splat(-half), Vec4::splat(half));
                let depth = (x.abs() - core.x).max(y.abs() - core.y).max(z.abs() - core.z).min(zero);
                ([beyond(x, core.x), beyond(y, core.y), beyond(z, core.z)], depth, round, slack)
            }
            Role::Solid(Hull::RoundCone { half, radius, taper }) => {
                let lean = (y * y + z * z).sqrt() * (taper / (1.0 - taper * taper).max(1e-12).sqrt());
                let nearest = (x + lean).clamp(Vec4::splat(-half), Vec4::splat(half));
                ([x - nearest, y, z], -taper * nearest, radius, 0.0)
            }
            Role::Solid(Hull::Ground { top, slack }) => {
                let rounding = self.rounding + ROUNDING * (top.abs() + slack) * step.unit;
                let (gradient, slack) = (self.in_world(step, [zero, Vec4::ONE, zero]), rounding + slack * step.unit);
                let (value, radius) = ((y - top) * step.unit, Vec4::splat(ENDLESS));
                return Some(Tangent { value, gradient, radius, slack: [rounding, slack] });
            }
            Role::Solid(Hull::Embankment { half, bank, depth, below, above }) => {
                let local = embankment(self.local, half, bank, depth);
                let rounding = self.rounding + ROUNDING * (local.value.abs() + depth) * step.unit;
                return Some(Tangent {
                    value: local.value * step.unit,
                    gradient: self.in_world(step, local.gradient),
                    radius: local.radius * step.unit,
                    slack: [below, above].map(|slack| rounding + slack * step.unit),
                });
            }
            _ => return None,
        };
        let length = (beyond[0] * beyond[0] + beyond[1] * beyond[1] + beyond[2] * beyond[2]).sqrt();
        let inverse = length.max(Vec4::splat(1e-18)).recip();
        let (radius, rounding) = (length * step.unit, self.rounding + (length + round) * (ROUNDING * step.unit));
        Some(Tangent {
            value: (length + depth - round) * step.unit,
            gradient: self.in_world(step, [beyond[0] * inverse, beyond[1] * inverse, beyond[2] * inverse]),
            radius,
            slack: [rounding, rounding + slack * step.unit],
        })
    }

    fn enter(&mut self, step: &Step, item: &Item) {
        let offset = [0, 1, 2].map(|axis| self.world[axis] - step.position[axis]);
        let size = |[x, y, z]: Points| x.abs() + y.abs() + z.abs();
        (self.step, self.is_turned) = (item.step, step.is_turned());
        self.rounding = ROUNDING * (size(self.world) + size(offset));
        self.local = if self.is_turned { [0, 1, 2].map(|row| dot(step.unturn.row(row), offset)) } else { offset };
    }

    #[inline(always)]
    fn in_world(&self, step: &Step, gradient: Points) -> Points {
        let along = |axis| dot(step.unturn.col(axis) * step.unit, gradient);
        if self.is_turned { [along(0), along(1), along(2)] } else { gradient }
    }
}

impl<'a> Cells<'a> {
    /// Boxes with these centres and half sides, in which these members are to be bounded.
    pub fn new<'i>(
        (centres, half): (Points, Vec3),
        run: &Run,
        members: impl Iterator<Item = &'i Item>,
        [margin, press_margin]: [f32; 2],
        paths: &'a [u32],
    ) -> Self {
        // With room for the rounding of the centres.
        let (mut eye, half) = (Eye::at(centres), half * 1.002 + margin);
        let (mut nearest, mut radius, mut plane, mut senses) =
            (Vec4::INFINITY, Vec4::ZERO, [Vec4::ZERO; 3], [false; 2]);
        for item in members {
            let step = run.step(item);
            let Some(tangent) = eye.tangent(step, item) else { continue };
            let is_nearer = tangent.value.cmplt(nearest);
            let pick = |axis: usize| Vec4::select(is_nearer, tangent.gradient[axis], plane[axis]);
            (plane, radius) = ([pick(0), pick(1), pick(2)], Vec4::select(is_nearer, tangent.radius, radius));
            nearest = nearest.min(tangent.value);
            senses[usize::from(step.is_inverted)] = true;
        }
        // A plane that is far from the nearest shape's distance, or from half of the others', only loosens the bounds.
        let sign = f32::from(senses[0]) - f32::from(senses[1]);
        let factor = Vec4::select(radius.cmpgt(Vec4::splat(half.length() / 2.0)), Vec4::splat(sign), Vec4::ZERO);
        let plane = plane.map(|along| along * factor);
        Self { eye, half, radius: half.length(), plane, tilt: dot(half, plane.map(Vec4::abs)), press_margin, paths }
    }
}

impl Boxes for Cells<'_> {
    #[inline(always)]
    fn bounds(&mut self, step: &Step, item: &Item) -> (Interval, Vec4) {
        let Some(Tangent { value, gradient, radius, slack }) = self.eye.tangent(step, item) else {
            return (Interval::ALL, Vec4::splat(ENDLESS));
        };
        let sense = if step.is_inverted { -1.0 } else { 1.0 };
        let apart = |axis: usize| (gradient[axis] - self.plane[axis] * sense).abs();
        let (by_plane, by_slope) = (dot(self.half, [apart(0), apart(1), apart(2)]), self.tilt + self.radius);
        // A distance is at most r² / 2d above its tangent plane, at r from where that touches.
        let bend = self.radius * self.radius / 2.0 / radius.max(Vec4::splat(1e-18));
        let below = Vec4::select(radius.cmpgt(Vec4::splat(1e-18)), by_plane, by_slope);
        (Interval { low: value - below - slack[0], high: value + by_slope.min(by_plane + bend) + slack[1] }, value)
    }

    fn pressed(&self, step: &Step, press: &Press) -> BVec4A {
        BVec4A::from([0, 1, 2, 3].map(|lane| {
            let (centre, reach) = (Vec3::from(self.eye.world.map(|along| along[lane])), self.half + self.press_margin);
            let cell = Extent { min: (centre - reach).as_dvec3(), max: (centre + reach).as_dvec3() };
            press.reaches(step.local(cell), self.paths)
        }))
    }

    fn tilt(&self) -> Vec4 {
        self.tilt
    }
}

impl Boxes for QueryBox<'_> {
    /// Any tangent plane gives a bound. The best touches where the box is nearest, which a few steps come close to.
    fn bounds(&mut self, step: &Step, item: &Item) -> (Interval, Vec4) {
        let [min, max] = [self.extent.min, self.extent.max].map(DVec3::as_vec3);
        let (mut low, mut point) = (-ENDLESS, step.position + step.unturn.inverse() * Vec3::from_slice(&item.ball));
        for _ in 0..3 {
            point = point.clamp(min, max);
            let Some(tangent) = Eye::at(point.to_array().map(Vec4::splat)).tangent(step, item) else { break };
            if tangent.radius.x <= 1e-18 {
                break;
            }
            let gradient = Vec3::from(tangent.gradient.map(|along| along.x));
            let fall = (gradient * (min - point)).min(gradient * (max - point)).element_sum();
            low = low.max(tangent.value.x + fall * (1.0 + ROUNDING) - tangent.slack[0].x);
            point -= gradient * tangent.value.x;
        }
        (Interval { low: Vec4::splat(low), ..Interval::ALL }, Vec4::ZERO)
    }

    fn pressed(&self, step: &Step, press: &Press) -> BVec4A {
        BVec4A::splat(press.reaches(step.local(self.extent), self.paths))
    }

    fn tilt(&self) -> Vec4 {
        Vec4::ZERO
    }
}

/// The greater of two convex functions, for its banks and for its underside. It bends where the two are near each other.
fn embankment([x, y, z]: Points, half: Vec2, bank: f32, depth: f32) -> Tangent {
    let beyond = |at: Vec4, half: f32| at - at.clamp(Vec4::splat(-half), Vec4::splat(half));
    let (x, z, cosine, tiny) =
        (beyond(x, half.x), beyond(z, half.y), (1.0 + bank * bank).sqrt().recip(), Vec4::splat(1e-9));
    let away = (x * x + z * z).sqrt().max(tiny);
    let (top, under, outward) = (cosine * (y + bank * away), -y - depth, cosine * bank / away);
    let pick = |of_top: Vec4, of_under: f32| Vec4::select(top.cmpge(under), of_top, Vec4::splat(of_under));
    Tangent {
        value: top.max(under),
        gradient: [pick(x * outward, 0.0), pick(Vec4::splat(cosine), -1.0), pick(z * outward, 0.0)],
        radius: away.min((top - under).abs() / 2.0).max(tiny),
        slack: [Vec4::ZERO; 2],
    }
}

#[inline(always)]
fn dot(factors: Vec3, [x, y, z]: Points) -> Vec4 {
    x * factors.x + y * factors.y + z * factors.z
}
