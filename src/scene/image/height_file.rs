//! How a file is to be read as heights.

use std::path::Path;

use super::Purpose;
use crate::error::Result;
use crate::scene::raster::Layout;
use crate::scene::{Input, Kind, Sample, Shape};

/// Which part of a pixel is its height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channel {
    /// Also a TIFF's first band.
    Red,
    /// Also its second.
    Green,
    /// Also its third.
    Blue,
    /// Also its fourth, or the second of two.
    Alpha,
    /// Metres, as red × 256 + green + blue / 256 - 32768.
    Terrarium,
    /// Metres, as (red × 65536 + green × 256 + blue) / 10 - 10000.
    TerrainRgb,
}

/// A file of heights: PNG, JPEG, EXR, TIFF or GeoTIFF, `.r16`, `.raw`, `.r32` or `.hgt`.
///
/// Unsigned numbers run from 0 to 1, and all others are metres.
///
/// ```no_run
/// use dunebake::{Channel, HeightFile};
///
/// let alps = HeightFile::new("alps.tif").read()?;
/// let tile = HeightFile::new("12-2138-1420.png").channel(Channel::Terrarium).size([6700.0; 2]).read()?;
/// # Ok::<(), dunebake::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct HeightFile {
    pub(in crate::scene) input: Input,
    pub(in crate::scene) size: Option<[f32; 2]>,
    pub(in crate::scene) height: Option<f32>,
    pub(in crate::scene) channel: Option<Channel>,
    pub(in crate::scene) layer: Option<String>,
    pub(in crate::scene) no_data: Option<f32>,
    pub(in crate::scene) layout: Layout,
}

impl HeightFile {
    /// Nothing is read yet.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let (size, height, channel, layer, no_data, layout) = Default::default();
        Self { input: Input::on_disk(path), size, height, channel, layer, no_data, layout }
    }

    /// From the first pixel to the last, along X and Z. A GeoTIFF and an SRTM tile know their own.
    pub fn size(self, size: [f32; 2]) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Multiplies the values. Where they are metres, the default is 1.
    pub fn height(self, height: f32) -> Self {
        Self { height: Some(height), ..self }
    }

    /// Chooses what of a coloured image is the height.
    pub fn channel(self, channel: Channel) -> Self {
        Self { channel: Some(channel), ..self }
    }

    /// Chooses an EXR's layer, or one channel by its name.
    pub fn layer(self, name: &str) -> Self {
        Self { layer: Some(name.to_owned()), ..self }
    }

    /// Pixels that hold this number are filled from their neighbours.
    pub fn no_data(self, number: f32) -> Self {
        Self { no_data: Some(number), ..self }
    }

    /// The length of a row, for a raw file that is not square.
    pub fn columns(self, columns: usize) -> Self {
        Self { layout: Layout { columns: Some(columns), ..self.layout }, ..self }
    }

    /// The type of a raw file's numbers, where it is not the one that its extension stands for.
    pub fn sample(self, sample: Sample) -> Self {
        Self { layout: Layout { sample: Some(sample), ..self.layout }, ..self }
    }

    /// The order of a raw file's bytes. By default only `.hgt` has the highest first.
    pub fn big_endian(self, is_big_endian: bool) -> Self {
        Self { layout: Layout { is_big_endian: Some(is_big_endian), ..self.layout }, ..self }
    }

    /// Reads it as a [heightmap](Shape::heightmap).
    pub fn read(self) -> Result<Shape> {
        let (image, is_metres) = self.image(Purpose::Heights)?;
        let height = self.height.or(is_metres.then_some(1.0)).ok_or_else(|| {
            self.input.named_at.clone().invalid(format!(
                "`height` is missing: the numbers of {} have no sign, so they run from 0 to 1. If they are metres, \
                 write `height = {}`",
                self.input.path.display(),
                image.grid.unit.recip().round()
            ))
        })?;
        Ok(Shape::new(Kind::Heightmap { image, height }))
    }
}
