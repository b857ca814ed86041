//! The values that a scene may hold, however it was made.

mod copies;
mod look;

use self::copies::Multitude;
pub(super) use self::copies::placement;
use super::image::MAX_PIXELS;
use super::primitive::Key;
use super::prop::MAX_TRIANGLES;
use super::{
    Dunes, Image, Kind, Mandelbulb, Motion, Noise, Op, Origin, Road, SandDrift, Scene, Settings, Shape, Swing, Tile,
    Trail,
};
use crate::error::Result;

const MAX_DEPTH: usize = 32;
const MAX_SHAPES: usize = 100_000;
pub(super) const MAX_COPIES: usize = 1_000_000;
/// Each needs the field of all that comes before it.
const MAX_DROPPED: usize = 256;
const MAX_LODS: u32 = 16;
const MAX_OCTAVES: u32 = 32;
const MAX_LAYERS: usize = 64;
const MAX_PATH_POINTS: usize = 8192;
pub(super) const MAX_SPHERES: usize = 1 << 21;
/// Keeps squares and products of a scene's numbers within float32.
const LARGEST: f32 = 1e9;
const SMALLEST: f32 = 1e-9;

#[derive(Clone, Copy)]
pub(crate) enum Rule {
    Any,
    NotNegative,
    Positive,
    NotZero,
}

impl Rule {
    pub(super) fn check(self, key: &str, value: f32) -> std::result::Result<(), String> {
        let must = match self {
            _ if !value.is_finite() => "a finite number",
            _ if value.abs() > LARGEST => "within ±1e9",
            Self::NotNegative if value < 0.0 => "zero or more",
            Self::Positive if value <= 0.0 => "more than zero",
            Self::NotZero if value == 0.0 => "other than zero",
            Self::Positive | Self::NotZero if value.abs() < SMALLEST => "at least 1e-9 in size",
            _ => return Ok(()),
        };
        Err(format!("`{key}` must be {must}, not {value:?}"))
    }
}

/// Checks one table's keys, and blames the right line.
struct Checker<'a> {
    origin: &'a Origin,
    owner: String,
}

impl Checker<'_> {
    fn within_table<'a>(&self, origin: &'a Origin) -> Checker<'a> {
        Checker { origin, owner: self.owner.clone() }
    }

    fn numbers(&self, key: &str, rule: Rule, values: impl IntoIterator<Item = f32>) -> Result<()> {
        let checked = values.into_iter().try_for_each(|value| rule.check(key, value));
        checked.or_else(|cause| self.that(key, false, &cause))
    }

    fn within(&self, key: &str, [least, most]: [f32; 2], values: impl IntoIterator<Item = f32>) -> Result<()> {
        let stray = values.into_iter().find(|value| !(least..=most).contains(value));
        stray.map_or(Ok(()), |value| self.that(key, false, &format!("`{key}` must be {least} to {most}, not {value}")))
    }

    fn swing(&self, key: &str, swing: Swing) -> Result<()> {
        self.numbers(key, Rule::Any, swing.ends())?;
        let Some(Motion { period, phase, .. }) = swing.motion else { return Ok(()) };
        let checked = Rule::Positive.check("period", period).and(Rule::Any.check("phase", phase));
        checked.or_else(|cause| self.that(key, false, &cause))
    }

    fn that(&self, key: &str, holds: bool, cause: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.origin.key(key).invalid(format!("{cause}{}", self.owner))) }
    }
}

impl Scene {
    pub(crate) fn validate(&self) -> Result<()> {
        settings(&self.settings)?;
        if self.shapes.is_empty() {
            let but = if self.hidden.is_empty() { "" } else { " that is not `hidden`" };
            return Err(self.settings.origin.file().invalid(format!("the scene has no [[shape]]{but}")));
        }
        let mut tally = Tally::default();
        starts_fold(&self.shapes[0])?;
        self.shapes.iter().try_for_each(|top| shape(top, 0, Multitude::ONE, self, &mut tally))?;
        look::look(self)
    }
}

pub(super) fn sphere([x, y, z, radius]: [f32; 4]) -> std::result::Result<(), String> {
    [("x", x), ("y", y), ("z", z)].into_iter().try_for_each(|(key, value)| Rule::Any.check(key, value))?;
    Rule::NotNegative.check("radius", radius)
}

fn settings(settings: &Settings) -> Result<()> {
    let check = Checker::of(&settings.origin);
    check.numbers("voxel", Rule::Positive, settings.voxel)?;
    check.numbers("time", Rule::Any, [settings.time])?;
    check.numbers("occlusion", Rule::NotNegative, settings.occlusion)?;
    check.within("normal_tolerance", [1.0, 180.0], settings.normal_tolerance)?;
    check.within("weight_tolerance", [0.02, 1.0], settings.weight_tolerance)?;
    if let Some(list) = &settings.tolerances {
        check.numbers("tolerance", Rule::Positive, list.iter().copied())?;
        let counted = (1..=MAX_LODS as usize).contains(&list.len());
        check.that("tolerance", counted, &format!("`tolerance` must list 1 to {MAX_LODS} levels"))?;
        check.that("tolerance", list.is_sorted(), "`tolerance` must not shrink from one level to the next")?;
    }
    check.that("triangles", settings.triangles != Some(0), "`triangles` must be more than zero")?;
    let lods = settings.lods.unwrap_or(1);
    check.that("lods", (1..=MAX_LODS).contains(&lods), &format!("`lods` must be 1 to {MAX_LODS}, not {lods}"))?;
    match settings.tile {
        Some(Tile::Columns(side)) => check.numbers("tile", Rule::Positive, [side])?,
        Some(Tile::Boxes(size)) => check.numbers("tile", Rule::Positive, size)?,
        None => {}
    }
    if let Some([min, max]) = settings.bounds {
        check.numbers("bounds", Rule::Any, min.into_iter().chain(max))?;
        for ((min, max), axis) in min.into_iter().zip(max).zip(['x', 'y', 'z']) {
            let cause =
                format!("`bounds` are swapped or empty: the least {axis}, {min}, must be below the greatest, {max}");
            check.that("bounds", min < max, &cause)?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Tally {
    shapes: usize,
    /// Those that have no children.
    leaves: usize,
    dropped: usize,
    copies: f64,
    spheres: f64,
    pixels: usize,
    triangles: usize,
}

fn starts_fold(first: &Shape) -> Result<()> {
    let verb = match &first.kind {
        kind if kind.presses() => "presses into",
        kind if kind.follows_ground() => "lies on",
        _ if first.op == Op::Paint => "paints",
        _ => return Ok(()),
    };
    Err(first
        .origin
        .table()
        .invalid(format!("{} {verb} the shapes before it in its list, and there is none", first.label())))
}

/// Such a shape is surveyed once, upright and in the world's space.
fn on_ground(this: &Shape, depth: usize, scene: &Scene, check: &Checker<'_>) -> Result<()> {
    check.that("type", depth == 0, "it follows the whole ground, so it cannot be in a group")?;
    check.that("op", this.op == Op::Add, "`op` does not apply")?;
    check.that("rotation", this.rotation == [0.0; 3], "`rotation` does not apply")?;
    check.that("scale", this.scale == [1.0; 3], "`scale` does not apply")?;
    let is_alone = !this.copies.are_given() && this.copies.landing.flatten().is_none();
    check.that("type", is_alone, "it can have no copies, and does not `drop`")?;
    match &this.kind {
        Kind::Road(road) => look::is_defined("fill", &road.fill, scene, check),
        Kind::SandDrift(SandDrift { surface: None, .. }) => {
            check.that("position", this.position == [0.0; 3], "`position` does not apply")?;
            check.that("type", scene.settings.bounds.is_some(), "it covers the scene's `bounds`, and there are none")
        }
        _ => Ok(()),
    }
}

impl Tally {
    fn count(&mut self, shape: &Shape, multitude: Multitude<'_>) -> Result<()> {
        self.shapes += 1;
        self.dropped += usize::from(shape.landing(self.leaves == 0).is_some());
        self.pixels += shape.images().map(|image| image.grid.count).sum::<usize>();
        if let Kind::Metaballs { spheres, .. } = &shape.kind {
            self.spheres += spheres.len() as f64 * multitude.count;
        }
        if let Kind::Mesh(prop) = &shape.kind {
            self.triangles += prop.given;
        }
        if shape.kind.children().is_empty() {
            self.leaves += 1;
            self.copies += multitude.cause.map_or(0.0, |_| multitude.count);
        }
        multitude.check_total(self.copies)?;
        let (key, cause) = if self.shapes > MAX_SHAPES {
            (
                "shape",
                format!("a scene holds at most {MAX_SHAPES} shapes: let one `shape` stand for many, with `copies`"),
            )
        } else if self.dropped > MAX_DROPPED {
            ("drop", format!("at most {MAX_DROPPED} shapes `drop`: let one stand for many, with `copies`"))
        } else if self.pixels > MAX_PIXELS {
            ("file", format!("a scene's images hold at most {MAX_PIXELS} pixels in all"))
        } else if self.triangles > MAX_TRIANGLES {
            ("file", format!("a scene's meshes hold at most {MAX_TRIANGLES} triangles in all"))
        } else if self.spheres > MAX_SPHERES as f64 {
            let by = multitude.cause.map(|(_, key)| format!(", counting those that `{key}` copies"));
            ("spheres", format!("a scene lists at most {MAX_SPHERES} spheres{}", by.unwrap_or_default()))
        } else {
            return Ok(());
        };
        Err(shape.origin.key(key).too_large(cause))
    }
}

fn shape(this: &Shape, depth: usize, around: Multitude<'_>, scene: &Scene, tally: &mut Tally) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(this.origin.table().too_large(format!("groups are nested deeper than the limit of {MAX_DEPTH}")));
    }
    let (check, is_first) =
        (Checker { origin: &this.origin, owner: format!(" (in {})", this.label()) }, tally.leaves == 0);
    copies::copies(this, scene, is_first, &check)?;
    let cause = "nothing can `drop` within a group that has copies: drop the group, or give the copies to its shapes";
    check.that("drop", around.cause.is_none() || this.landing(is_first).is_none(), cause)?;
    let mut multitude = around.times(this, scene)?;
    tally.count(this, multitude)?;
    if let Kind::Variants { shapes } = &this.kind {
        multitude.count /= shapes.len().max(1) as f64;
    }

    check.numbers("blend", Rule::NotNegative, [this.blend])?;
    check.numbers("position", Rule::Any, this.position)?;
    check.numbers("rotation", Rule::Any, this.rotation)?;
    check.numbers("scale", Rule::NotZero, this.scale)?;
    if this.kind.presses() {
        check.that("op", this.op == Op::Add, "`op` does not apply")?;
        check.that("blend", this.blend == 0.0, "`blend` does not apply")?;
        check.that("material", this.material.is_none(), "`material` does not apply")?;
    }
    if this.kind.follows_ground() {
        on_ground(this, depth, scene, &check)?;
    }
    this.material.iter().try_for_each(|name| look::is_defined("material", name, scene, &check))?;
    let is_displaceable = this.displace.is_empty() || this.kind.is_displaceable();
    check.that("displace", is_displaceable, "`displace` needs one solid: give it to a group around the shapes")?;
    layers("displace", &this.displace, &check)?;
    kind(&this.kind, &check)?;
    this.kind.folds().try_for_each(|fold| starts_fold(&fold[0]))?;
    this.kind.children().iter().try_for_each(|child| shape(child, depth + 1, multitude, scene, tally))
}

fn kind(kind: &Kind, check: &Checker<'_>) -> Result<()> {
    match kind {
        &Kind::Primitive { primitive, mut size } => {
            let values = |(key, values): (Key, &mut [f32])| check.numbers(key.name, key.rule, values.iter().copied());
            primitive.values(&mut size).try_for_each(values)?;
            (primitive.misfit)(size).map_or(Ok(()), |(key, cause)| check.that(key, false, &cause))
        }
        Kind::Plane => Ok(()),
        Kind::Mandelbulb(Mandelbulb { power, iterations, bailout }) => {
            check.swing("power", *power)?;
            check.within("power", [2.0, 16.0], power.ends())?;
            check.within("iterations", [1.0, 12.0], [*iterations as f32])?;
            check.within("bailout", [2.0, LARGEST], [*bailout])
        }
        Kind::Metaballs { spheres, .. } => {
            check.that("spheres", !spheres.is_empty(), "`spheres` is empty")?;
            spheres.iter().zip(1..).try_for_each(|(&one, number): (_, usize)| {
                sphere(one).or_else(|cause| check.that("spheres", false, &format!("sphere {number}: {cause}")))
            })
        }
        Kind::Terrain { height, noise } => {
            check.numbers("height", Rule::Any, [*height])?;
            layers("noise", noise, check)
        }
        Kind::Dunes { dunes: Dunes { spacing, height, wind, sinuosity, .. }, noise } => {
            check.numbers("spacing", Rule::Positive, [*spacing])?;
            check.numbers("height", Rule::Positive, [*height])?;
            let cause = "`height` must be at most a fifth of the `spacing`, to leave room for the windward slope";
            check.that("height", *height <= 0.200_001 * spacing, cause)?;
            check.numbers("wind", Rule::Any, [*wind])?;
            check.within("sinuosity", [0.0, 1.0], [*sinuosity])?;
            layers("noise", noise, check)
        }
        Kind::Heightmap { image: map, height } => {
            check.numbers("height", Rule::Any, [*height]).and(image("file", map, check))
        }
        Kind::Trail(form) => trail(form, check),
        Kind::Imprint { mask, depth } => check.numbers("depth", Rule::Any, [*depth]).and(image("file", mask, check)),
        Kind::Group { shapes } | Kind::Variants { shapes } => {
            check.that("shape", !shapes.is_empty(), "`shape` is empty")
        }
        Kind::Morph { amount, .. } => check.swing("amount", *amount),
        Kind::Code(code) => check.numbers("lipschitz", Rule::Positive, code.lipschitz),
        Kind::Tube { path: points } => {
            path(points, 1, check)?;
            check.numbers("radius", Rule::NotNegative, points.iter().map(|point| point[3]))
        }
        Kind::Road(form) => road(form, check),
        Kind::SandDrift(SandDrift { height, wind, tail, .. }) => {
            check.numbers("height", Rule::Positive, [*height])?;
            check.numbers("wind", Rule::Any, [*wind])?;
            check.within("tail", [2.0, 20.0], [*tail])
        }
        Kind::Mesh(_) => Ok(()),
    }
}

fn path<const N: usize>(points: &[[f32; N]], least: usize, check: &Checker<'_>) -> Result<()> {
    let cause = format!("`path` must list {least} to {MAX_PATH_POINTS} points, not {}", points.len());
    check.that("path", (least..=MAX_PATH_POINTS).contains(&points.len()), &cause)?;
    check.numbers("path", Rule::Any, points.iter().flatten().copied())
}

fn road(road: &Road, check: &Checker<'_>) -> Result<()> {
    let points = &road.path.points;
    path(points, 2, check)?;
    let moves = points.iter().any(|&[x, _, z]| [x, z] != [points[0][0], points[0][2]]);
    check.that("path", moves, "the points of `path` all stand in one place")?;
    check.numbers("width", Rule::Positive, [road.width])?;
    check.numbers("shoulder", Rule::NotNegative, [road.shoulder])?;
    check.within("bank", [10.0, 85.0], [road.bank])?;
    check.numbers("grade", Rule::NotNegative, [road.grade])?;
    let cause = "`grade` is the rise in a metre, such as 0.12 for 12%, and must be gentler than the `bank`";
    check.that("grade", f64::from(road.grade) < road.bank_slope(), cause)?;
    check.numbers("depth", Rule::Positive, road.depth)
}

fn trail(trail: &Trail, check: &Checker<'_>) -> Result<()> {
    let [depth, rim] = trail.depth_and_rim();
    path(&trail.path.points, 1, check)?;
    check.numbers("radius", Rule::Positive, [trail.radius])?;
    check.numbers("depth", Rule::Positive, [depth])?;
    check.that("depth", depth <= 0.75 * trail.radius, "`depth` must be at most three quarters of the radius")?;
    check.within("rim", [0.0, trail.radius], [rim])
}

fn image(key: &str, image: &Image, check: &Checker<'_>) -> Result<()> {
    check.numbers("size", Rule::Positive, image.size)?;
    let (count, columns) = (image.grid.count, image.grid.columns);
    check.that(
        key,
        count > 0 && count.is_multiple_of(columns),
        &format!("{count} values fill no rows of {columns}"),
    )?;
    let is_sound = |value: f32| (-LARGEST..=LARGEST).contains(&value);
    let has_stray = !image.extremes.range.into_iter().all(is_sound);
    let stray = has_stray.then(|| (0..count).find(|&at| !is_sound(image.grid.value(at)))).flatten();
    stray.map_or(Ok(()), |at| {
        let cause =
            format!("the pixel at {}, {} is {}, not within ±1e9", at % columns, at / columns, image.grid.value(at));
        check.that(key, false, &cause)
    })
}

fn layers(key: &str, list: &[Noise], check: &Checker<'_>) -> Result<()> {
    check.that(key, list.len() <= MAX_LAYERS, &format!("`{key}` holds at most {MAX_LAYERS} layers"))?;
    list.iter().try_for_each(|one| layer(one, &check.within_table(&one.origin)))
}

fn layer(noise: &Noise, check: &Checker<'_>) -> Result<()> {
    check.numbers("wavelength", Rule::Positive, noise.wavelength.iter().copied())?;
    check.numbers("warp", Rule::NotNegative, [noise.warp])?;
    check.numbers("warp_wavelength", Rule::Positive, noise.warp_wavelength)?;
    check.numbers("amplitude", Rule::Any, [noise.amplitude])?;
    check.numbers("gain", Rule::Any, [noise.gain])?;
    check.numbers("lacunarity", Rule::Positive, [noise.lacunarity])?;
    let counted = (1..=MAX_OCTAVES).contains(&noise.octaves);
    check.that("octaves", counted, &format!("`octaves` must be 1 to {MAX_OCTAVES}, not {}", noise.octaves))?;
    let tame =
        noise.terms().all(|term| term.frequency.into_iter().fold(term.amplitude.abs(), f64::max) <= LARGEST.into());
    check.that("octaves", tame, "`gain` or `lacunarity` grows past 1e9 over these octaves")
}
