//! The keys of materials, and of the tables that a scene has once.

use super::Form::{
    Choice, Colour, Corners, Either, File, Flag, List, Material, Number, Numbers, Table, Text, Toml, Whole,
};
use super::Limit::{Any, Degrees, NotNegative, Positive, Share};
use super::{Form, IMAGE_FILES, Key, RANGE, XYZ, default, optional, required};

/// With what the inspector calls each.
pub(in crate::preview) const TABLES: [(&str, &str, &[Key]); 4] = [
    ("bake", "Bake settings", BAKE),
    ("export", "Export settings", EXPORT),
    ("sky", "Sky", SKY),
    ("storm", "Sandstorm", STORM),
];

const MAP: Form = File(IMAGE_FILES);
const ZONE: &[Key] = &[
    required("material", Material, "\"rock\""),
    default("slope", Numbers(RANGE, Degrees), "[0, 90]"),
    optional("height", Numbers(RANGE, Any), "[10, 1000]"),
    default("fade", Numbers(&["degrees", "metres"], NotNegative), "[5, 1]"),
];

pub(in crate::preview) const MATERIAL: &[Key] = &[
    optional("pattern", Choice(&["plain", "sand", "rock"]), "\"rock\""),
    optional("tint", Colour, "\"#b0a090\""),
    optional("smoothness", Number(Share), "0.2"),
    default("metallic", Number(Share), "0"),
    optional("glitter", Number(NotNegative), "0.5"),
    optional("rim", Number(NotNegative), "0.5"),
    default("wind", Number(Degrees), "0"),
    default("tiling", Number(Positive), "1"),
    default("normal_scale", Number(NotNegative), "1"),
    optional("cover", Material, "\"sand\""),
    default("cover_slope", Numbers(RANGE, Share), "[0.5, 0.9]"),
    default("zones", List(&required("zone", Table(ZONE), "{ material = \"rock\", slope = [40, 90] }")), "[]"),
    optional("friction", Number(NotNegative), "0.8"),
    optional("albedo", MAP, "''"),
    optional("normal", MAP, "''"),
    optional("occlusion", MAP, "''"),
    optional("height", MAP, "''"),
    default("parallax", Number(NotNegative), "0.02"),
    default("sharpness", Number(Positive), "4"),
    default("model", Choice(&["pbr", "phong"]), "'pbr'"),
    optional("ambient", Number(Share), "0.2"),
    optional("exponent", Number(Positive), "16"),
];

const TILE: Form =
    Either(&[required("columns", Number(Positive), "32"), required("boxes", Numbers(XYZ, Positive), "[32, 32, 32]")]);

const BAKE: &[Key] = &[
    optional("voxel", Number(Positive), "0.25"),
    optional("tolerance", List(&required("level", Number(Positive), "1")), "0.04"),
    optional("triangles", Whole(1, u32::MAX), "50000"),
    optional("lods", Whole(1, 16), "3"),
    optional("tile", TILE, "32"),
    optional("bounds", Corners(XYZ, Any), "[[-32, -16, -32], [32, 24, 32]]"),
    default("edges", Choice(&["open", "capped"]), "'open'"),
    default("time", Number(Any), "0"),
    optional("occlusion", Number(NotNegative), "4"),
    optional("normal_tolerance", Number(Positive), "8"),
    optional("weight_tolerance", Number(Share), "0.15"),
];

const COLLIDER: Form = Either(&[
    required("level 0", Flag, "true"),
    required("tolerance", Number(Positive), "0.1"),
    required("hull", Choice(&["convex"]), "\"convex\""),
]);

const EXPORT: &[Key] = &[
    optional("engine", Choice(&["plain", "godot", "unity", "unreal", "bevy", "blender", "web"]), "\"plain\""),
    optional("name", Text, "\"level\""),
    optional("collider", COLLIDER, "true"),
    optional("textures", Flag, "true"),
    optional("texture_size", Whole(1, 8192), "1024"),
    optional("texel_density", Number(Positive), "16"),
    optional("fov", Number(Degrees), "60"),
    optional("screen_height", Whole(1, 16384), "1080"),
    optional("pixel_error", Number(Positive), "2"),
];

const SKY: &[Key] = &[
    default("hour", Number(NotNegative), "16"),
    default("north", Number(Degrees), "0"),
    default("shadows", Flag, "true"),
    optional("zenith", Colour, "\"#4878c0\""),
    optional("horizon", Colour, "\"#c8d8e8\""),
    optional("glow", Colour, "\"#fff0d0\""),
    optional("light", Colour, "\"#fff4e0\""),
    optional("clouds", Number(Share), "0.3"),
    optional("fog", Number(NotNegative), "0.2"),
    optional("fog_colour", Colour, "\"#d8d0c0\""),
];

const STORM: &[Key] = &[
    optional("enabled", Flag, "true"),
    optional("start", Number(Any), "0"),
    optional("end", Number(Any), "20"),
    default("fade_in", Number(NotNegative), "5"),
    default("fade_out", Number(NotNegative), "1"),
    default("opacity", Number(Share), "0.95"),
    default("grid", Numbers(&["across", "down"], Positive), "[160, 90]"),
    default("size", Number(Positive), "1"),
    default("slowness", Number(Positive), "15"),
    default("thresholds", Numbers(RANGE, Share), "[0.97, 0.99]"),
    default("colours", Toml, "[[0.95, 0.75, 0.45], [0.9, 0.65, 0.4], [0.5, 0.25, 0.18]]"),
    default("fog", Number(NotNegative), "4"),
];
