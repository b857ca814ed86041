//! Writes a scene's fold as two WGSL functions, and its numbers into buffers.
//!
//! `column(world)` finds the heights, and whatever else does not depend on y. `field_in(column, world,
//! reach)` is the field. With a `reach`, each shape is shifted by its own slope bound times that
//! distance. Every operator is monotonic, so the result bounds the field within a ball: from
//! above for a positive reach, from below for a negative one.

mod ground;
mod look;
mod relief;
mod spheres;

use glam::{DAffine3, DMat3, DVec3, IVec3};

pub(crate) use self::look::Look;
use super::extent::escape_radius;
use super::{Lattice, Memo, Program, PrunedList, Purpose, UNBOUNDED, code, placement, thin, unit, wide};
use crate::error::{Place, Result};
use crate::scene::{Code, Kind, Mandelbulb, Op, Scene, Shape, material};

const FORMULAS: [&str; 6] = [
    include_str!("../../../shaders/data.wgsl"),
    include_str!("../../../shaders/shapes.wgsl"),
    include_str!("../../../shaders/operators.wgsl"),
    include_str!("../../../shaders/noise.wgsl"),
    include_str!("../../../shaders/spheres.wgsl"),
    include_str!("../../../shaders/gradient.wgsl"),
];
const LATTICE_ROWS: usize = 5;
const MANDELBULB: &str = include_str!("../../../shaders/mandelbulb.wgsl");

pub(super) fn program(scene: &Scene, lattice: Lattice, purpose: Purpose, memo: Option<&Memo>) -> Result<Program> {
    let mut composer = Composer::new(&lattice, scene, purpose, memo);
    let field = composer.scene(&scene.shapes)?;
    let look = composer.look(scene, &field);
    let Composer { formulas, mut numbers, tables, cells, lists, shaders, user_code, points, heights, steps, .. } =
        composer;

    let index_row = |index: IVec3| index.extend(0).as_uvec4().to_array();
    numbers[..LATTICE_ROWS].copy_from_slice(&[
        bits([lattice.voxel, lattice.gradient_step(), lattice.close_enough(), field.slope.min(UNBOUNDED) as f32]),
        bits(lattice.walls[0].extend(0.0).into()),
        bits(lattice.walls[1].extend(0.0).into()),
        index_row(lattice.region.first),
        index_row(lattice.region.last),
    ]);
    let members: String = (0..heights.len()).map(|index| format!("h{index}: f32, ")).collect();
    let wgsl = format!(
        "{formulas}\n{user_code}\nstruct Column {{ {members}unused: f32 }}\n\n\
         fn column(world: vec3f) -> Column {{\n{points}    return Column({heights}0.0);\n}}\n\n\
         fn field_in(heights: Column, world: vec3f, reach: f32) -> f32 {{\n{points}{steps}    return {result};\n}}\n",
        formulas = formulas.join("\n"),
        heights = heights.concat(),
        result = field.name,
    );
    let mut warnings = Vec::new();
    thin::warn(&scene.shapes, lattice.voxel.into(), &mut warnings);
    let is_bounded = field.slope < UNBOUNDED;
    Ok(Program { lattice, wgsl, look, numbers, tables, cells, lists, is_bounded, warnings, shaders })
}

/// A distance in the shader, and a bound on its slope.
struct Distance {
    name: String,
    slope: f64,
    /// How `weights_at` names the materials there.
    weights: String,
}

/// The space that a shape stands in.
#[derive(Clone)]
struct Frame {
    /// The sample's position here, as the shader names it.
    point: String,
    from_world: DAffine3,
    /// How many world metres one of this space's is, at the least.
    unit: f64,
    /// Whether x and z here do not depend on the world's y.
    is_upright: bool,
    /// -1 where a greater distance here makes the whole field smaller.
    sense: f64,
    /// The weights of a shape here that names no material.
    material: String,
}

struct Composer<'a> {
    lattice: &'a Lattice,
    spheres_in_scene: usize,
    purpose: Purpose,
    memo: Option<&'a Memo>,
    time: f32,
    /// The names of the materials, in the order of their weights.
    palette: Vec<&'a str>,
    /// The files of `shaders/` that the scene needs.
    formulas: Vec<&'static str>,
    numbers: Vec<[u32; 4]>,
    tables: Vec<[u32; 4]>,
    cells: Vec<u32>,
    lists: Vec<PrunedList>,
    shaders: Vec<(Place, String)>,
    user_code: String,
    /// Statements that find each shape's point.
    points: String,
    /// The members of a `Column`, each with its comma.
    heights: Vec<String>,
    /// Statements that fold the distances.
    steps: String,
    /// Statements that mix the materials.
    mixes: String,
}

impl<'a> Composer<'a> {
    fn new(lattice: &'a Lattice, scene: &'a Scene, purpose: Purpose, memo: Option<&'a Memo>) -> Self {
        Self {
            lattice,
            spheres_in_scene: spheres::count(&scene.shapes),
            purpose,
            memo,
            time: scene.settings.time,
            palette: scene.palette().into_keys().collect(),
            formulas: FORMULAS.into(),
            numbers: vec![[0; 4]; LATTICE_ROWS],
            // A binding cannot be empty.
            tables: vec![[0; 4]],
            cells: vec![0],
            lists: Vec::new(),
            shaders: Vec::new(),
            user_code: String::new(),
            points: String::new(),
            heights: Vec::new(),
            steps: String::new(),
            mixes: String::new(),
        }
    }

    fn scene(&mut self, shapes: &[Shape]) -> Result<Distance> {
        let (point, material) = ("world".into(), self.only(material::DEFAULT));
        let world = Frame { point, from_world: DAffine3::IDENTITY, unit: 1.0, is_upright: true, sense: 1.0, material };
        if !self.lattice.is_capped {
            return self.fold(shapes, &world);
        }
        // The shapes are never asked about a point outside the bounds.
        let [min, max] = self.lattice.bounds.map(|corner| self.vector(corner.as_dvec3(), 0.0));
        let point = self.point(&format!("clamp(world, {min}.xyz, {max}.xyz)"));
        let solid = self.fold(shapes, &Frame { point, ..world })?;
        let walls = format!("walls(world, {min}.xyz, {max}.xyz) + reach");
        Ok(self.step(&format!("max({}, {walls})", solid.name), solid.slope.max(1.0), &solid.weights))
    }

    fn fold(&mut self, shapes: &[Shape], parent: &Frame) -> Result<Distance> {
        let mut so_far: Option<Distance> = None;
        for shape in shapes {
            let frame = self.enter(shape, parent);
            let k = f64::from(shape.blend);
            let blend = self.row([k, if k > 1e-30 { 0.25 / k } else { 0.0 }, unit(shape), 0.0]);
            so_far = Some(match (&shape.kind, so_far) {
                (Kind::Metaballs { spheres, .. }, so_far) => self.spheres(shape, spheres, so_far, &frame, &blend),
                (Kind::Trail(trail), Some(so_far)) => self.trail(&so_far, trail, &frame, &blend),
                (Kind::Imprint { mask, depth }, Some(so_far)) => self.imprint(&so_far, mask, *depth, &frame, &blend),
                (_, None) => self.distance(shape, &frame, &blend)?,
                (_, Some(so_far)) => self.joined(&so_far, shape, frame, &blend)?,
            });
        }
        so_far.ok_or_else(|| Place::default().invalid("a fold has no shape"))
    }

    fn joined(&mut self, so_far: &Distance, shape: &Shape, frame: Frame, blend: &str) -> Result<Distance> {
        let (operator, sense) = match shape.op {
            Op::Add => ("add", frame.sense),
            Op::Subtract => ("subtract", -frame.sense),
            Op::Intersect => ("intersect", frame.sense),
        };
        let next = self.distance(shape, &Frame { sense, ..frame }, blend)?;
        let (outer, inner) = signs(shape.op);
        let share = format!("share_in_join({outer}{}, {inner}{}, {blend}.xy)", so_far.name, next.name);
        let weights = self.mixed(so_far, if shape.keeps_material() { &so_far.weights } else { &next.weights }, &share);
        let formula = format!("{operator}({}, {}, {blend}.xy)", so_far.name, next.name);
        Ok(self.step(&formula, so_far.slope.max(next.slope), &weights))
    }

    fn enter(&mut self, shape: &Shape, parent: &Frame) -> Frame {
        let inverse = placement(shape).inverse();
        let mut point = format!("{} - {}.xyz", parent.point, self.vector(wide(shape.position), 0.0));
        if self.purpose == Purpose::Editing || inverse.matrix3 != DMat3::IDENTITY {
            point = format!("unturned({point}, {}u)", self.numbers.len());
            for row in 0..3 {
                self.vector(inverse.matrix3.row(row), 0.0);
            }
        }
        let up = inverse.matrix3.y_axis;
        Frame {
            point: self.point(&point),
            from_world: inverse * parent.from_world,
            unit: parent.unit * unit(shape),
            is_upright: parent.is_upright && up.x == 0.0 && up.z == 0.0,
            sense: parent.sense,
            material: shape.material.as_deref().map_or_else(|| parent.material.clone(), |name| self.only(name)),
        }
    }

    /// A shape's distance in its parent's space. `blend` names the row whose z is the shape's unit.
    fn distance(&mut self, shape: &Shape, frame: &Frame, blend: &str) -> Result<Distance> {
        let plain = self.plain_distance(shape, frame, blend)?;
        Ok(self.displaced(plain, &shape.displace, frame, blend))
    }

    fn plain_distance(&mut self, shape: &Shape, frame: &Frame, blend: &str) -> Result<Distance> {
        let p = &frame.point;
        let (formula, slope) = match &shape.kind {
            Kind::Sphere { radius } => (format!("sphere({p}, {}.x)", self.scalars(*radius, 0.0)), 1.0),
            Kind::Plane => (format!("{p}.y"), 1.0),
            Kind::Box { size, round } => (format!("round_box({p}, {})", self.vector(wide(*size) / 2.0, *round)), 1.0),
            Kind::BoxFrame { size, thickness } => {
                (format!("box_frame({p}, {})", self.vector(wide(*size) / 2.0, thickness / 2.0)), 1.0)
            }
            Kind::Torus { radius, tube } => {
                let radii = self.scalars(*radius, *tube);
                (format!("torus({p}, {radii}.x, {radii}.y)"), 1.0)
            }
            &Kind::Capsule { radius, height } => (self.sized("cylinder", p, [radius, height / 2.0, radius]), 1.0),
            &Kind::Cylinder { radius, height, round } => {
                (self.sized("cylinder", p, [radius, height / 2.0, round]), 1.0)
            }
            &Kind::Cone { radius, top_radius, height } => {
                (self.sized("cone", p, [radius, top_radius, height / 2.0]), 1.0)
            }
            &Kind::Ellipsoid { radius } => (self.sized("ellipsoid", p, radius), 1.0),
            Kind::Mandelbulb(bulb) => {
                let formula = self.mandelbulb(bulb, frame);
                return Ok(self.step(&format!("{formula} * {blend}.z"), UNBOUNDED, &frame.material));
            }
            Kind::Terrain { height, noise } => {
                let height = self.terrain(*height, noise, frame);
                self.ground(height, frame)
            }
            Kind::Dunes { dunes, noise } => {
                let height = self.dunes(dunes, noise, frame);
                self.ground(height, frame)
            }
            Kind::Heightmap { image, height } => {
                let height = self.image(image, *height, false, frame);
                self.ground(height, frame)
            }
            Kind::Code(code) => self.user_code(shape, code, frame)?,
            Kind::Group { .. }
            | Kind::Morph { .. }
            | Kind::Metaballs { .. }
            | Kind::Trail(_)
            | Kind::Imprint { .. } => {
                let inner = self.compound(&shape.kind, frame)?;
                return Ok(self.step(&format!("{} * {blend}.z", inner.name), inner.slope, &inner.weights));
            }
        };
        let shift = self.shift(slope, frame, unit(shape));
        Ok(self.step(&format!("({formula}) * {blend}.z + {shift}"), slope, &frame.material))
    }

    fn compound(&mut self, kind: &Kind, frame: &Frame) -> Result<Distance> {
        let &Kind::Morph { ref shapes, amount } = kind else { return self.fold(kind.children(), frame) };
        let amount = amount.at(self.time);
        let weights = [1.0 - f64::from(amount), f64::from(amount)];
        let weighted = |side: usize| Frame { sense: frame.sense * weights[side].signum(), ..frame.clone() };
        let (a, b) = (self.fold(&shapes[..1], &weighted(0))?, self.fold(&shapes[1..], &weighted(1))?);
        let amount = self.scalars(amount, 0.0);
        let slope = a.slope * weights[0].abs() + b.slope * weights[1].abs();
        let slope = if a.slope.max(b.slope) < UNBOUNDED { slope } else { UNBOUNDED };
        let weights = self.mixed(&a, &b.weights, &format!("saturate({amount}.x)"));
        Ok(self.step(&format!("morph({}, {}, {amount}.x)", a.name, b.name), slope, &weights))
    }

    /// How far `reach` moves a distance with this slope, in the units of the shape's parent.
    fn shift(&mut self, slope: f64, frame: &Frame, unit: f64) -> String {
        let per_world_metre = (slope * unit / frame.unit).min(UNBOUNDED);
        format!("{}.x * reach", self.row([per_world_metre * frame.sense, 0.0, 0.0, 0.0]))
    }

    /// `reach` in the shape's own space, with the sign that its distance needs.
    fn own_reach(&mut self, frame: &Frame) -> String {
        self.shift(1.0, frame, 1.0)
    }

    fn mandelbulb(&mut self, bulb: &Mandelbulb, frame: &Frame) -> String {
        self.include(MANDELBULB);
        let power = f64::from(bulb.power.at(self.time));
        // From here on a further step changes nothing that float32 can hold, and could overflow it.
        let bailout = f64::from(bulb.bailout).min(libm::pow(1e9, power.recip()));
        let form = self.row([power, bulb.iterations.into(), bailout, escape_radius(power)]);
        format!("mandelbulb({}, {form}, {})", frame.point, self.own_reach(frame))
    }

    fn user_code(&mut self, shape: &Shape, code: &Code, frame: &Frame) -> Result<(String, f64)> {
        let file = code.file.as_ref().map(|file| format!(" ({})", file.display())).unwrap_or_default();
        self.shaders.push((shape.origin.table(), shape.label() + &file));
        let number = self.shaders.len();
        let name = format!("user{number}_sdf");
        self.user_code += &code::translate(code, &name)?;
        Ok((format!("checked({name}({}), {number}u, world)", frame.point), code.lipschitz.map_or(UNBOUNDED, f64::from)))
    }

    fn include(&mut self, formula: &'static str) {
        if !self.formulas.contains(&formula) {
            self.formulas.push(formula);
        }
    }

    /// A call of a shape that takes three lengths.
    fn sized(&mut self, function: &str, point: &str, size: [f32; 3]) -> String {
        format!("{function}({point}, {}.xyz)", self.vector(wide(size), 0.0))
    }

    /// Stores four numbers, and returns how the shader reads them.
    fn row(&mut self, row: [f64; 4]) -> String {
        self.numbers.push(bits(row.map(|number| number as f32)));
        format!("number({}u)", self.numbers.len() - 1)
    }

    fn vector(&mut self, xyz: DVec3, w: f32) -> String {
        self.row(xyz.extend(w.into()).into())
    }

    fn scalars(&mut self, x: f32, y: f32) -> String {
        self.row([x.into(), y.into(), 0.0, 0.0])
    }

    // A statement is named by its offset in the text, which is unique.

    fn point(&mut self, formula: &str) -> String {
        let name = format!("p{}", self.points.len());
        self.points += &format!("    let {name} = {formula};\n");
        name
    }

    fn step(&mut self, formula: &str, slope: f64, weights: &str) -> Distance {
        let name = format!("d{}", self.steps.len());
        self.steps += &format!("    let {name} = {formula};\n");
        Distance { name, slope, weights: weights.to_owned() }
    }
}

/// Every operator is `add`, with these signs before the field so far and the result, and before the shape.
fn signs(op: Op) -> (&'static str, &'static str) {
    match op {
        Op::Add => ("", ""),
        Op::Subtract => ("-", ""),
        Op::Intersect => ("-", "-"),
    }
}

fn bits(row: [f32; 4]) -> [u32; 4] {
    row.map(f32::to_bits)
}
