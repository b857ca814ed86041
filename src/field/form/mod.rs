//! What a shape is in its own space, which all of its copies share: a formula, its numbers, and what bounds it.

mod chain;
mod ground;
mod mesh;
mod path;
mod relief;
mod user;

use std::collections::BTreeSet;

use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

pub(super) use self::chain::{Chain, spine};
pub(super) use self::relief::Press;
use super::code::Shader;
use super::extent::escape_radius;
use super::precision::Allowance;
use super::prune::Pruner;
use super::{Buffers, UNBOUNDED, bits};
use crate::digest::short_hash;
use crate::error::{Result, Warning};
use crate::scene::{Image, Kind, Mandelbulb, Op, Primitive, Shape, Size};

const MANDELBULB: &str = include_str!("../../../shaders/mandelbulb.wgsl");
/// What a step costs beside a sphere of a list, for its loads and its matrix.
const STEP_COST: f32 = 4.0;

pub(super) struct Form {
    /// WGSL for its distance in the world, in terms of the step `it`, its own point `p`, `reach`, `heights`, `world`,
    /// the field `so_far` and a group's fold `inner`. Shapes that differ only in numbers have the same.
    pub formula: String,
    /// The step's `form`.
    pub words: [u32; 4],
    pub role: Role,
    /// The bound on the formula's slope.
    pub slope: f64,
    /// Its displacement: a range of `tables`, the furthest that it moves the surface, and what it adds to the slope.
    pub octaves: [u32; 2],
    pub bumps: f32,
    pub roughness: f64,
    pub is_warped: bool,
    /// Of a sample without the displacement, counted in spheres of a list.
    pub cost: f32,
    /// Of all that decides its values, but pixels, paths, links and spheres.
    pub hash: u64,
    pub image: Option<Image>,
    /// Which of the scene's shapes it is, counting each before those within it.
    pub ordinal: Option<usize>,
}

pub(super) enum Role {
    Solid(Hull),
    /// They are in `tables` from the first of the `words` on, and the second is a row that changes no fold.
    Spheres(Vec<[f32; 4]>),
    Group,
    Press(Box<Press>),
}

/// A convex solid whose distance is no greater than the shape's, and less by at most the `slack`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Hull {
    RoundBox {
        centre: Vec3,
        core: Vec3,
        round: f32,
        slack: f32,
    },
    /// Around two balls on the X axis, whose mean `radius` grows by `taper` in a metre.
    RoundCone {
        half: f32,
        radius: f32,
        taper: f32,
    },
    /// A level rectangle with a `bank` all around, down to a `depth`. The shape's distance may be `below` and `above` its.
    Embankment {
        half: Vec2,
        bank: f32,
        depth: f32,
        below: f32,
        above: f32,
    },
    Ground {
        top: f32,
        slack: f32,
    },
    Unknown,
}

impl Hull {
    pub fn hash(self) -> u64 {
        match self {
            Self::RoundBox { centre, core, round, slack } => {
                short_hash((centre.to_array(), core.to_array(), round, slack))
            }
            Self::RoundCone { half, radius, taper } => short_hash((half, radius, taper)),
            Self::Embankment { half, bank, depth, below, above } => {
                short_hash((half.to_array(), bank, depth, below, above))
            }
            Self::Ground { top, slack } => short_hash((top, slack)),
            Self::Unknown => 0,
        }
    }
}

/// Makes the forms of one scene, and gathers what they need.
pub(super) struct Forms<'a> {
    pub buffers: &'a mut Buffers,
    pub pruner: Pruner<'a>,
    pub time: f32,
    pub library: Library,
}

/// The WGSL that formulas call.
#[derive(Default)]
pub(super) struct Library {
    /// The files of `shaders/` that not every scene needs.
    pub files: BTreeSet<&'static str>,
    pub user_code: String,
    pub shaders: Vec<Shader>,
    pub warnings: Vec<Warning>,
    /// By the hash of their code.
    functions: FxHashMap<u64, user::Function>,
}

impl Form {
    /// For a sphere of a list, in which costs are counted.
    pub const OPERATIONS: f32 = 12.0;

    pub(super) fn new(formula: String, words: [u32; 4], role: Role) -> Self {
        Self {
            formula,
            words,
            role,
            slope: 1.0,
            octaves: [0; 2],
            bumps: 0.0,
            roughness: 0.0,
            is_warped: false,
            cost: STEP_COST,
            hash: 0,
            image: None,
            ordinal: None,
        }
    }

    pub fn group() -> Self {
        Self::new("inner".into(), [0; 4], Role::Group)
    }

    fn solid(distance: &str, words: [u32; 4], hull: Hull) -> Self {
        Self::new(format!("{distance} * it.unit + shift(it, reach)"), words, Role::Solid(hull))
    }

    pub fn path(&self) -> Option<&path::Path> {
        if let Role::Press(press) = &self.role { press.path.as_ref() } else { None }
    }

    /// Of one of its items, with the displacement.
    pub fn greatest_cost(&self) -> f32 {
        let octaves = (self.octaves[1] - self.octaves[0]) as f32 / 3.0;
        self.cost + octaves * if self.is_warped { 40.0 } else { 15.0 }
    }
}

impl Forms<'_> {
    /// `unit` is that of its first copy. `hoist` is given a formula for a height, and returns what stands for it.
    pub fn of(
        &mut self,
        shape: &Shape,
        unit: f64,
        allowance: Allowance,
        hoist: impl FnOnce(String) -> String,
    ) -> Result<Form> {
        let plain = match &shape.kind {
            &Kind::Primitive { primitive, size } => self::primitive(primitive, size),
            Kind::Plane => Form::solid("p.y", [0; 4], Hull::Ground { top: 0.0, slack: 0.0 }),
            Kind::Mandelbulb(bulb) => self.mandelbulb(bulb),
            Kind::Metaballs { spheres, .. } => self.spheres(spheres, shape.op),
            Kind::Terrain { height, noise } => self.terrain(*height, noise).ground(hoist),
            Kind::Dunes { dunes, noise } => self.dunes(dunes, noise).ground(hoist),
            Kind::Heightmap { image, height } => self.heightmap(image, *height).ground(hoist),
            Kind::Trail(trail) => self.trail(trail, unit)?,
            Kind::Imprint { mask, depth } => self.imprint(mask, *depth),
            Kind::Code(code) => self.user_code(shape, code)?,
            Kind::Mesh(prop) => self.mesh(prop, allowance),
            Kind::SandDrift(drift) => self.sand_drift(drift.surface.as_ref()).ground(hoist),
            Kind::Group { .. } | Kind::Variants { .. } | Kind::Morph { .. } | Kind::Tube { .. } | Kind::Road(_) => {
                Form::group()
            }
        };
        let (hash, image) = (shape.form_hash(self.time) ^ plain.hash, shape.kind.image().cloned());
        Ok(Form { hash, image, ..self.displaced(plain, &shape.displace) })
    }

    pub fn spheres(&mut self, spheres: &[[f32; 4]], op: Op) -> Form {
        let padding = [0.0, 0.0, 0.0, if op == Op::Intersect { 1e25 } else { -1e25 }];
        let first = self.buffers.table(spheres.iter().copied().map(bits));
        let words = [first, self.buffers.table([bits(padding)]), 0, 0];
        Form { cost: 1.0, ..Form::new(String::new(), words, Role::Spheres(spheres.to_vec())) }
    }

    fn mandelbulb(&mut self, bulb: &Mandelbulb) -> Form {
        self.library.files.insert(MANDELBULB);
        let power = f64::from(bulb.power.at(self.time));
        // From here on a further step changes nothing that float32 can hold, and could overflow it.
        let bailout = f64::from(bulb.bailout).min(libm::pow(1e9, power.recip()));
        let size @ [.., radius] = [power, bulb.iterations.into(), bailout, escape_radius(power)].map(|it| it as f32);
        let role = Role::Solid(Hull::RoundBox { centre: Vec3::ZERO, core: Vec3::ZERO, round: radius, slack: radius });
        let form = Form::new("mandelbulb(p, size_of(it), own_reach(it, reach)) * it.unit".into(), bits(size), role);
        Form { slope: UNBOUNDED, cost: 40.0 * bulb.iterations as f32, ..form }
    }
}

fn primitive(primitive: &Primitive, size: Size) -> Form {
    let (round, slack) = (primitive.hull)(size);
    let half = DVec3::from(DVec3::AXES.map(|axis| (primitive.support)(size.map(f64::from), axis))).as_vec3();
    let hull = Hull::RoundBox { centre: Vec3::ZERO, core: (half - round).max(Vec3::ZERO), round, slack };
    Form::solid(&format!("{}(p, size_of(it))", primitive.name), bits(size), hull)
}
