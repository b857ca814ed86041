//! The field as an include file.

use std::process::Command;

use dunebake::ShaderLanguage::{Glsl, Hlsl, Wgsl};
use dunebake::{Scene, Shape};
use fastrand::Rng;

use crate::support::{Folder, assert_mentions, cpu, random_point, skip};

/// Every shape that can be exported, and every way to join a list.
const EVERYTHING: &str = r#"
bake = { voxel = 0.25, bounds = [[-8, -8, -8], [8, 8, 8]], edges = "capped", time = 0.3 }
shape = [
  { type = "dunes", spacing = 9, height = 1, position = [0, -4, 0] },
  { type = "terrain", height = -4, blend = 1, noise = [{ wavelength = 5, amplitude = 1, octaves = 2, warp = 1 }] },
  { type = "trail", radius = 0.8, path = [[-6, -5], [0, 1], [6, 2]] },
  { type = "metaballs", blend = 0.8, scale = [1, 2, -1.5], rotation = [10, 20, 30], spheres = [[0, 0, 0, 1], [2, 0, 1, 1]] },
  { type = "metaballs", op = "subtract", spheres = [[0, 1, 0, 0.7], [1, 1, 0, 0.5]] },
  { type = "morph", amount = 0.4, position = [5, 4, 5], shape = [
    { type = "metaballs", op = "intersect", spheres = [[0, 0, 0, 2], [1, 0, 0, 2]] },
    { type = "box_frame", size = [3, 3, 3], thickness = 0.5 },
  ] },
  { type = "box", size = [2, 2, 2], position = [-5, 4, 5], displace = [{ wavelength = 2, amplitude = 0.2 }] },
  { type = "cone", radius = 1, height = 2, position = [5, 4, -5], material = "rock" },
  { type = "capsule", radius = 0.5, height = 2, position = [0, 5, -5] },
  { type = "ellipsoid", radius = [1, 2, 1], position = [0, 5, 5] },
  { type = "torus", radius = 1, tube = 0.3, position = [5, 0, 0] },
  { type = "mandelbulb", position = [-5, 4, -5] },
  { type = "code", file = "own.glsl", position = [-5, 0, 0] },
]
"#;
const OWN: &str =
    "const float R[2] = float[2](1.0, 0.2);\nfloat sdf(vec3 p) { return length(p) - R[int(p.x > 0.0) % 2]; }";

fn everything(folder: &Folder) -> Scene {
    folder.write("own.glsl", OWN);
    Scene::load(folder.write("all.toml", EVERYTHING)).unwrap()
}

fn row_of_spheres(count: usize) -> Scene {
    Scene::new().shape(Shape::metaballs((0..count).map(|at| [at as f32 * 0.05 - 6.0, 0.0, 0.0, 1.0])))
}

#[test]
fn glslang_compiles_the_glsl_and_the_hlsl_beside_an_engines_own_names() {
    if Command::new("glslangValidator").arg("--version").output().is_err() {
        return skip("glslangValidator (Debian's glslang-tools)");
    }
    let folder = Folder::new();
    let compiles = |flags: &str, source: String| {
        let mut glslang = Command::new("glslangValidator");
        glslang.args(flags.split(' ')).arg(folder.write("shader.frag", source)).current_dir(folder.root());
        let output = glslang.output().unwrap();
        if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stdout).unwrap()) }
    };
    let own_names = "float add(float a) { return a; } float field; struct Column { float x; };";
    let value = "dunebake_normal(p).x * dunebake_field(p) / dunebake_slope()";
    for scene in [everything(&folder), row_of_spheres(256)] {
        let [glsl, hlsl] = [Glsl, Hlsl].map(|language| scene.to_shader(language).unwrap());
        for version in ["330", "450", "300 es\nprecision highp float;\nprecision highp int;"] {
            let main = format!("in vec3 p; out float value; void main() {{ value = {value}; }}");
            compiles("-l", format!("#version {version}\n{own_names}\n{glsl}\n{main}")).unwrap();
        }
        let main = format!("float main(float3 p : TEXCOORD0) : SV_Target {{ return {value}; }}");
        compiles("-V -D -e main", format!("{own_names}\n{hlsl}\n{main}")).unwrap();
        assert!(compiles("-V -D -e main", main).is_err());
    }
}

#[test]
fn the_glsl_and_the_wgsl_give_the_fields_values() {
    let (folder, rng) = (Folder::new(), &mut Rng::with_seed(6));
    let points: Vec<[f32; 3]> = (0..3000).map(|_| random_point(rng, 8.5).into()).collect();
    for scene in [everything(&folder), row_of_spheres(40)] {
        let expected = cpu().field(&scene).unwrap().distances(&points).unwrap();
        for (language, name, sdf) in [
            (Glsl, "field.glsl", "float sdf(vec3 p) { return dunebake_field(p); }"),
            (Wgsl, "field.wgsl", "fn sdf(p: vec3f) -> f32 { return dunebake_field(p); }"),
        ] {
            folder.write(name, scene.to_shader(language).unwrap() + sdf);
            let toml =
                format!("bake.bounds = [[-9, -9, -9], [9, 9, 9]]\nshape = [{{ type = 'code', file = '{name}' }}]");
            let exported = cpu().field(&Scene::load(folder.write("exported.toml", toml)).unwrap()).unwrap();
            for (found, expected) in exported.distances(&points).unwrap().into_iter().zip(&expected) {
                assert!((found - expected).abs() < 1e-4, "{language:?}: {found} is not {expected}");
            }
        }
    }
}

#[test]
fn images_and_long_lists_are_refused() {
    assert_mentions(row_of_spheres(257).to_shader(Glsl).unwrap_err(), &["257 spheres", "256"]);
    let folder = Folder::new();
    let mut png =
        png::Encoder::new(std::fs::File::create(folder.path("hill.png")).unwrap(), 2, 2).write_header().unwrap();
    png.write_image_data(&[0, 9, 99, 255]).and_then(|()| png.finish()).unwrap();
    let toml = "bake.bounds = [[-1, -1, -1], [1, 1, 1]]\n[[shape]]\ntype = 'heightmap'\nfile = 'hill.png'\nsize = 2\nheight = 1";
    let scene = Scene::load(folder.write("hill.toml", toml)).unwrap();
    assert_mentions(scene.to_shader(Hlsl).unwrap_err(), &["hill.toml:2", "image"]);
}

#[test]
fn only_an_earlier_export_is_overwritten() {
    let folder = Folder::new();
    [1, 2].into_iter().for_each(|count| row_of_spheres(count).write_shader(Wgsl, folder.path("field.wgsl")).unwrap());
    assert_eq!(folder.read("field.wgsl"), row_of_spheres(2).to_shader(Wgsl).unwrap().as_bytes());
    assert_mentions(
        row_of_spheres(1).write_shader(Glsl, folder.write("own.glsl", OWN)).unwrap_err(),
        &["left it alone"],
    );
    assert_eq!(folder.read("own.glsl"), OWN.as_bytes());
}
