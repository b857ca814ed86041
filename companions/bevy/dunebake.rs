// Spawns bakes in Bevy 0.19. It needs the crates `serde`, with `derive`, and `serde_json`.

use std::collections::HashMap;

use bevy::asset::AssetPath;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{NoAutoAabb, VisibilityRange};
use bevy::ecs::system::SystemParam;
use bevy::gltf::{GltfMaterial, GltfMesh, GltfNode};
use bevy::image::{ImageLoaderSettings, ImageSampler};
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError};
use serde::Deserialize;

/// Add it after `DefaultPlugins`.
pub struct DunebakePlugin;

impl Plugin for DunebakePlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(MaterialPlugin::<Look>::default()).add_systems(Update, (despawn_stale, spawn).chain());
    }
}

/// Once the file has loaded, this entity gets a child for each level of each tile, and for each [`Collider`].
#[derive(Component)]
#[require(Transform, Visibility)]
pub struct Bake(pub Handle<Gltf>);

/// The part of a tile's collider that is of one material, for your physics crate.
#[derive(Component)]
#[require(Transform)]
#[allow(dead_code, reason = "a game may have no physics")]
pub struct Collider {
    pub mesh: Handle<Mesh>,
    pub material: String,
    /// If the scene sets it.
    pub friction: Option<f32>,
    pub is_convex: bool,
}

/// The children that a [`Bake`] has spawned. A game's own are not among them.
#[derive(Component)]
pub struct Parts(pub Vec<Entity>);

/// The material of an untextured bake.
#[derive(Asset, AsBindGroup, Clone, TypePath)]
#[bind_group_data(LookKey)]
pub struct Look {
    #[dependency]
    shader: Handle<Shader>,
    #[dependency]
    #[texture(0)]
    #[sampler(1)]
    atlas: Handle<Image>,
}

/// Bevy has one shader for each type of material, so a bake's own goes by the pipeline's key.
#[derive(Clone, Eq, Hash, PartialEq)]
pub struct LookKey(Handle<Shader>);

impl From<&Look> for LookKey {
    fn from(look: &Look) -> Self {
        Self(look.shader.clone())
    }
}

impl Material for Look {
    fn specialize(
        _: &MaterialPipeline,
        pipeline: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // Prepasses and shadow maps keep Bevy's shader.
        let is_prepass = pipeline.vertex.shader_defs.contains(&"PREPASS_PIPELINE".into());
        if let Some(fragment) = pipeline.fragment.as_mut().filter(|_| !is_prepass) {
            fragment.shader = key.bind_group_data.0.clone();
            pipeline.vertex.shader = key.bind_group_data.0;
        }
        Ok(())
    }
}

/// What dunebake writes on a node.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Extras {
    tile: [i32; 3],
    near: f32,
    far: Option<f32>,
    /// On level 0 alone, and only if there are more levels.
    bounds: Option<[[f32; 3]; 2]>,
    collider: bool,
    convex: bool,
    materials: Vec<Grip>,
}

#[derive(Deserialize)]
struct Grip {
    name: String,
    friction: Option<f32>,
}

#[derive(SystemParam)]
struct Library<'w, 's> {
    server: Res<'w, AssetServer>,
    nodes: Res<'w, Assets<GltfNode>>,
    meshes: Res<'w, Assets<GltfMesh>>,
    materials: Res<'w, Assets<GltfMaterial>>,
    looks: ResMut<'w, Assets<Look>>,
    /// Copies of a prop and the tiles of a set share one material, so that Bevy can batch them.
    known_looks: Local<'s, HashMap<AssetPath<'static>, AssetId<Look>>>,
}

impl Library<'_, '_> {
    fn nodes(&self, file: &Gltf) -> Vec<(GltfMesh, Extras)> {
        let read = |node: &GltfNode| {
            let extras = node.extras.as_ref().and_then(|extras| serde_json::from_str(&extras.value).ok());
            Some((self.meshes.get(node.mesh.as_ref()?)?.clone(), extras.unwrap_or_default()))
        };
        file.nodes.iter().filter_map(|node| read(self.nodes.get(node)?)).collect()
    }

    fn dress(&mut self, part: &mut EntityCommands, material: &Handle<GltfMaterial>) {
        let Some(path) = material.path() else { return };
        if self.materials.get(material).is_some_and(|material| material.base_color_texture.is_some()) {
            let standard = path.clone().with_label(format!("{}/std", path.label().unwrap_or_default()));
            part.insert(MeshMaterial3d::<StandardMaterial>(self.server.load(standard)));
        } else {
            part.insert(MeshMaterial3d(self.look(path)));
        }
    }

    fn look(&mut self, bake: &AssetPath) -> Handle<Look> {
        let shader = look_path(bake, "wgsl");
        if let Some(known) = self.known_looks.get(&shader).and_then(|&id| self.looks.get_strong_handle(id)) {
            return known;
        }
        let raw = |settings: &mut ImageLoaderSettings| {
            settings.is_srgb = false;
            settings.sampler = ImageSampler::linear();
        };
        let atlas = self.server.load_builder().with_settings(raw).load(look_path(bake, "png"));
        let look = self.looks.add(Look { shader: self.server.load(&shader), atlas });
        self.known_looks.insert(shader, look.id());
        look
    }
}

/// `desert.glb` has `desert.look.wgsl` beside it, and the files of a tile set share `look.wgsl`.
fn look_path(bake: &AssetPath, extension: &str) -> AssetPath<'static> {
    let stem = bake.path().file_stem().unwrap_or_default().to_string_lossy();
    let index = stem.strip_prefix("tile_").unwrap_or_default().split('_');
    let is_tile = index.map(|number| number.parse::<i32>().is_ok()).eq([true; 3]);
    let name = if is_tile { format!("look.{extension}") } else { format!("{stem}.look.{extension}") };
    AssetPath::from(bake.path().with_file_name(name)).with_source(bake.source().clone_owned())
}

fn spawn(
    mut commands: Commands,
    bakes: Query<(Entity, &Bake), Without<Parts>>,
    files: Res<Assets<Gltf>>,
    mut library: Library,
) {
    for (root, file) in bakes.iter().filter_map(|(root, bake)| Some((root, files.get(&bake.0)?))) {
        let nodes = library.nodes(file);
        let boxes: HashMap<_, _> = nodes.iter().filter_map(|(_, node)| Some((node.tile, node.bounds?))).collect();
        let mut parts = Vec::new();
        for (mesh, node) in &nodes {
            for primitive in &mesh.primitives {
                let mut part = commands.spawn((Name::new(mesh.name.clone()), ChildOf(root)));
                parts.push(part.id());
                if node.collider {
                    let grip = node.materials.get(primitive.index);
                    part.insert(Collider {
                        mesh: primitive.mesh.clone(),
                        material: grip.map(|grip| grip.name.clone()).unwrap_or_default(),
                        friction: grip.and_then(|grip| grip.friction),
                        is_convex: node.convex,
                    });
                } else if let Some(material) = &primitive.material {
                    library.dress(part.insert(Mesh3d(primitive.mesh.clone())), material);
                    if let Some(&[min, max]) = boxes.get(&node.tile) {
                        // Bevy measures from the centre of a mesh's box, so all levels of a tile get the same one.
                        let range = VisibilityRange::abrupt(node.near, node.far.unwrap_or(1e30));
                        let bounds = Aabb::from_min_max(min.into(), max.into());
                        part.insert((VisibilityRange { use_aabb: true, ..range }, bounds, NoAutoAabb));
                    }
                }
            }
        }
        commands.entity(root).insert(Parts(parts));
    }
}

/// A bake starts anew when its file is reloaded, or when it is given another.
fn despawn_stale(
    mut commands: Commands,
    mut events: MessageReader<AssetEvent<Gltf>>,
    bakes: Query<(Entity, Ref<Bake>, &Parts)>,
) {
    let events: Vec<_> = events.read().collect();
    for (root, bake, parts) in &bakes {
        if bake.is_changed() || events.iter().any(|event| event.is_modified(&bake.0)) {
            parts.0.iter().for_each(|&part| commands.entity(part).try_despawn());
            commands.entity(root).remove::<Parts>();
        }
    }
}
