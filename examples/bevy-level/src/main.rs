//! Draws the level that `build.rs` has baked into `level.png`, or into the file that is named, and lists its colliders.

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy_level::dunebake::{Bake, Collider};
use bevy_level::headless;

fn main() -> Result {
    let mut app = headless::app(env!("OUT_DIR"));
    let world = app.world_mut();
    world.spawn(Bake(world.load_asset("level.glb")));

    let sun = DirectionalLight { illuminance: 5000.0, shadow_maps_enabled: true, ..default() };
    world.spawn((sun, Transform::default().looking_to(vec3(0.8, -0.5, -0.4), Vec3::Y)));
    world.insert_resource(GlobalAmbientLight { color: Color::srgb(0.8, 0.85, 1.0), brightness: 300.0, ..default() });
    world.insert_resource(ClearColor(Color::srgb(0.55, 0.7, 0.9)));

    let target = world.add_asset(Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None));
    world.spawn((
        Camera3d::default(),
        RenderTarget::from(target.clone()),
        Tonemapping::None,
        Transform::from_xyz(14.0, 7.0, 18.0).looking_at(vec3(9.0, 1.0, -7.0), Vec3::Y),
    ));
    let path = std::env::args().nth(1).unwrap_or("level.png".into());
    headless::photograph(&mut app, &target)?.try_into_dynamic()?.save(path)?;

    let world = app.world_mut();
    for (name, collider) in world.query::<(&Name, &Collider)>().iter(world) {
        println!("{name} has {}, with a friction of {:?}", collider.material, collider.friction);
    }
    Ok(())
}
