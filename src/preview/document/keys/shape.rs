//! The keys of each type of shape.

use super::Form::{
    Apart, Choice, Corners, Either, File, Flag, List, Material, Number, Numbers, PerAxis, Table, Text, Toml, Whole,
};
use super::Limit::{Any, Degrees, NotNegative, Positive, Share};
use super::{Form, IMAGE_FILES, Key, RANGE, XYZ, XZ, default, optional, required};
use crate::scene::{PRIMITIVES, Rule};

pub(in crate::preview) const MESH_FILES: &[&str] = &["obj", "stl", "glb", "gltf"];
const LIST_FILE: Form = File(&["csv", "tsv", "txt"]);
pub(in crate::preview) const HEIGHT_FILES: &[&str] = &["png", "jpg", "tif", "tiff", "exr", "raw", "r16", "r32", "hgt"];
pub(in crate::preview) const CODE_FILES: &[&str] = &["wgsl", "glsl", "frag"];

const SEED: Key = default("seed", Whole(0, u32::MAX), "0");
const WIND: Key = default("wind", Number(Degrees), "0");
const PATH: Key = required("path", Apart, "[]");
const SHAPES: Key = required("shape", Apart, "[]");

const POSITION: Key = default("position", Numbers(XYZ, Any), "[0, 0, 0]");
const ROTATION: Key = default("rotation", Numbers(XYZ, Degrees), "[0, 0, 0]");
const SCALE: Key = default("scale", PerAxis(XYZ, Any), "1");

const fn layer(axes: &'static [&'static str]) -> [Key; 9] {
    [
        default("kind", Choice(&["smooth", "ridged"]), "'smooth'"),
        required("wavelength", PerAxis(axes, Positive), "1"),
        required("amplitude", Number(Any), "1"),
        default("octaves", Whole(1, 32), "1"),
        default("gain", Number(Any), "0.5"),
        default("lacunarity", Number(Positive), "2"),
        SEED,
        default("warp", Number(NotNegative), "0"),
        optional("warp_wavelength", Number(Positive), "10"),
    ]
}

const NOISE: Key =
    default("noise", List(&required("layer", Table(&layer(XZ)), "{ wavelength = 16, amplitude = 0.5 }")), "[]");
const DISPLACE: Key = default(
    "displace",
    List(&required("displacement", Table(&layer(XYZ)), "{ wavelength = 3, amplitude = 0.25 }")),
    "[]",
);

const SWING: &[Key] = &[
    required("from", Number(Any), "0"),
    required("to", Number(Any), "1"),
    required("period", Number(Positive), "4"),
    default("phase", Number(Share), "0"),
];
const POWER: Form = Either(&[
    required("number", Number(Positive), "7"),
    required("swing", Table(SWING), "{ from = 4, to = 8, period = 10 }"),
]);
const AMOUNT: Form = Either(&[
    required("number", Number(Any), "0.5"),
    required("swing", Table(SWING), "{ from = 0, to = 1, period = 4 }"),
]);

const SCATTER: &[Key] = &[
    optional("count", Whole(0, 1_000_000), "20"),
    optional("density", Number(Positive), "0.01"),
    optional("region", Corners(XZ, Any), "[[-10, -10], [10, 10]]"),
    default("spacing", Number(NotNegative), "0"),
    default("scale", PerAxis(RANGE, Positive), "1"),
    default(
        "turn",
        Either(&[
            required("about Y", PerAxis(RANGE, Degrees), "[0, 360]"),
            required("each axis", Corners(XYZ, Degrees), "[[-10, 0, -10], [10, 360, 10]]"),
        ]),
        "[0, 360]",
    ),
    SEED,
    optional("slope", Numbers(RANGE, Degrees), "[0, 30]"),
    optional("height", Numbers(RANGE, Any), "[-10, 10]"),
    default("avoid", List(&required("avoided", Material, "\"rock\"")), "[]"),
    optional("mask", File(IMAGE_FILES), "''"),
];
const REPEAT: &[Key] = &[
    required("count", Whole(1, 1_000_000), "4"),
    default("step", Numbers(XYZ, Any), "[0, 0, 0]"),
    default("turn", Number(Degrees), "0"),
];
const LANDING: &[Key] = &[default("sink", Number(Any), "0"), default("tilt", Number(Share), "0")];
const LISTED: Form = List(&required("copy", Table(&[POSITION, ROTATION, SCALE]), "{ position = [4, 0, 0] }"));
const COPIES: [Key; 5] = [
    optional(
        "copies",
        Either(&[required("listed", LISTED, "[{ position = [0, 0, 0] }]"), required("file", LIST_FILE, "''")]),
        "[{ position = [0, 0, 0] }]",
    ),
    optional("scatter", Table(SCATTER), "{ count = 20 }"),
    optional("repeat", Table(REPEAT), "{ count = 4, step = [4, 0, 0] }"),
    optional("mirror", Choice(&["x", "y", "z", "xy", "xz", "yz", "xyz"]), "\"x\""),
    optional(
        "drop",
        Either(&[required("plain", Flag, "true"), required("tuned", Table(LANDING), "{ sink = 0.2 }")]),
        "true",
    ),
];

/// Those that apply to it, but for `type`, `name` and `hidden`, which the outliner has.
pub(in crate::preview) fn of_shape(kind: &str) -> Vec<Key> {
    let material = optional("material", Material, "\"rock\"");
    let op = default("op", Choice(&["add", "subtract", "intersect", "paint"]), "'add'");
    let blend =
        default("blend", Number(NotNegative), if matches!(kind, "metaballs" | "sand_drift") { "0.25" } else { "0" });
    let shared = match kind {
        "sand_drift" => vec![material, blend],
        "road" => vec![material, blend, POSITION],
        "trail" | "imprint" => [&[POSITION, ROTATION, SCALE][..], &COPIES].concat(),
        "metaballs" => [&[material, op, blend, POSITION, ROTATION, SCALE][..], &COPIES].concat(),
        _ => [&[material, op, blend, POSITION, ROTATION, SCALE, DISPLACE][..], &COPIES].concat(),
    };
    [own(kind), shared].concat()
}

fn own(kind: &str) -> Vec<Key> {
    let length = |name| required(name, Number(Positive), "1");
    match kind {
        "mandelbulb" => vec![
            default("power", POWER, "7"),
            default("iterations", Whole(1, 12), "3"),
            default("bailout", Number(Positive), "256"),
        ],
        "metaballs" => {
            vec![
                optional("spheres", Apart, "[]"),
                optional("file", LIST_FILE, "''"),
                optional("radius", Number(Positive), "1"),
            ]
        }
        "terrain" => vec![default("height", Number(Any), "0"), NOISE],
        "dunes" => {
            vec![length("spacing"), length("height"), WIND, default("sinuosity", Number(Share), "0.5"), SEED, NOISE]
        }
        "heightmap" => vec![
            required("file", File(HEIGHT_FILES), "''"),
            optional("size", PerAxis(XZ, Positive), "64"),
            optional("height", Number(Any), "10"),
            optional("channel", Choice(&["r", "g", "b", "a", "terrarium", "terrain-rgb"]), "\"r\""),
            optional("layer", Text, "\"Y\""),
            optional("no_data", Number(Any), "-9999"),
            optional("columns", Whole(1, u32::MAX), "1024"),
            optional("sample", Choice(&["u8", "u16", "i16", "f32"]), "\"u16\""),
            optional("byte_order", Choice(&["little", "big"]), "\"little\""),
        ],
        "trail" => {
            vec![
                PATH,
                length("radius"),
                optional("depth", Number(Positive), "0.1"),
                optional("rim", Number(NotNegative), "0"),
            ]
        }
        "imprint" => vec![
            required("file", File(IMAGE_FILES), "''"),
            required("size", PerAxis(XZ, Positive), "1"),
            required("depth", Number(Any), "1"),
        ],
        "group" | "variants" => vec![SHAPES],
        "morph" => vec![SHAPES, required("amount", AMOUNT, "0.5")],
        "code" => vec![
            required("file", File(CODE_FILES), "''"),
            optional("function", Text, "\"sdf\""),
            optional("uniforms", Toml, "{}"),
            optional("lipschitz", Number(Positive), "1"),
        ],
        "mesh" => vec![required("file", File(MESH_FILES), "''")],
        "tube" => vec![PATH, optional("radius", Number(Positive), "1")],
        "road" => vec![
            PATH,
            length("width"),
            default("shoulder", Number(NotNegative), "0.5"),
            default("grade", Number(Share), "0.12"),
            default("bank", Number(Degrees), "34"),
            optional("depth", Number(Positive), "8"),
            default("fill", Material, "'sand'"),
        ],
        "sand_drift" => vec![length("height"), WIND, default("tail", Number(Positive), "6")],
        _ => {
            let keys = PRIMITIVES.iter().filter(|it| it.name == kind).flat_map(|primitive| primitive.keys);
            Vec::from_iter(keys.map(|key| {
                let limit = if matches!(key.rule, Rule::Positive) { Positive } else { NotNegative };
                let form = if key.count == 1 { Number(limit) } else { PerAxis(XYZ, limit) };
                if key.is_optional { default(key.name, form, "0") } else { required(key.name, form, "1") }
            }))
        }
    }
}
