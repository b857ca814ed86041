//! The scene file's keys, and what each becomes.

mod budget;
mod copies;
mod export;
mod files;
mod folder;
mod look;
mod paths;

use std::path::Path;
use std::sync::LazyLock;

use toml::de::DeTable;

pub(crate) use self::folder::Folder;
#[cfg(feature = "watch")]
pub(crate) use self::folder::{Stamp, stamp};
use super::primitive::{PRIMITIVES, Primitive};
use super::table::{Lines, Table, Value};
use super::{Dunes, Edges, Mandelbulb, Noise, Op, SandDrift, Scene, Settings, Shape, Swing, Tile, material};
use crate::error::{Error, Place, Result};

const SHARED_KEYS: [&str; 10] =
    ["type", "name", "hidden", "material", "op", "blend", "position", "rotation", "scale", "displace"];
const COUNT: std::ops::Range<i64> = 0..1 << 32;

type ReadShape = fn(&Table<'_>, &Folder) -> Result<Shape>;

#[derive(Clone, Copy)]
enum Type {
    Primitive(&'static Primitive),
    Other(&'static [&'static str], ReadShape),
}

/// Each `type` but the primitives, with its own keys and its reader.
const OTHER_TYPES: [(&str, (&[&str], ReadShape)); 16] = [
    ("plane", (&[], |_, _| Ok(Shape::plane()))),
    ("mandelbulb", (&["power", "iterations", "bailout"], mandelbulb)),
    ("metaballs", (&["spheres", "file", "radius"], files::metaballs)),
    ("terrain", (&["height", "noise"], terrain)),
    ("dunes", (&["spacing", "height", "wind", "sinuosity", "seed", "noise"], dunes)),
    ("heightmap", (&files::HEIGHTMAP_KEYS, files::heightmap)),
    ("trail", (&["path", "radius", "depth", "rim"], paths::trail)),
    ("imprint", (&["file", "size", "depth"], files::imprint)),
    ("group", (&["shape"], |t, folder| Ok(Shape::group(shapes(t.required("shape")?, folder)?)))),
    ("variants", (&["shape"], |t, folder| Ok(Shape::variants(shapes(t.required("shape")?, folder)?)))),
    ("morph", (&["shape", "amount"], morph)),
    ("code", (&["file", "function", "uniforms", "lipschitz"], files::code)),
    ("mesh", (&["file"], files::mesh)),
    ("tube", (&["path", "radius"], paths::tube)),
    ("road", (&["path", "width", "shoulder", "grade", "bank", "depth", "fill"], paths::road)),
    ("sand_drift", (&["height", "wind", "tail"], sand_drift)),
];

static TYPES: LazyLock<Vec<(&str, Type)>> = LazyLock::new(|| {
    let others = OTHER_TYPES.map(|(name, (keys, read))| (name, Type::Other(keys, read)));
    PRIMITIVES.map(|primitive| (primitive.name, Type::Primitive(primitive))).into_iter().chain(others).collect()
});

impl Type {
    fn keys(self) -> Vec<&'static str> {
        let own = match self {
            Self::Primitive(primitive) => primitive.keys.iter().map(|key| key.name).collect(),
            Self::Other(keys, _) => keys.to_vec(),
        };
        [&own[..], &SHARED_KEYS, &copies::KEYS].concat()
    }

    fn read(self, table: &Table<'_>, folder: &Folder) -> Result<Shape> {
        match self {
            Self::Primitive(kind) => primitive(kind, table),
            Self::Other(_, read) => read(table, folder),
        }
    }
}

/// As it is written: with its hidden shapes, and with its values unchecked.
pub(crate) fn scene(text: &str, file: Option<&Path>, folder: &Folder) -> Result<Scene> {
    document(text, file, |root| tables(root, file, folder))
}

pub(super) fn document<T>(text: &str, file: Option<&Path>, read: impl FnOnce(&Table<'_>) -> Result<T>) -> Result<T> {
    let lines = Lines::new(text, file);
    let document = DeTable::parse(text).map_err(|error| syntax_error(&error, text, file, &lines))?;
    read(&Table::root(document.get_ref(), &lines))
}

fn tables(root: &Table<'_>, file: Option<&Path>, folder: &Folder) -> Result<Scene> {
    root.allow(&["bake", "shape", "material", "sky", "storm", "export"], "a scene")?;

    let mut settings = root.optional("bake", |bake| settings(&bake.table()?))?.unwrap_or_default();
    settings.origin.file = file.map(Into::into);
    budget::check(root, folder)?;
    let shapes = root.optional("shape", |list| shapes(list, folder))?.unwrap_or_default();
    let sky = root.optional("sky", |sky| look::sky(&sky.table()?))?.unwrap_or_default();
    let storm = root.optional("storm", |storm| look::storm(&storm.table()?))?.unwrap_or_default();
    let export = root.optional("export", |table| export::export(&table.table()?))?.unwrap_or_default();
    let mut scene = Scene { settings, shapes, export, sky, storm, ..Scene::new() };
    root.optional("material", |all| look::materials(all, folder, &mut scene))?;
    Ok(scene)
}

fn syntax_error(error: &toml::de::Error, text: &str, file: Option<&Path>, lines: &Lines) -> Error {
    let line = error.span().map(|span| lines.line(span));
    let written = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default().trim();
    let shown: String = written.chars().take(80).collect();
    let decimal_comma = |w: &[u8]| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit();
    let hint = if shown.as_bytes().windows(3).any(decimal_comma) && !shown.contains('[') {
        " (decimals take a point, not a comma)"
    } else if error.message().contains("escape") {
        " (write paths with / or in 'single quotes')"
    } else if shown.contains(['“', '”', '„', '‘', '’']) {
        " (use straight quotes)"
    } else {
        ""
    };
    Place::new(file, line).invalid(format!("{}, in `{shown}`{hint}", error.message().trim()))
}

fn settings(table: &Table<'_>) -> Result<Settings> {
    table.allow(
        &[
            "voxel",
            "tolerance",
            "triangles",
            "lods",
            "tile",
            "bounds",
            "edges",
            "time",
            "occlusion",
            "normal_tolerance",
            "weight_tolerance",
        ],
        "[bake]",
    )?;
    let tile = |size: Value<'_>| match size.is_list() {
        true => size.numbers().map(Tile::Boxes),
        false => size.number().map(Tile::Columns),
    };
    let bounds = |corners: Value<'_>| corners.pair("two corners, [[x, y, z], [x, y, z]]");
    let edges = |edges: Value<'_>| edges.choice(&[("open", Edges::Open), ("capped", Edges::Capped)]);
    Ok(Settings {
        voxel: table.optional("voxel", Value::number)?,
        tolerances: table.optional("tolerance", |list| list.each(Value::number))?,
        triangles: table.optional("triangles", |most| most.whole(COUNT))?.map(|most| most as usize),
        lods: table.optional("lods", |lods| lods.whole(COUNT))?.map(|lods| lods as u32),
        tile: table.optional("tile", tile)?,
        bounds: table.optional("bounds", bounds)?,
        edges: table.optional("edges", edges)?.unwrap_or_default(),
        time: number_or_zero(table, "time")?,
        occlusion: table.optional("occlusion", Value::number)?,
        normal_tolerance: table.optional("normal_tolerance", Value::number)?,
        weight_tolerance: table.optional("weight_tolerance", Value::number)?,
        origin: table.origin(),
    })
}

/// Recursion ends because the TOML parser limits its own depth.
pub(super) fn shapes(list: Value<'_>, folder: &Folder) -> Result<Vec<Shape>> {
    list.each(|item| shape(&item.table()?, folder))
}

fn shape(table: &Table<'_>, folder: &Folder) -> Result<Shape> {
    if table.get("type").is_none() {
        // A misspelt `type` should be reported as such.
        table.allow(&Vec::from_iter(TYPES.iter().flat_map(|(_, any)| any.keys())), "a shape")?;
    }
    let name = table.required("type")?;
    let kind = name.choice(&TYPES)?;
    table.allow(&kind.keys(), &format!("a {} shape", name.text()?))?;

    let plain = copies::copied(kind.read(table, folder)?, table, folder)?;
    let ops = [("add", Op::Add), ("subtract", Op::Subtract), ("intersect", Op::Intersect), ("paint", Op::Paint)];
    Ok(Shape {
        name: table.optional("name", Value::text)?.map(str::to_owned),
        is_hidden: table.optional("hidden", Value::flag)?.unwrap_or(false),
        material: table.optional("material", Value::text)?.map(material::key),
        op: table.optional("op", |op| op.choice(&ops))?.unwrap_or(plain.op),
        blend: table.optional("blend", Value::number)?.unwrap_or(plain.blend),
        position: table.optional("position", Value::numbers)?.unwrap_or(plain.position),
        rotation: table.optional("rotation", Value::numbers)?.unwrap_or(plain.rotation),
        scale: table.optional("scale", Value::per_axis)?.unwrap_or(plain.scale),
        displace: layers::<3>(table, "displace")?,
        origin: table.origin(),
        ..plain
    })
}

fn number(table: &Table<'_>, key: &'static str) -> Result<f32> {
    table.required(key)?.number()
}

fn number_or_zero(table: &Table<'_>, key: &'static str) -> Result<f32> {
    Ok(table.optional(key, Value::number)?.unwrap_or(0.0))
}

/// The hash works modulo 2³², so any seed wraps.
fn seed(table: &Table<'_>) -> Result<u32> {
    Ok(table.optional("seed", |n| n.whole(-(1 << 53)..1 << 53))?.unwrap_or(0) as u32)
}

fn swing(value: Value<'_>) -> Result<Swing> {
    if value.is_list() {
        return Err(value.must_be("a number, or a swing such as { from = 0, to = 1, period = 4 }"));
    }
    if !value.is_table() {
        return value.number().map(Swing::from);
    }
    let table = &value.table()?;
    table.allow(&["from", "to", "period", "phase"], "a swing")?;
    let swing = Swing::new(number(table, "from")?, number(table, "to")?, number(table, "period")?);
    Ok(swing.phase(number_or_zero(table, "phase")?))
}

fn primitive(primitive: &'static Primitive, table: &Table<'_>) -> Result<Shape> {
    let mut size = [0.0; 4];
    for (key, numbers) in primitive.values(&mut size) {
        match numbers {
            [only] if key.is_optional => *only = number_or_zero(table, key.name)?,
            [only] => *only = number(table, key.name)?,
            three => three.copy_from_slice(&table.required(key.name)?.per_axis::<3>()?),
        }
    }
    Ok(primitive.shape(size))
}

fn mandelbulb(table: &Table<'_>, _: &Folder) -> Result<Shape> {
    let plain = Mandelbulb::default();
    Ok(Shape::mandelbulb(Mandelbulb {
        power: table.optional("power", swing)?.unwrap_or(plain.power),
        iterations: table.optional("iterations", |n| n.whole(COUNT))?.map_or(plain.iterations, |n| n as u32),
        bailout: table.optional("bailout", Value::number)?.unwrap_or(plain.bailout),
    }))
}

fn terrain(table: &Table<'_>, _: &Folder) -> Result<Shape> {
    Ok(Shape::terrain(number_or_zero(table, "height")?, layers::<2>(table, "noise")?))
}

fn dunes(table: &Table<'_>, _: &Folder) -> Result<Shape> {
    let plain = Dunes::new(number(table, "spacing")?, number(table, "height")?);
    let sinuosity = table.optional("sinuosity", Value::number)?.unwrap_or(plain.sinuosity);
    let dunes = plain.wind(number_or_zero(table, "wind")?).sinuosity(sinuosity).seed(seed(table)?);
    Ok(Shape::dunes(dunes, layers::<2>(table, "noise")?))
}

fn sand_drift(table: &Table<'_>, _: &Folder) -> Result<Shape> {
    let plain = SandDrift::new(number(table, "height")?).wind(number_or_zero(table, "wind")?);
    Ok(Shape::sand_drift(table.optional("tail", Value::number)?.into_iter().fold(plain, SandDrift::tail)))
}

fn layers<const AXES: usize>(table: &Table<'_>, key: &'static str) -> Result<Vec<Noise>> {
    Ok(table.optional(key, |list| list.each(|layer| noise::<AXES>(&layer.table()?)))?.unwrap_or_default())
}

fn noise<const AXES: usize>(table: &Table<'_>) -> Result<Noise> {
    let keys = ["wavelength", "amplitude", "octaves", "gain", "lacunarity", "seed", "kind", "warp", "warp_wavelength"];
    table.allow(&keys, "a noise layer")?;
    let wavelength = table.required("wavelength")?.per_axis::<AXES>()?.into();
    let plain = Noise { wavelength, ..Noise::new(1.0, number(table, "amplitude")?) };
    Ok(Noise {
        octaves: table.optional("octaves", |n| n.whole(COUNT))?.map_or(plain.octaves, |n| n as u32),
        gain: table.optional("gain", Value::number)?.unwrap_or(plain.gain),
        lacunarity: table.optional("lacunarity", Value::number)?.unwrap_or(plain.lacunarity),
        seed: seed(table)?,
        warp: number_or_zero(table, "warp")?,
        warp_wavelength: table.optional("warp_wavelength", Value::number)?,
        ridged: table.optional("kind", |kind| kind.choice(&[("smooth", false), ("ridged", true)]))?.unwrap_or(false),
        origin: table.origin(),
        ..plain
    })
}

fn morph(table: &Table<'_>, folder: &Folder) -> Result<Shape> {
    let list = table.required("shape")?;
    let [from, to] = shapes(list, folder)?.try_into().map_err(|_| list.must_be("exactly two shapes in a morph"))?;
    Ok(Shape::morph(from, to, swing(table.required("amount")?)?))
}
