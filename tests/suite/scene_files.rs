//! Scene files against the builder, and against the formulas.

use dunebake::{Noise, Op, Scene, Shape};
use fastrand::Rng;
use glam::Vec3;

use crate::support::{Folder, cpu, random_point};

const EVERY_KEY: &str = r#"
[bake]
voxel = 0.25
tolerance = [0.05, 0.1]
lods = 2
tile = [2, 3, 2]
bounds = [[-3, -3, -3], [3, 3, 3]]
edges = "open"

[[shape]]
type = "terrain"
height = -1
noise = [{ wavelength = [3, 5], amplitude = 0.5, octaves = 2, gain = 0.4, lacunarity = 2.5, seed = 9, kind = "ridged" }]

[[shape]]
type = "group"
name = "ruin"
blend = 0.5
position = [0.5, 0, 0]
rotation = [10, 20, 30]
scale = [1, -1.5, 1]
shape = [
  { type = "box", size = [2, 1, 2], round = 0.1 },
  { type = "torus", radius = 1, tube = 0.3, op = "subtract" },
  { type = "plane", op = "intersect" },
]

[[shape]]
type = "morph"
amount = 0.3
shape = [{ type = "sphere", radius = 1 }, { type = "box_frame", size = [2, 2, 2], thickness = 0.4 }]

[[shape]]
type = "metaballs"
spheres = [[2, 0, 2, 0.5], [2, 0.6, 2, 0.4]]
"#;

fn values(scene: &Scene) -> Vec<f32> {
    let rng = &mut Rng::with_seed(2);
    let points: Vec<[f32; 3]> = (0..200).map(|_| random_point(rng, 3.0).into()).collect();
    cpu().field(scene).unwrap().distances(&points).unwrap()
}

#[test]
fn the_builder_says_what_a_file_says() {
    let layer = Noise::stretched([3.0, 5.0], 0.5).octaves(2).gain(0.4).lacunarity(2.5).seed(9).ridged();
    let ruin = Shape::group([
        Shape::rounded_cuboid([2.0, 1.0, 2.0], 0.1),
        Shape::torus(1.0, 0.3).op(Op::Subtract),
        Shape::plane().op(Op::Intersect),
    ]);
    let built = Scene::new()
        .voxel(0.25)
        .tolerances([0.05, 0.1])
        .tile_boxes([2.0, 3.0, 2.0])
        .bounds([-3.0; 3], [3.0; 3])
        .shape(Shape::terrain(-1.0, [layer]))
        .shape(ruin.blend(0.5).position([0.5, 0.0, 0.0]).rotation([10.0, 20.0, 30.0]).scale([1.0, -1.5, 1.0]))
        .shape(Shape::morph(Shape::sphere(1.0), Shape::box_frame([2.0; 3], 0.4), 0.3))
        .shape(Shape::metaballs([[2.0, 0.0, 2.0, 0.5], [2.0, 0.6, 2.0, 0.4]]));
    let [read, built] = [Scene::from_toml(EVERY_KEY).unwrap(), built].map(|scene| cpu().bake(&scene).unwrap());
    assert!(read.tiles() == built.tiles());
}

#[test]
fn letter_case_line_ends_and_encodings_change_nothing() {
    let folder = Folder::new();
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(EVERY_KEY.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [EVERY_KEY.to_uppercase(), EVERY_KEY.replace('\n', "\r\n"), format!("\u{feff}{EVERY_KEY}")];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let scene = Scene::load(folder.write("scene.toml", bytes)).unwrap();
        assert_eq!(values(&scene), values(&Scene::from_toml(EVERY_KEY).unwrap()));
    }
}

#[test]
fn a_damaged_file_never_panics() {
    let pieces = ["-", "0", "1e30", "1e-30", "nan", "[", "]", "{", "\"", "\n", ",", "é", "99999999999", ""];
    let (rng, baker) = (&mut Rng::with_seed(3), cpu().threads(1));
    let loads = |_: &u32| {
        let (mut text, start) = (EVERY_KEY.to_owned(), rng.usize(..EVERY_KEY.len() - 2));
        text.replace_range(start..start + rng.usize(..3), pieces[rng.usize(..pieces.len())]);
        Scene::from_toml(&text).and_then(|scene| baker.field(&scene)).is_ok()
    };
    let loaded = (0..1500).filter(loads).count();
    assert!((50..1450).contains(&loaded), "{loaded} loaded");
}

#[test]
fn the_fold_follows_its_formulas() {
    let smin = |a: f32, b: f32| a.min(b) - (0.8 - (a - b).abs()).max(0.0).powi(2) / 3.2;
    let point = Vec3::new(0.3, 0.4, 1.0);
    // A quarter turn about Y takes the box's long X side to Z.
    let (ball, bar) = (point.length() - 1.0, 0.2);
    let expected = [(Op::Add, smin(ball, bar)), (Op::Subtract, -smin(-ball, bar)), (Op::Intersect, -smin(-ball, -bar))];
    for (op, expected) in expected {
        let bar = Shape::cuboid([2.0, 1.0, 1.0]).scale([2.0; 3]).rotation([0.0, 90.0, 0.0]).position([1.5, 0.0, 0.0]);
        let scene = Scene::new().shape(Shape::sphere(1.0)).shape(bar.op(op).blend(0.8));
        let found = cpu().field(&scene).unwrap().distances(&[point.into()]).unwrap()[0];
        assert!((found - expected).abs() < 1e-6, "{op:?} gives {found}, not {expected}");
    }
}

#[test]
fn the_examples_load() {
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap();
    let scenes = examples.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("toml".as_ref()));
    let fields: Vec<_> = scenes.map(|path| cpu().field(&Scene::load(path).unwrap()).unwrap()).collect();
    assert!(!fields.is_empty() && fields.iter().all(|field| field.warnings().is_empty()));
}
