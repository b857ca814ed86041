//! The pixels of an image file, a run at a time, so that a large one is never held twice.

mod exr;
mod geo;
mod photo;
pub(super) mod raw;
mod tiff;
mod units;

use std::error::Error;
use std::io::{BufRead, BufReader};

pub(super) use self::raw::Layout;
use super::input::{self, Reader};
use crate::error::Result;

/// Some formats are decoded with all of their channels, which may be this many at the largest size.
const MOST_CHANNELS: usize = 5;

/// Red, green, blue and alpha, as the numbers that the file holds. Grey is in all three.
pub(super) type Pixel = [f32; 4];
/// Is given the index of a run's first pixel, counted row after row, and the run.
pub(super) type Sink<'a> = &'a mut dyn FnMut(usize, &[Pixel]);
type Input = BufReader<Box<dyn Reader>>;
/// A failure is its cause.
type Decoded<T> = std::result::Result<T, Box<dyn Error>>;
type Decoder = Box<dyn FnOnce(Sink<'_>) -> Decoded<()>>;

/// The type of an image's numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Depth {
    Unsigned(u32),
    Signed(u32),
    Float,
}

impl Depth {
    /// The number that counts as 1.
    pub fn white(self) -> f32 {
        if let Self::Unsigned(bits) = self { ((1_u64 << bits) - 1) as f32 } else { 1.0 }
    }
}

/// What a file says before its pixels.
#[derive(Clone)]
pub(super) struct Header {
    pub columns: usize,
    pub rows: usize,
    /// How many are decoded for each pixel.
    channels: usize,
    pub depth: Depth,
    pub is_colour: bool,
    /// Which of a pixel's numbers are its own, and whether the last says how opaque it is. A TIFF's may be any band.
    pub has: [bool; 4],
    pub has_alpha: bool,
    pub no_data: Option<f32>,
    /// For each of a pixel's numbers, the factor and the summand that turn it into metres.
    pub to_metres: [Option<[f64; 2]>; 4],
    /// In metres, from the first pixel's centre to the last one's, along a row and along a column.
    pub extent: Option<[f32; 2]>,
    /// What was chosen for the user, and what else there is.
    pub doubt: Option<String>,
}

impl Header {
    fn new(columns: usize, rows: usize, channels: usize, depth: Depth) -> Self {
        let (no_data, to_metres, extent, doubt) = Default::default();
        let has_alpha = channels == 2 || channels == 4;
        let has = [true, true, true, has_alpha];
        Self {
            columns,
            rows,
            channels,
            depth,
            is_colour: channels >= 3,
            has,
            has_alpha,
            no_data,
            to_metres,
            extent,
            doubt,
        }
    }

    pub fn pixels(&self) -> usize {
        self.columns.saturating_mul(self.rows)
    }
}

/// A file of which only the header has been read.
pub(super) struct Raster<'a> {
    pub header: Header,
    decoder: Decoder,
    file: &'a input::Input,
}

impl<'a> Raster<'a> {
    /// A raw file goes by its extension, and the others by their first bytes.
    pub fn open(file: &'a input::Input, layer: Option<&str>, layout: Layout) -> Result<Self> {
        let ((reader, length), named_at) = (file.open()?, file.named_at.clone());
        let mut input = BufReader::new(reader);
        let start = input.fill_buf().map(|bytes| bytes.first_chunk().copied().unwrap_or_default()).unwrap_or([0; 4]);
        let (is_raw, has_layout) = (raw::is_raw(&file.extension()), layout != Layout::default());
        let opened = match start {
            [0x76, 0x2f, 0x31, 0x01] if !is_raw && !has_layout => exr::open(input, layer),
            _ if layer.is_some() => return Err(named_at.invalid("only an EXR has a `layer`")),
            _ if is_raw => raw::open(input, (file, length as usize), layout),
            _ if has_layout => {
                return Err(named_at.invalid("`columns`, `sample` and `byte_order` are for .r16, .raw, .r32 and .hgt"));
            }
            [0x89, b'P', b'N', b'G'] => photo::png(input),
            [0xff, 0xd8, ..] => photo::jpeg(input),
            [b'I', b'I', 42 | 43, 0] | [b'M', b'M', 0, 42 | 43] => tiff::open(input),
            _ => {
                let cause = "is not a PNG, JPEG, EXR or TIFF image, nor named .r16, .raw, .r32 or .hgt: save it as one";
                return Err(file.invalid(cause));
            }
        };
        let (header, decoder) = opened.map_err(|cause| undecodable(file, &*cause))?;
        Ok(Self { header, decoder, file })
    }

    /// Goes by the header, before anything is allocated.
    pub fn at_most(self, most: usize) -> Result<Self> {
        let Header { columns, rows, channels, .. } = self.header;
        let cause = match self.header.pixels() {
            0 => return Err(self.file.invalid("has no pixels")),
            pixels if pixels > most => {
                format!("has {columns} × {rows} pixels, over the limit of {most}: scale it down")
            }
            pixels if pixels.saturating_mul(channels) > MOST_CHANNELS * most => {
                format!("has {channels} channels, too many for its size: save those that matter alone")
            }
            _ => return Ok(self),
        };
        Err(self.file.too_large(cause))
    }

    /// Each run lies within one row.
    pub fn read(self, mut sink: impl FnMut(usize, &[Pixel])) -> Result<()> {
        (self.decoder)(&mut sink).map_err(|cause| undecodable(self.file, &*cause))
    }
}

fn undecodable(file: &input::Input, cause: &dyn Error) -> crate::Error {
    file.invalid(format_args!("cannot be decoded: {cause}"))
}

/// From a pixel's one to four numbers, of which the second of two is alpha.
fn pixel(channels: usize, opaque: f32, number: impl Fn(usize) -> f32) -> Pixel {
    let first = number(0);
    match channels {
        1 => [first, first, first, opaque],
        2 => [first, first, first, number(1)],
        3 => [first, number(1), number(2), opaque],
        _ => [first, number(1), number(2), number(3)],
    }
}
