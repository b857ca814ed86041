//! Loads the level that `build.rs` has baked, with no window, and says what a camera would draw as it rises.

mod levels;

use bevy::asset::AssetPlugin;
use bevy::camera::visibility::{VisibilityRangePlugin, VisibleEntityRanges};
use bevy::gltf::{Gltf, GltfMeshName, GltfPlugin};
use bevy::image::ImagePlugin;
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::world_serialization::WorldSerializationPlugin;

fn main() -> Result {
    let mut app = App::new();
    let assets = AssetPlugin { file_path: env!("OUT_DIR").into(), ..default() };
    app.add_plugins((MinimalPlugins, assets, TransformPlugin, MeshPlugin, ImagePlugin::default()))
        .add_plugins((WorldSerializationPlugin, GltfPlugin::default(), VisibilityRangePlugin))
        .add_systems(Update, levels::set_ranges);
    app.finish();

    let server = app.world().resource::<AssetServer>().clone();
    let bake: Handle<Gltf> = server.load("level.glb");
    while !server.is_loaded_with_dependencies(&bake) {
        if let Some(bevy::asset::RecursiveDependencyLoadState::Failed(cause)) =
            server.get_recursive_dependency_load_state(&bake)
        {
            return Err(cause.into());
        }
        app.update();
    }
    app.world_mut().resource_scope(|world, bakes: Mut<Assets<Gltf>>| {
        bakes.get(&bake).into_iter().for_each(|bake| levels::spawn(&mut world.commands(), bake));
    });

    let camera = app.world_mut().spawn(Camera::default()).id();
    for height in [10.0, 250.0, 2000.0] {
        app.world_mut().entity_mut(camera).insert(Transform::from_xyz(0.0, height, 0.0));
        // The scenes spawn, get their ranges and are measured, a frame apart.
        (0..3).for_each(|_| app.update());
        let (names, triangles) = drawn(app.world_mut(), camera);
        println!("from {height} m: {triangles} triangles in {}", names.join(" "));
    }
    Ok(())
}

fn drawn(world: &mut World, camera: Entity) -> (Vec<String>, usize) {
    let (mut names, mut triangles) = (Vec::new(), 0);
    for (entity, name, mesh) in world.query::<(Entity, &GltfMeshName, &Mesh3d)>().iter(world) {
        if world.resource::<VisibleEntityRanges>().entity_is_in_range_of_view(entity, camera) {
            let indices = world.resource::<Assets<Mesh>>().get(mesh).and_then(Mesh::indices);
            triangles += indices.map_or(0, |indices| indices.len() / 3);
            names.push(name.0.clone());
        }
    }
    names.sort();
    (names, triangles)
}
