//! A material's map, at every size down to one texel.

use std::path::PathBuf;
use std::sync::Arc;

use super::raster::{Depth, Layout, Pixel, Raster};
use super::{Input, Map, colour};
use crate::error::Result;

const MAX_FILE_PIXELS: usize = 8192 * 8192;
/// A larger image is halved until it fits.
pub(super) const MAX_KEPT_PIXELS: usize = 2048 * 2048;
/// So is a longer strip, or an atlas that holds it would be too large for some GPUs.
const MAX_KEPT_SIDE: usize = 4096;

/// Cheap to clone.
#[derive(Clone)]
pub(crate) struct Texture {
    /// The largest first.
    pub levels: Arc<[MipLevel]>,
    pub file: PathBuf,
}

#[derive(PartialEq)]
pub(crate) struct MipLevel {
    pub columns: usize,
    /// Row after row, from the top. An albedo's are sRGB. The fourth byte is padding.
    pub texels: Vec<[u8; 4]>,
}

impl Texture {
    pub(super) fn read(input: &Input, map: Map) -> Result<Self> {
        let raster = Raster::open(input, None, Layout::default())?.at_most(MAX_FILE_PIXELS)?;
        let (is_colour, depth, columns) = (map == Map::Albedo, raster.header.depth, raster.header.columns);
        let texel = |&[red, green, blue, _]: &Pixel| {
            let colour = [red, green, blue].map(|number| number / depth.white());
            // Floats are linear light.
            let encoded = if is_colour && depth == Depth::Float { colour.map(colour::srgb) } else { colour };
            let [red, green, blue] = encoded.map(|channel| (channel * 255.0 + 0.5) as u8);
            [red, green, blue, 0]
        };
        let mut texels = vec![[0; 4]; raster.header.pixels()];
        raster.read(|first, run| texels[first..].iter_mut().zip(run).for_each(|(to, pixel)| *to = texel(pixel)))?;
        let levels = MipLevel { columns, texels }.with_halves(is_colour);
        let is_too_large =
            |it: &MipLevel| it.texels.len() > MAX_KEPT_PIXELS || it.columns.max(it.rows()) > MAX_KEPT_SIDE;
        let levels = levels.skip_while(is_too_large).collect();
        Ok(Self { levels, file: input.path.clone() })
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Texture").field("file", &self.file).finish_non_exhaustive()
    }
}

impl MipLevel {
    /// This and each smaller one, down to one texel.
    pub fn with_halves(self, is_colour: bool) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |level| level.halved(is_colour))
    }

    pub fn rows(&self) -> usize {
        self.texels.len() / self.columns
    }

    fn halved(&self, is_colour: bool) -> Option<Self> {
        let [columns, rows] = [self.columns, self.rows()].map(|side| (side / 2).max(1));
        let span = |index: usize, whole: usize, half: usize| index * whole / half..(index + 1) * whole / half;
        let texel = |index: usize| {
            let across = span(index % columns, self.columns, columns);
            let lines = span(index / columns, self.rows(), rows).map(|row| &self.texels[row * self.columns..]);
            mean(lines.flat_map(|line| &line[across.clone()]), is_colour)
        };
        (self.texels.len() > 1).then(|| Self { columns, texels: (0..columns * rows).map(texel).collect() })
    }
}

/// Squares are near enough to linear light that a pattern keeps its brightness from afar.
fn mean<'a>(texels: impl Iterator<Item = &'a [u8; 4]>, is_colour: bool) -> [u8; 4] {
    let (sum, count) = texels.fold((glam::Vec4::ZERO, 0.0), |(sum, count), texel| {
        let value = glam::Vec4::from(texel.map(f32::from));
        (sum + if is_colour { value * value } else { value }, count + 1.0)
    });
    (sum / count).to_array().map(|mean| (if is_colour { mean.sqrt() } else { mean } + 0.5) as u8)
}
