//! The pixels of a PNG, JPEG or EXR file.

use std::error::Error;
use std::io::Cursor;
use std::path::Path;

use exr::prelude::{MetaData, ReadChannels, ReadLayers};
use zune_jpeg::zune_core::{colorspace::ColorSpace, options::DecoderOptions};

use super::text;
use crate::error::{Place, Result};

/// An EXR is decoded with all of its channels, which may be this many at the largest size.
const MOST_CHANNELS: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct Pixel {
    /// Black is 0 and white is 1.
    pub colour: [f32; 3],
    /// What the colour has yet to be multiplied by.
    pub alpha: f32,
    /// False where a colour would be sRGB.
    pub is_linear: bool,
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

type Decoded<T> = std::result::Result<(usize, Vec<T>), Fault>;

/// The number of columns, and what becomes of each pixel, row after row.
pub(super) fn read<T>(
    path: &Path,
    most_pixels: usize,
    named_at: Place,
    convert: impl Fn(Pixel) -> T,
) -> Result<(usize, Vec<T>)> {
    let (bytes, name) = (text::bytes(path, text::DATA_LIMIT, named_at.clone())?, path.display());
    let decoded = match bytes[..] {
        [0x89, b'P', b'N', b'G', ..] => png(&bytes, most_pixels, convert),
        [0xff, 0xd8, ..] => jpeg(&bytes, most_pixels, convert),
        [0x76, 0x2f, 0x31, 0x01, ..] => exr(&bytes, most_pixels, convert),
        _ => return Err(named_at.invalid(format!("{name} is not a PNG, JPEG or EXR image: save it as one"))),
    };
    decoded.map_err(|fault| match fault {
        Fault::Corrupt(cause) => named_at.invalid(format!("{name} cannot be decoded: {cause}")),
        Fault::TooLarge(cause) => named_at.too_large(format!("{name} {cause}")),
    })
}

/// Goes by the header, before anything is allocated.
fn check_size([columns, rows]: [usize; 2], channels: usize, most: usize) -> std::result::Result<(), Fault> {
    let pixels = columns.saturating_mul(rows);
    if pixels == 0 {
        Err(Fault::Corrupt("it has no pixels".into()))
    } else if pixels > most {
        Err(Fault::TooLarge(format!("has {columns} × {rows} pixels, over the limit of {most}: scale it down")))
    } else if pixels.saturating_mul(channels) > MOST_CHANNELS * most {
        Err(Fault::TooLarge(format!("has {channels} channels, too many for its size: save those that matter alone")))
    } else {
        Ok(())
    }
}

fn png<T>(bytes: &[u8], most: usize, convert: impl Fn(Pixel) -> T) -> Decoded<T> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let (columns, rows) = decoder.read_header_info()?.size();
    check_size([columns as usize, rows as usize], 1, most)?;
    let mut reader = decoder.read_info()?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut pixels)?;

    let (channels, is_wide) = (frame.color_type.samples(), frame.bit_depth == png::BitDepth::Sixteen);
    let value = |pixel: &[u8]| {
        let channel = |index: usize| match is_wide {
            true => f32::from(u16::from_be_bytes([pixel[2 * index], pixel[2 * index + 1]])) / 65535.0,
            false => f32::from(pixel[index]) / 255.0,
        };
        let colour = if channels < 3 { [channel(0); 3] } else { [0, 1, 2].map(channel) };
        convert(Pixel { colour, alpha: if channels % 2 == 0 { channel(channels - 1) } else { 1.0 }, is_linear: false })
    };
    let values = pixels[..frame.buffer_size()].chunks_exact(channels << usize::from(is_wide)).map(value);
    Ok((frame.width as usize, values.collect()))
}

fn jpeg<T>(bytes: &[u8], most: usize, convert: impl Fn(Pixel) -> T) -> Decoded<T> {
    let options = DecoderOptions::default().set_strict_mode(true).jpeg_set_out_colorspace(ColorSpace::RGB);
    let options = options.set_max_width(u16::MAX.into()).set_max_height(u16::MAX.into());
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(Cursor::new(bytes), options);
    decoder.decode_headers()?;
    let (columns, rows) = decoder.output_dimensions().unwrap_or_default();
    check_size([columns, rows], 1, most)?;
    let pixel = |rgb: &[u8; 3]| Pixel { colour: rgb.map(|it| f32::from(it) / 255.0), alpha: 1.0, is_linear: false };
    Ok((columns, decoder.decode()?.as_chunks().0.iter().map(pixel).map(convert).collect()))
}

/// An EXR's colours are already multiplied by its alpha.
fn exr<T>(bytes: &[u8], most: usize, convert: impl Fn(Pixel) -> T) -> Decoded<T> {
    for header in MetaData::read_from_buffered(bytes, false)?.headers {
        check_size([header.layer_size.0, header.layer_size.1], header.channels.list.len(), most)?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let layer = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes))?.layer_data;
    let channels = &layer.channel_data.list;
    let named = |name: &str| channels.iter().find(|channel| channel.name.eq_case_insensitive(name));
    let first_but_alpha = channels.iter().find(|channel| !channel.name.eq_case_insensitive("A"));
    let chosen = match (["R", "G", "B"].map(named), named("Y").or(first_but_alpha).or(channels.first())) {
        ([Some(red), Some(green), Some(blue)], _) => [red, green, blue],
        (_, Some(only)) => [only; 3],
        (_, None) => return Err(Fault::Corrupt("it has no channel".into())),
    };
    let [red, green, blue] = chosen.map(|channel| channel.sample_data.values_as_f32());
    let pixel = |((red, green), blue)| convert(Pixel { colour: [red, green, blue], alpha: 1.0, is_linear: true });
    Ok((layer.size.0, red.zip(green).zip(blue).map(pixel).collect()))
}
