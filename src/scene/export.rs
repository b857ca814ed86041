//! What a bake is made for.

use crate::error::{Place, Result};

const TEXTURE_SIZES: std::ops::RangeInclusive<u32> = 64..=4096;
/// Godot, Unity and Unreal all take a name this long, with a tile's index and a level after it.
const MAX_NAME: usize = 64;

/// An importer that a file can be written for. The manual has a page on each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// With colliders, import settings, a shader, and an import script that applies it and adds the coarser levels.
    Godot,
    /// For UnityGLTF. With colliders, a shader for URP, and a script that exports spheres.
    Unity,
    /// With colliders, and an editor script that builds the material and joins the levels to their tiles.
    Unreal,
    /// One scene for each level, with a shader and a plugin.
    Bevy,
    /// Level 0 alone.
    Blender,
    /// Quantized and compressed with meshopt, with one scene for each level, a module for three.js and a page.
    Web,
    /// None in particular: vertex colours, and levels on `MSFT_lod`.
    #[default]
    Plain,
}

impl Engine {
    /// As scenes and manifests have them.
    pub(crate) const NAMES: [(&str, Self); 7] = [
        ("plain", Self::Plain),
        ("godot", Self::Godot),
        ("unity", Self::Unity),
        ("unreal", Self::Unreal),
        ("bevy", Self::Bevy),
        ("blender", Self::Blender),
        ("web", Self::Web),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(_, engine)| *engine == self).map_or("", |(name, _)| name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) enum Collider {
    Absent,
    /// Level 0 itself.
    Finest,
    /// A mesh of its own, with this tolerance.
    Within(f32),
    Convex,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) enum Textures {
    Absent,
    /// A map's side at level 0.
    Size(u32),
    /// Texels in a metre at level 0.
    Density(f32),
}

/// How a bake is made ready for an engine. Give it to [`Job::export`](crate::Job::export) or
/// [`build::Bake::export`](crate::build::Bake::export). What it leaves unset is as the scene's `[export]` says.
///
/// The methods never fail: values are checked when the bake starts.
///
/// ```no_run
/// use dunebake::{Backend, Baker, Engine, Export, Scene};
///
/// let export = Export::new().engine(Engine::Godot).collider(0.25);
/// let baked = Baker::new(Backend::Auto)?.job(&Scene::load("desert.toml")?).export(export).run()?;
/// baked.write("game/desert.glb")?;
/// # Ok::<(), dunebake::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Export {
    pub(crate) engine: Option<Engine>,
    pub(crate) name: Option<String>,
    pub(super) collider: Option<Collider>,
    pub(super) textures: Option<Textures>,
    pub(super) field_of_view: Option<f32>,
    pub(super) screen_height: Option<u32>,
    pub(super) pixel_error: Option<f32>,
}

impl Export {
    /// The size of [`textures`](Self::textures) that a scene or the command gets if it gives none.
    pub const TEXTURE_SIZE: u32 = 1024;

    /// Nothing is set. Unless the scene says otherwise, that is plain glTF with no colliders and no textures.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes what this engine's importer reads.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Names the nodes `NAME_lod0` and so on, and not after their tile. Letters, digits, `_` and `-` are allowed.
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Gives each tile a collider that lies within this many metres of the surface. Without this,
    /// Godot, Unity and Unreal collide with level 0.
    pub fn collider(self, tolerance: f32) -> Self {
        Self { collider: Some(Collider::Within(tolerance)), ..self }
    }

    /// Gives a prop its convex hull as its collider, as a moving body needs. The scene must have no `tile`.
    pub fn convex_collider(self) -> Self {
        Self { collider: Some(Collider::Convex), ..self }
    }

    /// Writes no colliders for any engine.
    pub fn no_collider(self) -> Self {
        Self { collider: Some(Collider::Absent), ..self }
    }

    /// Unwraps each mesh, and bakes its albedo, occlusion, roughness and normal maps. Level 0's have
    /// this many texels a side, a power of two from 64 to 4096. Level 1 gets half, and the rest a quarter.
    pub fn textures(self, size: u32) -> Self {
        Self { textures: Some(Textures::Size(size)), ..self }
    }

    /// Like [`textures`](Self::textures), with this many texels in a metre of level 0. Each map is as large as that needs.
    pub fn texel_density(self, texels: f32) -> Self {
        Self { textures: Some(Textures::Density(texels)), ..self }
    }

    /// Bakes no textures, whatever the scene says.
    pub fn no_textures(self) -> Self {
        Self { textures: Some(Textures::Absent), ..self }
    }

    /// Sets the camera's vertical angle in degrees, for the switch distances. The default is 60.
    pub fn field_of_view(self, degrees: f32) -> Self {
        Self { field_of_view: Some(degrees), ..self }
    }

    /// Sets the picture's height in pixels, for the switch distances. The default is 1080.
    pub fn screen_height(self, pixels: u32) -> Self {
        Self { screen_height: Some(pixels), ..self }
    }

    /// A level takes over where its error looks smaller than this many pixels. The default is 2.
    pub fn pixel_error(self, pixels: f32) -> Self {
        Self { pixel_error: Some(pixels), ..self }
    }

    pub(crate) fn or(&self, other: &Self) -> Self {
        Self {
            engine: self.engine.or(other.engine),
            name: self.name.clone().or_else(|| other.name.clone()),
            collider: self.collider.or(other.collider),
            textures: self.textures.or(other.textures),
            field_of_view: self.field_of_view.or(other.field_of_view),
            screen_height: self.screen_height.or(other.screen_height),
            pixel_error: self.pixel_error.or(other.pixel_error),
        }
    }

    /// With level 0 as the collider, unless it says otherwise.
    pub(crate) fn or_colliding(self) -> Self {
        Self { collider: self.collider.or(Some(Collider::Finest)), ..self }
    }

    pub(crate) fn chosen_engine(&self) -> Engine {
        self.engine.unwrap_or_default()
    }

    pub(crate) fn chosen_collider(&self) -> Collider {
        let has_physics = matches!(self.chosen_engine(), Engine::Godot | Engine::Unity | Engine::Unreal);
        self.collider.unwrap_or(if has_physics { Collider::Finest } else { Collider::Absent })
    }

    pub(crate) fn chosen_textures(&self) -> Textures {
        self.textures.unwrap_or(Textures::Absent)
    }

    /// The field of view in degrees, the picture's height, and the error that is allowed in it.
    pub(crate) fn camera(&self) -> (f32, u32, f32) {
        (self.field_of_view.unwrap_or(60.0), self.screen_height.unwrap_or(1080), self.pixel_error.unwrap_or(2.0))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.fault().map_or(Ok(()), |(_, cause)| Err(Place::default().invalid(cause)))
    }

    /// With the key of `[export]` that has it.
    pub(super) fn fault(&self) -> Option<(&'static str, String)> {
        let (field_of_view, screen_height, pixel_error) = self.camera();
        // Importers rewrite any other sign, and their scripts would then miss the nodes.
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        let is_sound = |name: &str| (1..=MAX_NAME).contains(&name.len()) && name.chars().all(is_plain);
        Some(match (self.chosen_collider(), self.chosen_textures(), self.name.as_deref()) {
            (Collider::Within(metres), ..) if !(1e-9..=1e9).contains(&metres) => {
                ("collider", format!("the collider's tolerance must be from 1e-9 to 1e9 metres, not {metres}"))
            }
            (_, Textures::Size(size), _) if !size.is_power_of_two() || !TEXTURE_SIZES.contains(&size) => {
                let (least, most) = TEXTURE_SIZES.into_inner();
                ("texture_size", format!("the texture size must be a power of two from {least} to {most}, not {size}"))
            }
            (_, Textures::Density(texels), _) if !(1e-3..=1e6).contains(&texels) => {
                ("texel_density", format!("the texel density must be from 0.001 to 1e6 a metre, not {texels}"))
            }
            (.., Some(name)) if !is_sound(name) => {
                ("name", format!("a name takes 1 to {MAX_NAME} of A to Z, a to z, digits, _ and -, unlike {name:?}"))
            }
            _ if !(1.0..=179.0).contains(&field_of_view) => {
                ("fov", format!("the field of view must be from 1 to 179 degrees, not {field_of_view}"))
            }
            _ if !(1..=65_536).contains(&screen_height) => {
                ("screen_height", format!("the screen height must be from 1 to 65536 pixels, not {screen_height}"))
            }
            _ if !(0.01..=1000.0).contains(&pixel_error) => {
                ("pixel_error", format!("the pixel error must be from 0.01 to 1000 pixels, not {pixel_error}"))
            }
            _ => return None,
        })
    }
}
