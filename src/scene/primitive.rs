//! The solids that a few lengths describe.
//!
//! A new one needs an entry here, and a function of its name in `shaders/shapes.wgsl`. That function is given the
//! keys' numbers in their order, and must return a true distance.

use std::f32::consts::SQRT_2;

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::validate::Rule::{self, NotNegative, Positive};
use super::{Kind, Shape};

/// The numbers of a primitive's keys, one after another.
pub(crate) type Size = [f32; 4];

pub(crate) struct Primitive {
    /// The `type` of a scene file.
    pub name: &'static str,
    pub keys: &'static [Key],
    /// The key to blame and the cause, where the keys do not fit each other.
    pub misfit: fn(Size) -> Option<(&'static str, String)>,
    /// Its support function: the greatest dot product of a direction with any of its points.
    pub support: fn([f64; 4], DVec3) -> f64,
    /// For the rounded box around it: the radius of the edges, and the most by which its own distance is greater.
    pub hull: fn(Size) -> (f32, f32),
    /// The width of its thinnest part.
    pub width: fn(Size) -> f32,
}

#[derive(Clone, Copy)]
pub(crate) struct Key {
    pub name: &'static str,
    /// One, or three for a length along each axis.
    pub count: usize,
    pub rule: Rule,
    /// If it is left out, it is zero.
    pub is_optional: bool,
}

const fn length(name: &'static str, rule: Rule) -> Key {
    Key { name, count: 1, rule, is_optional: false }
}

const fn lengths(name: &'static str) -> Key {
    Key { count: 3, ..length(name, Positive) }
}

const fn optional(name: &'static str) -> Key {
    Key { is_optional: true, ..length(name, NotNegative) }
}

pub(crate) static PRIMITIVES: [&Primitive; 8] =
    [&SPHERE, &BOX, &BOX_FRAME, &TORUS, &CAPSULE, &CYLINDER, &CONE, &ELLIPSOID];

static SPHERE: Primitive = Primitive {
    name: "sphere",
    keys: &[length("radius", NotNegative)],
    misfit: |_| None,
    support: |[radius, ..], way| radius * way.length(),
    hull: |[radius, ..]| (radius, 0.0),
    width: |[radius, ..]| 2.0 * radius,
};

static BOX: Primitive = Primitive {
    name: "box",
    keys: &[lengths("size"), optional("round")],
    misfit: |size| {
        (2.0 * size[3] > least(size)).then(|| ("round", "`round` must be at most half the shortest side".into()))
    },
    support: |[x, y, z, round], way| (DVec3::new(x, y, z) / 2.0 - round).dot(way.abs()) + round * way.length(),
    hull: |[.., round]| (round, 0.0),
    width: least,
};

static BOX_FRAME: Primitive = Primitive {
    name: "box_frame",
    keys: &[lengths("size"), length("thickness", Positive)],
    misfit: |size| {
        (size[3] > least(size)).then(|| ("thickness", "`thickness` must be at most the shortest side".into()))
    },
    support: |[x, y, z, _], way| DVec3::new(x, y, z).dot(way.abs()) / 2.0,
    hull: |size| (0.0, (Vec3::from_slice(&size).length() + least(size)) / 2.0),
    width: |[.., thickness]| thickness,
};

static TORUS: Primitive = Primitive {
    name: "torus",
    keys: &[length("radius", NotNegative), length("tube", Positive)],
    misfit: |_| None,
    support: |[radius, tube, ..], way| radius * way.xz().length() + tube * way.length(),
    hull: |[radius, tube, ..]| (tube, radius),
    width: |[_, tube, ..]| 2.0 * tube,
};

static CAPSULE: Primitive = Primitive {
    name: "capsule",
    keys: &[length("radius", Positive), length("height", Positive)],
    misfit: |[radius, height, ..]| {
        (2.0 * radius > height).then(|| ("height", "`height` is from tip to tip: at least twice the radius".into()))
    },
    support: |[radius, height, ..], way| (height / 2.0 - radius) * way.y.abs() + radius * way.length(),
    hull: |[radius, ..]| (radius, 0.0),
    width: |[radius, ..]| 2.0 * radius,
};

static CYLINDER: Primitive = Primitive {
    name: "cylinder",
    keys: &[length("radius", Positive), length("height", Positive), optional("round")],
    misfit: |[radius, height, round, _]| {
        let most = radius.min(height / 2.0);
        (round > most).then(|| ("round", format!("`round` must be 0 to {most}, not {round}")))
    },
    support: |[radius, height, round, _], way| {
        (radius - round) * way.xz().length() + (height / 2.0 - round) * way.y.abs() + round * way.length()
    },
    hull: |[radius, _, round, _]| (round, (SQRT_2 - 1.0) * (radius - round)),
    width: |[radius, height, ..]| height.min(2.0 * radius),
};

static CONE: Primitive = Primitive {
    name: "cone",
    keys: &[length("radius", NotNegative), length("height", Positive), optional("top_radius")],
    misfit: |[radius, _, top, _]| {
        (radius.max(top) < 1e-9).then(|| ("radius", "`radius` must be more than zero".into()))
    },
    support: |[radius, height, top, _], way| {
        (radius * way.xz().length() - height / 2.0 * way.y).max(top * way.xz().length() + height / 2.0 * way.y)
    },
    hull: |[radius, _, top, _]| (0.0, SQRT_2 * radius.max(top) - radius.min(top)),
    width: |[radius, height, top, _]| height.min(2.0 * radius.max(top)),
};

static ELLIPSOID: Primitive = Primitive {
    name: "ellipsoid",
    keys: &[lengths("radius")],
    misfit: |_| None,
    support: |[x, y, z, _], way| (DVec3::new(x, y, z) * way).length(),
    // It holds the ball of its least radius.
    hull: |size| (least(size), (Vec3::from_slice(&size) - least(size)).length()),
    width: |size| 2.0 * least(size),
};

fn least([x, y, z, _]: Size) -> f32 {
    x.min(y).min(z)
}

impl Primitive {
    /// Each key with its numbers.
    pub fn values<'a>(&self, size: &'a mut Size) -> impl Iterator<Item = (Key, &'a mut [f32])> + use<'a> {
        self.keys.iter().scan(size.as_mut_slice(), |rest, &key| Some((key, rest.split_off_mut(..key.count)?)))
    }

    pub(super) fn shape(&'static self, size: Size) -> Shape {
        Shape::new(Kind::Primitive { primitive: self, size })
    }
}

impl std::fmt::Debug for Primitive {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl Shape {
    /// A sphere about the origin.
    pub fn sphere(radius: f32) -> Self {
        SPHERE.shape([radius, 0.0, 0.0, 0.0])
    }

    /// A box with these full sides: `type = "box"` in a scene file.
    pub fn cuboid(size: [f32; 3]) -> Self {
        Self::rounded_cuboid(size, 0.0)
    }

    /// A box with these full sides, whose edges have the radius `round`.
    pub fn rounded_cuboid(size: [f32; 3], round: f32) -> Self {
        BOX.shape(Vec3::from(size).extend(round).into())
    }

    /// The twelve bars of a box with this outer size.
    pub fn box_frame(size: [f32; 3], thickness: f32) -> Self {
        BOX_FRAME.shape(Vec3::from(size).extend(thickness).into())
    }

    /// A ring about the Y axis. `tube` is the radius of its cross-section.
    pub fn torus(radius: f32, tube: f32) -> Self {
        TORUS.shape([radius, tube, 0.0, 0.0])
    }

    /// A rod along the Y axis with round ends. `height` is from tip to tip.
    pub fn capsule(radius: f32, height: f32) -> Self {
        CAPSULE.shape([radius, height, 0.0, 0.0])
    }

    /// A cylinder along the Y axis, with its middle at the origin.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::rounded_cylinder(radius, height, 0.0)
    }

    /// A [`cylinder`](Self::cylinder) whose edges have the radius `round`.
    pub fn rounded_cylinder(radius: f32, height: f32, round: f32) -> Self {
        CYLINDER.shape([radius, height, round, 0.0])
    }

    /// A cone that points up the Y axis. The origin is halfway from its base to its tip.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::truncated_cone(radius, height, 0.0)
    }

    /// A [`cone`](Self::cone) that ends in a flat top.
    pub fn truncated_cone(radius: f32, height: f32, top_radius: f32) -> Self {
        CONE.shape([radius, height, top_radius, 0.0])
    }

    /// An ellipsoid with a radius along each axis. Its distance is true, unlike a scaled sphere's.
    pub fn ellipsoid(radius: [f32; 3]) -> Self {
        ELLIPSOID.shape(Vec3::from(radius).extend(0.0).into())
    }
}
