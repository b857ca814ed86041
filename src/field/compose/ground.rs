//! Shapes that are a height over a plane: terrain, dunes and images.

use glam::DVec2;

use super::{Composer, Frame, bits};
use crate::field::sine_and_cosine;
use crate::scene::{Dunes, Image, Noise};

const DUNES: &str = include_str!("../../../shaders/dunes.wgsl");
const IMAGE: &str = include_str!("../../../shaders/image.wgsl");
/// The steepest that `gradient_noise` can be: mid-cell along an axis, with the worst four corners.
const NOISE_SLOPE: f64 = 2.75;
/// As in `shaders/dunes.wgsl`.
const REPOSE: f64 = 0.674_508_5;
/// Between two pixels, a Catmull-Rom curve is at most 1.5 times as steep as they are. Across them it adds a quarter.
const OVERSHOOT: f64 = 1.5 * 1.25;

/// A formula in x and z, and a bound on its slope.
pub(super) struct Height {
    pub formula: String,
    pub steepness: f64,
}

impl Composer<'_> {
    /// The distance to ground of this height, and a bound on its slope.
    pub(super) fn ground(&mut self, height: Height, frame: &Frame) -> (String, f64) {
        let Height { formula, steepness } = height;
        (format!("{}.y - {}", frame.point, self.hoisted(formula, frame)), (1.0 + steepness * steepness).sqrt())
    }

    /// Moves a formula in x and z into the `Column`, if it is the same all the way up.
    pub(super) fn hoisted(&mut self, formula: String, frame: &Frame) -> String {
        if !frame.is_upright {
            return format!("({formula})");
        }
        self.heights.push(format!("{formula}, "));
        format!("heights.h{}", self.heights.len() - 1)
    }

    pub(super) fn terrain(&mut self, base: f32, layers: &[Noise], frame: &Frame) -> Height {
        let (first, mut steepness) = (self.tables.len() as u32, 0.0);
        for layer in layers {
            let warp_frequency = layer.warp_frequency();
            for (index, octave) in layer.terms().enumerate() {
                let [x, _, z] = octave.frequency;
                steepness += layer.steepness(&octave, NOISE_SLOPE);
                self.tables.push(bits([x as f32, z as f32, octave.amplitude as f32, layer.warp]));
                self.tables.push([octave.seed, layer.ridged.into(), (index == 0).into(), warp_frequency.to_bits()]);
            }
        }
        let is_warped = layers.iter().any(Noise::is_warped);
        let formula = format!("terrain_height({}.xz, {}u, {is_warped})", frame.point, self.numbers.len());
        self.numbers.push([base.to_bits(), first, self.tables.len() as u32, 0]);
        Height { formula, steepness }
    }

    pub(super) fn dunes(&mut self, dunes: &Dunes, layers: &[Noise], frame: &Frame) -> Height {
        self.include(DUNES);
        let floor = self.terrain(0.0, layers, frame);
        let formula = format!("dune_height({}.xz, {}u) + {}", frame.point, self.numbers.len(), floor.formula);
        let ((sine, cosine), spacing) = (sine_and_cosine(dunes.wind), f64::from(dunes.spacing));
        let (height, sinuosity) = (f64::from(dunes.height) / spacing, f64::from(dunes.sinuosity));
        self.row([cosine / spacing, -sine / spacing, height, sinuosity]);
        self.numbers.push([dunes.spacing.to_bits(), dunes.seed, 0, 0]);
        Height { formula, steepness: dune_steepness(height, sinuosity) + floor.steepness }
    }

    /// A heightmap's outermost pixels lie on its edge. A mask's fill it, as they do in a painting program.
    pub(super) fn image(&mut self, image: &Image, white: f32, is_mask: bool, frame: &Frame) -> Height {
        self.include(IMAGE);
        let pixels = DVec2::new(image.columns as f64, image.rows() as f64);
        let density = (pixels - if is_mask { 0.0 } else { 1.0 }) / DVec2::from(image.size.map(f64::from));
        let formula = format!("image_at({}.xz, {}u, {is_mask})", frame.point, self.numbers.len());
        self.row([density.x, density.y, white.into(), 0.0]);
        self.numbers.push([self.tables.len() as u32, pixels.x as u32, pixels.y as u32, 0]);
        let row = |four: &[f32]| bits(std::array::from_fn(|index| four.get(index).copied().unwrap_or(0.0)));
        self.tables.extend(image.values.chunks(4).map(row));

        let steps = largest_steps(image, is_mask) * if is_mask { 1.0 } else { OVERSHOOT };
        Height { formula, steepness: (steps * density).length() * f64::from(white.abs()) }
    }
}

/// Bounds the gradient of `dune_row`, term by term. Joining rows makes nothing steeper.
fn dune_steepness(height: f64, sinuosity: f64) -> f64 {
    // The first and second derivatives of the narrowest bow, and of the drift.
    let (bow, drift) = ([3.08 / 1.3, 32.0 / (1.3 * 1.3)], [1.5 / 2.3, 6.0 / (2.3 * 2.3)]);
    let [turn, curve] = [0, 1].map(|order| sinuosity * (0.9 * drift[order] + 0.65 * bow[order]));
    let slip_face = REPOSE + 0.5 * height * curve;
    let climb = 1.54 * (1.0 + turn * turn).sqrt() / (1.0 - height / REPOSE);
    let stature = 1.275 * 0.4 * sinuosity * 1.5 / 3.1;
    slip_face.max(height * (climb + stature + 2.0 * sinuosity * sinuosity * bow[0]))
}

/// Between neighbouring pixels, along X and along Z. A mask has black all around.
fn largest_steps(image: &Image, is_mask: bool) -> DVec2 {
    let step = |a: &[f32], b: &[f32]| a.iter().zip(b).fold(0.0_f32, |most, (a, b)| most.max((a - b).abs()));
    let rows = || image.values.chunks(image.columns);
    let along_x = rows().map(|row| step(row, &row[1..])).fold(0.0, f32::max);
    let along_z = step(&image.values, &image.values[image.columns..]);
    let sides = rows().flat_map(|row| [row[0], row[row.len() - 1]]).fold(0.0, f32::max);
    let ends = rows().take(1).chain(rows().last()).flatten().copied().fold(0.0, f32::max);
    let [x, z] = if is_mask { [along_x.max(sides), along_z.max(ends)] } else { [along_x, along_z] };
    DVec2::new(x.into(), z.into())
}
