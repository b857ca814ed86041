//! Where each importer finds the look, the coarser levels and the colliders, and never draws those beside level 0.

use super::Format;
use crate::scene::{Engine, Textures};

/// How a mesh is reached in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    DefaultScene,
    /// A scene for its level, or one for all colliders.
    OwnScene,
    /// A node in no scene, which level 0 names in `MSFT_lod`.
    Linked,
    /// No node at all, since some importers show every node. A companion script picks it up.
    Loose,
}

/// What gives a mesh its look in the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dress {
    Colours,
    Shader,
    Textures,
}

#[derive(Clone, Copy)]
pub(super) struct Profile {
    pub finest_level: Home,
    pub coarser_levels: Home,
    pub colliders: Home,
}

impl Profile {
    pub fn of(engine: Engine) -> Self {
        let (finest_level, coarser_levels, colliders) = match engine {
            Engine::Plain => (Home::DefaultScene, Home::Linked, Home::OwnScene),
            Engine::Godot => (Home::DefaultScene, Home::Loose, Home::DefaultScene),
            Engine::Unity => (Home::DefaultScene, Home::Linked, Home::DefaultScene),
            // Its importer places every node, and reads meshes without one only from a file that has none.
            Engine::Unreal => (Home::Loose, Home::Loose, Home::Loose),
            Engine::Bevy | Engine::Blender | Engine::Web => (Home::DefaultScene, Home::OwnScene, Home::OwnScene),
        };
        Self { finest_level, coarser_levels, colliders }
    }
}

/// Importers know a collider by its name.
pub(super) fn collider_name(engine: Engine, stem: &str, is_convex: bool) -> String {
    match (engine, is_convex) {
        (Engine::Godot, false) => format!("{stem}_collider-colonly"),
        (Engine::Godot, true) => format!("{stem}_collider-convcolonly"),
        (Engine::Unity, true) => format!("{stem}_collider_convex"),
        (Engine::Unreal, true) => format!("UCX_{stem}_lod0"),
        _ => format!("{stem}_collider"),
    }
}

impl Format {
    pub fn dress(&self) -> Dress {
        match (self.export.chosen_textures(), self.export.chosen_engine()) {
            (Textures::Absent, Engine::Plain | Engine::Blender) => Dress::Colours,
            (Textures::Absent, _) => Dress::Shader,
            _ => Dress::Textures,
        }
    }

    /// The two UV sets that hold the slots. Lightmappers overwrite set 1, and Bevy reads no other but 0.
    pub fn slot_sets(&self) -> Option<[u32; 2]> {
        match self.export.chosen_engine() {
            Engine::Godot | Engine::Unity | Engine::Unreal => Some([2, 3]),
            Engine::Bevy => (self.dress() == Dress::Shader).then_some([0, 1]),
            Engine::Plain | Engine::Blender | Engine::Web => None,
        }
    }

    /// What the names of a tile's nodes start with.
    pub(super) fn stem(&self, [i, j, k]: [i32; 3]) -> String {
        match &self.export.name {
            Some(name) if !self.is_tiled => name.clone(),
            name => format!("{}_{i}_{j}_{k}", name.as_deref().unwrap_or("tile")),
        }
    }
}
