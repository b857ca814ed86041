//! A seeded spread of copies, as it is asked for. `crate::settle` finds the places.

use std::path::Path;

use super::{Image, Input, Origin, material};
use crate::error::Result;

/// Spreads copies of a shape over a region, by chance. The same seed gives the same places on every device.
///
/// ```
/// use dunebake::{Landing, Scatter, Shape};
///
/// let boulders = Shape::variants([Shape::sphere(0.8), Shape::rounded_cuboid([2.0, 1.2, 1.5], 0.4)])
///     .scatter(Scatter::density(0.02).spacing(3.0).scale(0.6, 1.5).slope(0.0, 30.0))
///     .dropped(Landing::new().sink(0.2).tilt(1.0));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Scatter {
    pub(crate) amount: Amount,
    pub(crate) region: Option<[[f32; 2]; 2]>,
    pub(crate) spacing: f32,
    pub(crate) scale: [f32; 2],
    pub(crate) turn: [[f32; 3]; 2],
    pub(crate) seed: u32,
    pub(crate) slope: Option<[f32; 2]>,
    pub(crate) height: Option<[f32; 2]>,
    pub(crate) avoid: Vec<String>,
    pub(crate) mask: Option<Image>,
    pub(crate) origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Amount {
    Count(u32),
    /// To the square metre.
    Density(f32),
}

impl Scatter {
    /// This many copies. An edit that costs one its place can move others anywhere.
    pub fn count(count: u32) -> Self {
        Self {
            amount: Amount::Count(count),
            region: None,
            spacing: 0.0,
            scale: [1.0; 2],
            turn: [[0.0; 3], [0.0, 360.0, 0.0]],
            seed: 0,
            slope: None,
            height: None,
            avoid: Vec::new(),
            mask: None,
            origin: Origin::default(),
        }
    }

    /// This many copies to the square metre, wherever they may stand. An edit moves only those near it.
    pub fn density(density: f32) -> Self {
        Self { amount: Amount::Density(density), ..Self::count(0) }
    }

    /// Spreads them between two `[x, z]` corners in the shape's parent's space. The default is the scene's bounds.
    pub fn region(self, min: [f32; 2], max: [f32; 2]) -> Self {
        Self { region: Some([min, max]), ..self }
    }

    /// Sets the least distance between two copies' origins, as seen from above.
    pub fn spacing(self, spacing: f32) -> Self {
        Self { spacing, ..self }
    }

    /// Scales each copy by a factor in this range.
    pub fn scale(self, least: f32, greatest: f32) -> Self {
        Self { scale: [least, greatest], ..self }
    }

    /// Turns each copy by degrees between these, about X, then Y, then Z. The default is any way about Y.
    pub fn turn(self, least: [f32; 3], greatest: [f32; 3]) -> Self {
        Self { turn: [least, greatest], ..self }
    }

    /// Picks other places.
    pub fn seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// Keeps to ground whose slope is in this range, in degrees from level.
    pub fn slope(self, least: f32, greatest: f32) -> Self {
        Self { slope: Some([least, greatest]), ..self }
    }

    /// Keeps to ground whose y in the world is in this range. Copies that are not dropped float within it.
    pub fn height(self, least: f32, greatest: f32) -> Self {
        Self { height: Some([least, greatest]), ..self }
    }

    /// Keeps off ground of this material. It can be called for several.
    pub fn avoid(mut self, material: &str) -> Self {
        self.avoid.push(material::key(material));
        self
    }

    /// Lays a grid of values over the region, with its first row at -Z. Each is the chance that a copy stays there.
    pub fn mask(self, columns: usize, values: impl IntoIterator<Item = f32>) -> Self {
        Self { mask: Some(Image::new(columns, values, [1.0; 2])), ..self }
    }

    /// A [`mask`](Self::mask) from an image file. No copy stands on what is black or transparent.
    pub fn mask_file(self, path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { mask: Some(Self::read_mask(&Input::on_disk(path))?), ..self })
    }

    pub(super) fn read_mask(input: &Input) -> Result<Image> {
        Image::read_mask(input, [1.0; 2])
    }

    /// As given, or else that of the scene's bounds.
    pub(crate) fn corners(&self, bounds: Option<[[f32; 3]; 2]>) -> Option<[[f32; 2]; 2]> {
        self.region.or(bounds.map(|corners| corners.map(|[x, _, z]| [x, z])))
    }
}
