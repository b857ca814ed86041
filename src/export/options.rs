//! What a bake is made for.

use crate::error::{Place, Result};

const TEXTURE_SIZES: std::ops::RangeInclusive<u32> = 64..=4096;

/// An importer that a file can be written for. The manual has a page on each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// With colliders, import settings, an import script that adds the coarser levels, and a sand shader.
    Godot,
    /// For UnityGLTF. With colliders, a sand shader for URP, and a script that exports spheres.
    Unity,
    /// With colliders, and an editor script that joins them and the levels to their tiles.
    Unreal,
    /// One scene for each level.
    Bevy,
    /// Level 0 alone.
    Blender,
    /// Quantized and compressed with meshopt, with one scene for each level.
    Web,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Collider {
    /// Level 0 where the engine has physics, and otherwise none.
    Usual,
    Absent,
    /// A mesh of its own, with this tolerance.
    Within(f32),
}

impl Collider {
    pub fn tolerance(self) -> Option<f32> {
        if let Self::Within(tolerance) = self { Some(tolerance) } else { None }
    }
}

/// How a bake is made ready for an engine. Give it to [`Job::export`](crate::Job::export) or
/// [`build::Bake::export`](crate::build::Bake::export).
///
/// The methods never fail: values are checked when the bake starts.
///
/// ```no_run
/// use dunebake::{Backend, Baker, Engine, Export, Scene};
///
/// let export = Export::new().engine(Engine::Godot).collider(0.25).textures(1024);
/// let baked = Baker::new(Backend::Auto)?.job(&Scene::load("desert.toml")?).export(export).run()?;
/// baked.write("game/desert.glb")?;
/// # Ok::<(), dunebake::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Export {
    pub(crate) engine: Option<Engine>,
    pub(crate) collider: Collider,
    pub(crate) texture_size: Option<u32>,
    pub(super) field_of_view: f32,
    pub(super) screen_height: u32,
    pub(super) pixel_error: f32,
}

impl Default for Export {
    fn default() -> Self {
        Self {
            engine: None,
            collider: Collider::Usual,
            texture_size: None,
            field_of_view: 60.0,
            screen_height: 1080,
            pixel_error: 2.0,
        }
    }
}

impl Export {
    /// Plain glTF for no engine in particular, with no colliders and no textures.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes what this engine's importer reads.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Gives each tile a collider that lies within this many metres of the surface. Without this,
    /// Godot, Unity and Unreal collide with level 0.
    pub fn collider(self, tolerance: f32) -> Self {
        Self { collider: Collider::Within(tolerance), ..self }
    }

    /// Writes no colliders for any engine.
    pub fn no_collider(self) -> Self {
        Self { collider: Collider::Absent, ..self }
    }

    /// Unwraps each mesh, and bakes its albedo, occlusion, roughness and normal maps. Level 0's have
    /// this many texels a side, a power of two from 64 to 4096. Level 1 gets half, and the rest a quarter.
    pub fn textures(self, size: u32) -> Self {
        Self { texture_size: Some(size), ..self }
    }

    /// Sets the camera's vertical angle in degrees, for the switch distances. The default is 60.
    pub fn field_of_view(self, degrees: f32) -> Self {
        Self { field_of_view: degrees, ..self }
    }

    /// Sets the picture's height in pixels, for the switch distances. The default is 1080.
    pub fn screen_height(self, pixels: u32) -> Self {
        Self { screen_height: pixels, ..self }
    }

    /// A level takes over where its error looks smaller than this many pixels. The default is 2.
    pub fn pixel_error(self, pixels: f32) -> Self {
        Self { pixel_error: pixels, ..self }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { field_of_view, screen_height, pixel_error, .. } = *self;
        let cause = match (self.collider.tolerance(), self.texture_size) {
            (Some(metres), _) if !(1e-9..=1e9).contains(&metres) => {
                format!("the collider's tolerance must be from 1e-9 to 1e9 metres, not {metres}")
            }
            (_, Some(size)) if !size.is_power_of_two() || !TEXTURE_SIZES.contains(&size) => {
                let (least, most) = TEXTURE_SIZES.into_inner();
                format!("the texture size must be a power of two from {least} to {most}, not {size}")
            }
            _ if !(1.0..=179.0).contains(&field_of_view) => {
                format!("the field of view must be from 1 to 179 degrees, not {field_of_view}")
            }
            _ if !(1..=65_536).contains(&screen_height) => {
                format!("the screen height must be from 1 to 65536 pixels, not {screen_height}")
            }
            _ if !(0.01..=1000.0).contains(&pixel_error) => {
                format!("the pixel error must be from 0.01 to 1000 pixels, not {pixel_error}")
            }
            _ => return Ok(()),
        };
        Err(Place::default().invalid(cause))
    }
}
