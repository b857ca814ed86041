//! What a picture shows, and from where.

use glam::Vec3;

use crate::error::{Place, Result};
use crate::scene::Export;

pub(super) const MAX_STEPS: u32 = 100_000;
const MAX_LENGTH: f32 = 1e9;

/// Which geometry is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// The field itself.
    Raymarch,
    /// Its bake, with the look that the file and its companions give an engine.
    Mesh,
    /// The field left of a divider, and the mesh right of it.
    #[default]
    Split,
    /// The mesh's distance from the field's surface, as a heat map.
    Diff,
    /// The field near the eye, and the mesh beyond.
    Hybrid,
}

/// How surfaces are coloured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shading {
    /// Ground under a sky.
    #[default]
    Lit,
    /// The normal's x, y and z as red, green and blue.
    Normals,
    /// Five lights: +X red, −X pink, +Y green, +Z dark blue and −Z light blue.
    Lights,
    /// How many steps each ray took, as a heat map.
    Steps,
}

/// The settings of a picture. Start from [`Options::default`]. Lengths are metres, unless they say otherwise.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Which geometry is drawn.
    pub view: View,
    /// How it is coloured.
    pub shading: Shading,
    /// What the window bakes for, over the scene's `[export]`. A [`Renderer`](super::Renderer) shows the bake that it is given.
    pub export: Export,

    /// The time of day, instead of the scene's. Past 24 it is the next day, whose clouds have drifted on.
    pub hour: Option<f32>,
    /// How far the sandstorm has faded in, from 0 to 1, instead of what the scene says.
    pub storm: Option<f32>,
    /// How long the window has shown the storm, which moves it on from the scene's time.
    pub(super) storm_seconds: f32,

    /// Where the camera stands. By default it frames the whole surface.
    pub eye: Option<[f32; 3]>,
    /// What it looks at. By default, the middle of the surface.
    pub target: Option<[f32; 3]>,
    /// The vertical field of view, in degrees.
    pub fov: f32,
    /// Makes rays parallel. The picture spans what it would span at the target in perspective.
    pub orthographic: bool,

    /// The level that every tile shows.
    pub level: usize,
    /// Instead, each tile shows its coarsest level whose error is at most this many pixels.
    pub screen_error: Option<f32>,

    /// Draws the mesh's edges.
    pub wireframe: bool,
    /// Draws the seams between tiles.
    pub tile_borders: bool,
    /// Colours each tile by its level.
    pub level_colours: bool,
    /// Draws lines of equal height, this far apart.
    pub contours: Option<f32>,

    /// Where [`View::Split`] is divided, from 0 at the left to 1 at the right.
    pub divider: f32,
    /// The distance at which [`View::Diff`] is hottest. By default, twice the scene's tolerance.
    pub range: Option<f32>,
    /// The distance from the eye at which [`View::Hybrid`] turns to the mesh. By default, that of the target.
    pub handover: Option<f32>,

    /// The most steps that a ray may take.
    pub steps: u32,
    /// How far a ray goes. By default, through the bounds.
    pub distance: Option<f32>,
    /// A ray's shortest step, in pixels. Anything thinner may be missed.
    pub epsilon: f32,
    /// Marches one ray for four pixels, except along outlines.
    pub half_resolution: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            view: View::default(),
            shading: Shading::default(),
            export: Export::new(),
            hour: None,
            storm: None,
            storm_seconds: 0.0,
            eye: None,
            target: None,
            fov: 45.0,
            orthographic: false,
            level: 0,
            screen_error: None,
            wireframe: false,
            tile_borders: false,
            level_colours: false,
            contours: None,
            divider: 0.5,
            range: None,
            handover: None,
            steps: 2000,
            distance: None,
            epsilon: 0.5,
            half_resolution: false,
        }
    }
}

impl Options {
    /// Refuses numbers that no picture can be drawn with.
    pub fn validate(&self) -> Result<()> {
        self.export.validate()?;
        let lengths = [
            ("screen error", self.screen_error),
            ("contour spacing", self.contours),
            ("range", self.range),
            ("handover", self.handover),
            ("distance", self.distance),
            ("epsilon", Some(self.epsilon)),
        ];
        for (name, length) in lengths {
            let is_sound = length.is_none_or(|length| (MAX_LENGTH.recip()..=MAX_LENGTH).contains(&length));
            require(is_sound, &format!("the {name} must be from 1e-9 to 1e9"))?;
        }
        let is_near = |point: [f32; 3]| Vec3::from(point).abs().cmple(Vec3::splat(MAX_LENGTH)).all();
        require(self.eye.into_iter().chain(self.target).all(is_near), "the eye and the target must be within ±1e9")?;
        require(self.eye.is_none() || self.eye != self.target, "the eye and the target must differ")?;
        require((1.0..=170.0).contains(&self.fov), "the field of view must be from 1 to 170 degrees")?;
        require(self.hour.is_none_or(|hour| hour.abs() <= 1e4), "the hour must be within ±10,000")?;
        require(self.storm.is_none_or(|storm| (0.0..=1.0).contains(&storm)), "the storm must be from 0 to 1")?;
        require((0.0..=1.0).contains(&self.divider), "the divider must be from 0 to 1")?;
        require((1..=MAX_STEPS).contains(&self.steps), &format!("the step limit must be from 1 to {MAX_STEPS}"))
    }
}

pub(super) fn require(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Place::default().invalid(cause)) }
}
