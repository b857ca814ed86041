//! Grey images, from PNG and EXR files.

use std::error::Error;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use exr::prelude::{MetaData, ReadChannels, ReadLayers};

use super::text;
use crate::error::{Place, Result};

/// For all of a scene's images. As floats, beside the longest sphere list, they fit any adapter's binding.
pub(super) const MAX_PIXELS: usize = 20_000_000;
/// An EXR is decoded with all of its channels.
const MAX_SAMPLES: usize = 5 * MAX_PIXELS;
const PNG_START: &[u8] = b"\x89PNG";
const EXR_START: &[u8] = &[0x76, 0x2f, 0x31, 0x01];

/// An image that lies on the ground about the origin, with its first row toward -Z.
#[derive(Clone)]
pub(crate) struct Image {
    pub columns: usize,
    /// Row after row. Black is 0 and white is 1.
    pub values: Arc<[f32]>,
    /// Along X and Z.
    pub size: [f32; 2],
    pub file: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Alpha {
    Ignored,
    /// What is transparent is black.
    Darkens,
}

enum Fault {
    Corrupt(Box<dyn Error>),
    TooLarge(String),
}

impl<E: Error + 'static> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Corrupt(error.into())
    }
}

/// The number of columns, and the values.
type Decoded = std::result::Result<(usize, Vec<f32>), Fault>;

impl Image {
    pub(super) fn new(columns: usize, values: impl IntoIterator<Item = f32>, size: [f32; 2]) -> Self {
        Self { columns, values: values.into_iter().collect(), size, file: None }
    }

    pub(super) fn read(path: &Path, size: [f32; 2], alpha: Alpha, named_at: Place) -> Result<Self> {
        let (bytes, name) = (text::bytes(path, text::DATA_LIMIT, named_at.clone())?, path.display());
        let decoded = match bytes.get(..4) {
            Some(PNG_START) => png(&bytes, alpha),
            Some(EXR_START) => exr(&bytes),
            _ => return Err(named_at.invalid(format!("{name} is neither a PNG nor an EXR image: save it as one"))),
        };
        match decoded {
            Ok((columns, values)) => Ok(Self { file: Some(path.to_owned()), ..Self::new(columns, values, size) }),
            Err(Fault::Corrupt(cause)) => Err(named_at.invalid(format!("{name} cannot be decoded: {cause}"))),
            Err(Fault::TooLarge(cause)) => Err(named_at.too_large(format!("{name} {cause}"))),
        }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Image").field("columns", &self.columns).field("file", &self.file).finish_non_exhaustive()
    }
}

/// Goes by the header, before anything is allocated.
fn check_size(columns: usize, rows: usize, channels: usize) -> std::result::Result<(), Fault> {
    let pixels = columns.saturating_mul(rows);
    if pixels > MAX_PIXELS {
        Err(Fault::TooLarge(format!("has {columns} × {rows} pixels, over the limit of {MAX_PIXELS}: scale it down")))
    } else if pixels.saturating_mul(channels) > MAX_SAMPLES {
        Err(Fault::TooLarge(format!("has {channels} channels, too many for its size: save the heights alone")))
    } else {
        Ok(())
    }
}

/// By the weights of Rec. 709, and exact where the three agree.
fn grey(red: f32, green: f32, blue: f32) -> f32 {
    green + 0.2126 * (red - green) + 0.0722 * (blue - green)
}

fn png(bytes: &[u8], alpha: Alpha) -> Decoded {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let (columns, rows) = decoder.read_header_info()?.size();
    check_size(columns as usize, rows as usize, 1)?;
    let mut reader = decoder.read_info()?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut pixels)?;

    let (channels, is_wide) = (frame.color_type.samples(), frame.bit_depth == png::BitDepth::Sixteen);
    let value = |pixel: &[u8]| {
        let channel = |index: usize| match is_wide {
            true => f32::from(u16::from_be_bytes([pixel[2 * index], pixel[2 * index + 1]])) / 65535.0,
            false => f32::from(pixel[index]) / 255.0,
        };
        let value = if channels < 3 { channel(0) } else { grey(channel(0), channel(1), channel(2)) };
        if channels % 2 == 0 && alpha == Alpha::Darkens { value * channel(channels - 1) } else { value }
    };
    let values = pixels[..frame.buffer_size()].chunks_exact(channels << usize::from(is_wide)).map(value);
    Ok((frame.width as usize, values.collect()))
}

/// An EXR's colours are already multiplied by its alpha.
fn exr(bytes: &[u8]) -> Decoded {
    for header in MetaData::read_from_buffered(bytes, false)?.headers {
        check_size(header.layer_size.0, header.layer_size.1, header.channels.list.len())?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let layer = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes))?.layer_data;
    let channels = &layer.channel_data.list;
    let named = |name: &str| channels.iter().find(|channel| channel.name.eq_case_insensitive(name));
    let first_but_alpha = channels.iter().find(|channel| !channel.name.eq_case_insensitive("A"));
    let values = match (["R", "G", "B"].map(named), named("Y").or(first_but_alpha).or(channels.first())) {
        ([Some(red), Some(green), Some(blue)], _) => {
            let [red, green, blue] = [red, green, blue].map(|channel| channel.sample_data.values_as_f32());
            red.zip(green).zip(blue).map(|((red, green), blue)| grey(red, green, blue)).collect()
        }
        (_, only) => only.into_iter().flat_map(|channel| channel.sample_data.values_as_f32()).collect(),
    };
    Ok((layer.size.0, values))
}
