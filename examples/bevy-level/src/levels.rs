//! Spawns a bake so that each tile shows one level at a time. A game can take this file as it is.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{NoAutoAabb, VisibilityRange};
use bevy::gltf::{Gltf, GltfExtras};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

/// What dunebake writes on each node.
#[derive(serde::Deserialize)]
struct Extras {
    tile: [i32; 3],
    near: f32,
    far: Option<f32>,
    /// On level 0 alone.
    bounds: Option<[[f32; 3]; 2]>,
}

/// Level 0 is the default scene, and each coarser level has one of its own.
pub fn spawn(commands: &mut Commands, bake: &Gltf) {
    let coarser = (1..).map_while(|lod| bake.named_scenes.get(format!("lod{lod}").as_str()));
    for scene in bake.default_scene.iter().chain(coarser) {
        commands.spawn(WorldAssetRoot(scene.clone()));
    }
}

/// A system. Bevy measures from the centre of a mesh's box, so all levels of a tile get the same one.
pub fn set_ranges(mut commands: Commands, nodes: Query<(&GltfExtras, &Children), Added<GltfExtras>>) {
    let read = |(extras, meshes): (&GltfExtras, &Children)| {
        Some((serde_json::from_str::<Extras>(&extras.value).ok()?, meshes.to_vec()))
    };
    let levels: Vec<_> = nodes.iter().filter_map(read).collect();
    let boxes: HashMap<_, _> = levels.iter().filter_map(|(level, _)| Some((level.tile, level.bounds?))).collect();
    for (level, meshes) in levels {
        let Some(&[min, max]) = boxes.get(&level.tile) else { continue };
        let range =
            VisibilityRange { use_aabb: true, ..VisibilityRange::abrupt(level.near, level.far.unwrap_or(1e30)) };
        for mesh in meshes {
            commands.entity(mesh).insert((range.clone(), Aabb::from_min_max(min.into(), max.into()), NoAutoAabb));
        }
    }
}
