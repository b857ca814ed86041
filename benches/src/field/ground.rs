//! Blended terrains. Each is `y` minus a height, so their blend is too.

use glam::Vec2;
use serde::Deserialize;

use super::noise::{self, gradient_noise};
use super::smooth_min;

/// A terrain as the scene file gives it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terrain {
    #[serde(default, rename = "name")]
    _name: String,
    #[serde(default)]
    height: f32,
    #[serde(default)]
    blend: f32,
    noise: Vec<Layer>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Layer {
    #[serde(default)]
    kind: Kind,
    wavelength: Wavelength,
    amplitude: f32,
    octaves: Option<u32>,
    #[serde(default)]
    seed: u32,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Smooth,
    Ridged,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Wavelength {
    Even(f32),
    PerAxis(Vec2),
}

#[derive(Clone)]
pub struct Ground {
    strata: Vec<Stratum>,
}

/// A terrain with its layers unrolled, so that a sample computes no constants.
#[derive(Clone)]
struct Stratum {
    base: f32,
    blend: f32,
    octaves: Vec<Octave>,
}

#[derive(Clone)]
struct Octave {
    kind: Kind,
    frequency: Vec2,
    amplitude: f32,
    seed: u32,
}

impl Ground {
    pub fn new(terrains: &[Terrain]) -> Self {
        let unroll = |terrain: &Terrain| Stratum {
            base: terrain.height,
            blend: terrain.blend,
            octaves: terrain.noise.iter().flat_map(Layer::octaves).collect(),
        };
        Self { strata: terrains.iter().map(unroll).collect() }
    }

    #[inline]
    pub fn height(&self, x: f32, z: f32) -> f32 {
        -self.strata.iter().fold(f32::INFINITY, |depth, stratum| {
            let height = stratum.base + stratum.octaves.iter().map(|octave| octave.height(x, z)).sum::<f32>();
            smooth_min(depth, -height, stratum.blend)
        })
    }

    /// Octaves are independent, so their slopes add as squares: the plain sum would skip far fewer chunks.
    /// A blend is never steeper than its steepest operand.
    pub fn slope_bound(&self) -> f32 {
        let squared = |stratum: &Stratum| stratum.octaves.iter().map(|octave| octave.slope_bound().powi(2)).sum();
        self.strata.iter().map(squared).fold(0.0, f32::max).sqrt()
    }
}

impl Layer {
    fn octaves(&self) -> impl Iterator<Item = Octave> {
        let wavelength = match self.wavelength {
            Wavelength::Even(both) => Vec2::splat(both),
            Wavelength::PerAxis(each) => each,
        };
        (0..self.octaves.unwrap_or(1)).map(move |octave| {
            let scale = (octave as f32).exp2();
            Octave {
                kind: self.kind,
                frequency: scale / wavelength,
                amplitude: self.amplitude / scale,
                seed: self.seed.wrapping_add(octave),
            }
        })
    }
}

impl Octave {
    #[inline]
    fn height(&self, x: f32, z: f32) -> f32 {
        let noise = gradient_noise(x * self.frequency.x, z * self.frequency.y, self.seed);
        match self.kind {
            Kind::Smooth => self.amplitude * noise,
            Kind::Ridged => self.amplitude * (1.0 - 2.0 * noise.abs()),
        }
    }

    fn slope_bound(&self) -> f32 {
        let smooth = noise::SLOPE * self.amplitude.abs() * self.frequency.max_element();
        match self.kind {
            Kind::Smooth => smooth,
            Kind::Ridged => 2.0 * smooth,
        }
    }
}
