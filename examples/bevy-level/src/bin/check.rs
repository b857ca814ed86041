//! Takes the shots that `tests/importers/bevy.py` asks for in a JSON file, and prints a line of JSON about each.

use std::f32::consts::PI;
use std::{env, fs};

use bevy::camera::{Exposure, Hdr, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::pbr::{ContactShadows, ScreenSpaceAmbientOcclusion};
use bevy::prelude::*;
use bevy::render::render_resource::{TextureFormat, TextureViewDescriptor, TextureViewDimension};
use bevy_level::dunebake::{Bake, Collider};
use bevy_level::headless;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Shot {
    /// It gets linear RGBA, as 16-bit floats.
    picture: String,
    size: [u32; 2],
    fov: f32,
    eye: [f32; 3],
    target: [f32; 3],
    /// Each with the columns of its matrix.
    bakes: Vec<(String, [f32; 16])>,
    to_light: [f32; 3],
    /// What white shows when it faces the light.
    light: [f32; 3],
    /// A file with the six faces of a cube of ambient light, in the picture's format.
    sky: String,
    /// Shadow maps, and the shadows and occlusion that need a prepass.
    has_effects: bool,
}

fn main() -> Result {
    let folder = env::args().nth(1).ok_or("name a folder with a shots.json")?;
    let shots: Vec<Shot> = serde_json::from_slice(&fs::read(format!("{folder}/shots.json"))?)?;
    let mut app = headless::app(&folder);
    app.insert_resource(GlobalAmbientLight::NONE).insert_resource(ClearColor(Color::NONE));
    let mut stage = Vec::new();
    for shot in shots {
        let world = app.world_mut();
        let target = world.add_asset(canvas(shot.size));
        // The new stage comes first, so that the files that both use stay loaded.
        for old in std::mem::replace(&mut stage, set_stage(world, &shot, &target)?) {
            world.despawn(old);
        }
        fs::write(&shot.picture, headless::photograph(&mut app, &target)?.data.unwrap_or_default())?;
        println!("{}", app.world_mut().run_system_cached(describe)?);
    }
    Ok(())
}

fn canvas([width, height]: [u32; 2]) -> Image {
    Image::new_target_texture(width, height, TextureFormat::Rgba16Float, None)
}

fn set_stage(world: &mut World, shot: &Shot, target: &Handle<Image>) -> Result<Vec<Entity>> {
    let white = 1.0 / Exposure::default().exposure();
    let sun = DirectionalLight {
        color: LinearRgba::from_f32_array_no_alpha(shot.light).into(),
        illuminance: PI * white,
        shadow_maps_enabled: shot.has_effects,
        contact_shadows_enabled: shot.has_effects,
        ..default()
    };
    let sun = world.spawn((sun, Transform::default().looking_to(-Vec3::from(shot.to_light), Vec3::Y))).id();

    let sky = world.add_asset(cube(fs::read(&shot.sky)?)?);
    let mut camera = world.spawn((
        (Camera3d::default(), RenderTarget::from(target.clone()), Hdr, Tonemapping::None, DebandDither::Disabled),
        Projection::from(PerspectiveProjection { fov: shot.fov.to_radians(), far: 1e5, ..default() }),
        Transform::from_translation(shot.eye.into()).looking_at(shot.target.into(), Vec3::Y),
        EnvironmentMapLight { diffuse_map: sky.clone(), specular_map: sky, intensity: white, ..default() },
    ));
    if shot.has_effects {
        camera.insert((Msaa::Off, ContactShadows::default(), ScreenSpaceAmbientOcclusion::default()));
    }

    let mut stage = vec![sun, camera.id()];
    for (path, matrix) in &shot.bakes {
        let place = Transform::from_matrix(Mat4::from_cols_array(matrix));
        stage.push(world.spawn((Bake(world.load_asset(path)), place)).id());
    }
    Ok(stage)
}

fn cube(faces: Vec<u8>) -> Result<Image> {
    let side = (faces.len() as u32 / (6 * 8)).isqrt();
    let view = TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() };
    let mut cube = Image { data: Some(faces), texture_view_descriptor: Some(view), ..canvas([side, 6 * side]) };
    cube.reinterpret_stacked_2d_as_array(6)?;
    Ok(cube)
}

fn describe(
    levels: Query<(&Name, &Mesh3d, &ViewVisibility)>,
    colliders: Query<&Collider>,
    meshes: Res<Assets<Mesh>>,
) -> Value {
    let triangles = |mesh: &Handle<Mesh>| meshes.get(mesh).and_then(Mesh::indices).map_or(0, |all| all.len() / 3);
    let drawn = levels.iter().filter(|(.., visibility)| visibility.get());
    let drawn: Vec<_> = drawn.map(|(name, mesh, _)| json!([name.as_str(), triangles(mesh)])).collect();
    let collider = |it: &Collider| json!([it.material, it.friction, it.is_convex, triangles(&it.mesh)]);
    json!({ "drawn": drawn, "colliders": colliders.iter().map(collider).collect::<Vec<_>>() })
}
