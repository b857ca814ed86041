//! Shapes that are a height over a plane: terrain, dunes and images.

use std::sync::Arc;

use glam::DVec2;

use super::{Form, Forms, Hull, STEP_COST};
use crate::field::bits;
use crate::scene::{Dunes, Image, Noise, sine_and_cosine};

const DUNES: &str = include_str!("../../../shaders/dunes.wgsl");
const IMAGE: &str = include_str!("../../../shaders/image.wgsl");
/// The steepest that `gradient_noise` can be: mid-cell along an axis, with the worst four corners.
const NOISE_SLOPE: f64 = 2.75;
/// As in `shaders/dunes.wgsl`.
const REPOSE: f64 = 0.674_508_5;
/// In heights. A row's windward slope climbs to 1.275, and the fillets add at most 0.2.
const TALLEST_DUNE: f32 = 1.5;
/// Between two pixels, a Catmull-Rom curve is at most 1.5 times as steep as they are. Across them it adds a quarter.
const OVERSHOOT: f64 = 1.5 * 1.25;
/// The sum of the sizes of a bicubic sample's weights, at most.
const GREATEST_GAIN: f32 = 1.25 * 1.25;
pub(super) const IMAGE_COST: f32 = 16.0;

/// A formula in x and z.
pub(super) struct Height {
    formula: String,
    words: [u32; 4],
    /// The least and the greatest that it can be.
    range: [f32; 2],
    steepness: f64,
    cost: f32,
}

impl Height {
    pub fn ground(self, hoist: impl FnOnce(String) -> String) -> Form {
        let Self { formula, words, range: [low, top], steepness, cost } = self;
        let form = Form::solid(&format!("(p.y - {})", hoist(formula)), words, Hull::Ground { top, slack: top - low });
        Form { slope: (1.0 + steepness * steepness).sqrt(), cost: STEP_COST + cost, ..form }
    }
}

impl Forms<'_> {
    pub(super) fn terrain(&mut self, base: f32, layers: &[Noise]) -> Height {
        let (mut rows, mut steepness, mut amplitude) = (Vec::new(), 0.0, 0.0);
        for layer in layers {
            let warp_frequency = layer.warp_frequency();
            for (index, octave) in layer.terms().enumerate() {
                let [x, _, z] = octave.frequency;
                steepness += layer.steepness(&octave, NOISE_SLOPE);
                amplitude += 1.001 * octave.amplitude.abs() as f32;
                rows.push(bits([x as f32, z as f32, octave.amplitude as f32, layer.warp]));
                rows.push([octave.seed, layer.ridged.into(), (index == 0).into(), warp_frequency.to_bits()]);
            }
        }
        let (count, is_warped) = (rows.len() as u32, layers.iter().any(Noise::is_warped));
        let first = self.buffers.table(rows);
        Height {
            formula: format!("terrain_height(p.xz, it.form, {is_warped})"),
            words: [base.to_bits(), first, first + count, 0],
            range: [base - amplitude, base + amplitude],
            steepness,
            cost: count as f32 * if is_warped { 6.0 } else { 3.0 },
        }
    }

    pub(super) fn dunes(&mut self, dunes: &Dunes, layers: &[Noise]) -> Height {
        self.library.files.insert(DUNES);
        let Height { formula, words: [base, first, end, _], range: [low, high], steepness, cost } =
            self.terrain(0.0, layers);
        let ((sine, cosine), spacing) = (sine_and_cosine(dunes.wind.into()), f64::from(dunes.spacing));
        let (height, sinuosity) = (f64::from(dunes.height) / spacing, f64::from(dunes.sinuosity));
        let form = bits([cosine / spacing, -sine / spacing, height, sinuosity].map(|number| number as f32));
        Height {
            formula: format!("(dune_height(p.xz, it.form.w) + {formula})"),
            words: [base, first, end, self.buffers.table([form, [dunes.spacing.to_bits(), dunes.seed, 0, 0]])],
            range: [low, high + TALLEST_DUNE * dunes.height],
            steepness: dune_steepness(height, sinuosity) + steepness,
            cost: cost + 40.0,
        }
    }

    pub(super) fn heightmap(&mut self, image: &Image, white: f32) -> Height {
        let (row, steepness) = self.image(image, white, false);
        let [low, high] = image.extremes.range;
        let (middle, reach) = (low.midpoint(high) * white, ((high - low) / 2.0 * white).abs() * GREATEST_GAIN);
        Height {
            formula: "image_at(p.xz, it.form.w, false, false)".into(),
            words: [0, 0, 0, row],
            range: [middle - reach, middle + reach],
            steepness,
            cost: IMAGE_COST,
        }
    }

    /// A B-spline is never steeper than its pixels. A drift that has not been settled lies far below.
    pub(super) fn sand_drift(&mut self, surface: Option<&Image>) -> Height {
        match surface {
            Some(image) => {
                Height { formula: "image_at(p.xz, it.form.w, true, false)".into(), ..self.heightmap(image, 1.0) }
            }
            None => self.terrain(-1e9, &[]),
        }
    }

    /// Stores an image, and returns its row and a bound on its slope.
    ///
    /// A heightmap's outermost pixels lie on its edge. A mask's fill it, as they do in a painting program.
    pub(super) fn image(&mut self, image: &Image, white: f32, is_mask: bool) -> (u32, f64) {
        self.library.files.insert(IMAGE);
        let Image { grid, extremes, .. } = image;
        let pixels = DVec2::new(grid.columns as f64, grid.rows() as f64);
        let density = (pixels - if is_mask { 0.0 } else { 1.0 }) / DVec2::from(image.size.map(f64::from));
        let row = |four: &[u32]| std::array::from_fn(|index| four.get(index).copied().unwrap_or(0));
        let is_bound = self.buffers.pixels.as_ref().is_some_and(|bound| Arc::ptr_eq(bound, grid));
        let first = if is_bound { 0 } else { self.buffers.table(grid.words.chunks(4).map(row)) };
        let scale = bits([density.x as f32, density.y as f32, white * grid.unit, grid.zero]);
        let row = self.buffers.table([scale, [first, pixels.x as u32, pixels.y as u32, grid.bits as u32]]);

        // A mask has black all around.
        let [steps, rim] = [extremes.steps, extremes.rim].map(|both| DVec2::from(both.map(f64::from)));
        let steps = if is_mask { steps.max(rim) } else { steps * OVERSHOOT };
        (row, (steps * density).length() * f64::from(white.abs()))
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
