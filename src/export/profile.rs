//! Where each importer finds the coarser levels and the colliders, and never draws them beside level 0.

use super::Engine;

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

#[derive(Clone, Copy)]
pub(super) struct Profile {
    pub coarser_levels: Home,
    pub colliders: Home,
    /// Whether level 0 serves as the collider if none is asked for.
    pub has_physics: bool,
    pub collider_suffix: &'static str,
}

impl Profile {
    pub fn of(engine: Option<Engine>) -> Self {
        let (coarser_levels, colliders, has_physics) = match engine {
            None => (Home::Linked, Home::OwnScene, false),
            Some(Engine::Godot) => (Home::Loose, Home::DefaultScene, true),
            Some(Engine::Unity) => (Home::Linked, Home::DefaultScene, true),
            // Its `UCX_` colliders must be convex, and terrain is not.
            Some(Engine::Unreal) => (Home::Loose, Home::Loose, true),
            Some(Engine::Bevy | Engine::Blender | Engine::Web) => (Home::OwnScene, Home::OwnScene, false),
        };
        let collider_suffix = if engine == Some(Engine::Godot) { "-colonly" } else { "" };
        Self { coarser_levels, colliders, has_physics, collider_suffix }
    }
}
