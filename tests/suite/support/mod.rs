mod field;
mod file;
mod folder;
mod random_glsl;
mod solid;

use std::io::Write;
use std::sync::LazyLock;

use dunebake::{Backend, Baked, Baker, Engine, Error, Export, Material, Noise, Scene, Shape};
use fastrand::Rng;
pub use field::{assert_bakes, assert_refused, distances, heights};
pub use file::File;
pub use folder::Folder;
use glam::Vec3;
pub use random_glsl::random_glsl;
pub use solid::Solid;

pub const ENGINES: [Engine; 6] =
    [Engine::Godot, Engine::Unity, Engine::Unreal, Engine::Bevy, Engine::Blender, Engine::Web];

/// Says that the test lacks something here. In CI that is a failure.
pub fn skip(lacking: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI must have {lacking}");
    // The harness would hide what `eprintln!` prints.
    let test = std::thread::current();
    let _ = writeln!(std::io::stderr(), "skipped for want of {lacking}: {}", test.name().unwrap_or(""));
}

pub fn cpu() -> Baker {
    Baker::new(Backend::Cpu).unwrap()
}

pub fn gpu() -> Option<Baker> {
    static GPU: LazyLock<Result<Baker, Error>> = LazyLock::new(|| Baker::new(Backend::Gpu));
    match &*GPU {
        Ok(gpu) => return Some(gpu.clone()),
        Err(Error::NoAdapter) if cfg!(feature = "gpu") => skip("a graphics adapter"),
        Err(Error::NoAdapter) => {}
        Err(error) => panic!("{error}"),
    }
    None
}

pub fn bakers() -> impl Iterator<Item = Baker> {
    std::iter::once(cpu()).chain(gpu())
}

pub fn bake(scene: &Scene) -> Baked {
    cpu().bake(scene).unwrap()
}

pub fn bake_for(scene: &Scene, export: Export) -> Baked {
    cpu().job(scene).export(export).run().unwrap()
}

pub fn written(baked: &Baked) -> File {
    let folder = Folder::new();
    baked.write_glb(folder.path("out.glb")).unwrap();
    File::read(&folder.path("out.glb"))
}

pub fn desert() -> Scene {
    Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/desert.toml")).unwrap()
}

/// Two materials, and sharp edges.
pub fn rock_in_dunes() -> Scene {
    dunes().shape(Shape::cuboid([3.0; 3]).rotation([0.0, 30.0, 0.0]).position([3.0, 1.0, 3.0]).material("rock"))
}

/// A row of blended balls along X, 1.5 m apart, of the materials `m0` to `m15`. All but the first may have a cover.
pub fn sixteen_materials(cover: Option<&str>) -> Scene {
    (0..16_u8).fold(Scene::new().voxel(0.125), |scene, n| {
        let material = [Material::plain(), Material::sand(), Material::rock()][usize::from(n % 3)].clone();
        let material = cover.filter(|_| n > 0).into_iter().fold(material, Material::cover);
        let (name, ball) = (format!("m{n}"), Shape::sphere(1.0).position([1.5 * f32::from(n), 0.0, 0.0]).blend(0.2));
        scene
            .material(&name, material.tint([f32::from(n % 4) / 3.0, f32::from(n / 4) / 3.0, 0.5]))
            .shape(ball.material(&name))
    })
}

/// Open ground in four tiles and three levels.
pub fn dunes() -> Scene {
    let ground = Shape::terrain(0.0, [Noise::stretched([7.0, 15.0], 1.0).ridged(), Noise::new(9.0, 1.5).seed(3)]);
    Scene::new().voxel(0.25).lods(3).tile(8.0).bounds([-8.0, -5.0, -8.0], [8.0, 5.0, 8.0]).shape(ground)
}

/// Within a cube about the origin.
pub fn random_point(rng: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

#[track_caller]
pub fn assert_mentions(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    parts.iter().for_each(|part| assert!(message.contains(part), "{part:?} is not in: {message}"));
}
