//! Files that are nothing but numbers, as terrain tools and SRTM have them.

use std::io::Read;
use std::path::Path;

use super::{Decoded, Decoder, Depth, Header, Input, Sink, geo};
use crate::scene::input;

/// The type of the numbers in a raw height file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sample {
    /// A byte, for 0 to 1.
    U8,
    /// Two bytes, for 0 to 1.
    U16,
    /// Two bytes with a sign, in metres.
    I16,
    /// A float, in metres.
    F32,
}

/// What a scene says of a raw file. The rest follows from its name and its length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::scene) struct Layout {
    pub columns: Option<usize>,
    pub sample: Option<Sample>,
    pub is_big_endian: Option<bool>,
}

pub(super) fn is_raw(extension: &str) -> bool {
    ["r16", "raw", "r32", "hgt"].contains(&extension)
}

pub(super) fn open(
    mut input: Input,
    (file, bytes): (&input::Input, usize),
    layout: Layout,
) -> Decoded<(Header, Decoder)> {
    let (extension, path) = (file.extension(), file.path.as_path());
    let is_srtm = extension == "hgt";
    let usual = if extension == "r32" { Sample::F32 } else { [Sample::U16, Sample::I16][usize::from(is_srtm)] };
    let (sample, is_big_endian) = (layout.sample.unwrap_or(usual), layout.is_big_endian.unwrap_or(is_srtm));
    let (width, depth) = match sample {
        Sample::U8 => (1, Depth::Unsigned(8)),
        Sample::U16 => (2, Depth::Unsigned(16)),
        Sample::I16 => (2, Depth::Signed(16)),
        Sample::F32 => (4, Depth::Float),
    };
    let columns = layout.columns.unwrap_or((bytes / width).isqrt());
    let rows = layout.columns.map_or(columns, |columns| bytes / width / columns.max(1));
    if columns.checked_mul(rows * width) != Some(bytes) {
        let shape = layout.columns.map_or("a square".into(), |columns| format!("whole rows of {columns}"));
        return Err(format!(
            "its {bytes} bytes are not {shape} of {width}-byte numbers: say what it holds with `columns`, and with \
             `sample = \"u8\"`, \"u16\", \"i16\" or \"f32\""
        )
        .into());
    }
    let mut header = Header::new(columns, rows, 1, depth);
    if is_srtm {
        header.no_data = Some(i16::MIN.into());
        header.extent = south_edge(path).map(|south| geo::metres_in_degree(south + 0.5).map(|metres| metres as f32));
    }
    let decode = move |sink: Sink<'_>| {
        let mut row = vec![0; columns * width];
        let number = |bytes: &mut [u8]| {
            if is_big_endian {
                bytes.reverse();
            }
            match (sample, &*bytes) {
                (Sample::I16, &[a, b]) => i16::from_le_bytes([a, b]).into(),
                (_, &[a, b]) => u16::from_le_bytes([a, b]).into(),
                (_, &[a, b, c, d]) => f32::from_le_bytes([a, b, c, d]),
                (_, byte) => byte[0].into(),
            }
        };
        for first in (0..rows).map(|row| row * columns) {
            input.read_exact(&mut row)?;
            sink(first, &Vec::from_iter(row.chunks_exact_mut(width).map(number).map(|it| [it, it, it, depth.white()])));
        }
        Ok(())
    };
    Ok((header, Box::new(decode)))
}

/// An SRTM tile spans one degree each way, and is named for its corner, as in `N45E006.hgt`.
fn south_edge(path: &Path) -> Option<f64> {
    let name = path.file_name()?.to_str()?.to_uppercase();
    let degrees = f64::from(name.get(1..3)?.parse::<u8>().ok().filter(|&degrees| degrees <= 90)?);
    [("N", degrees), ("S", -degrees)].into_iter().find(|(side, _)| name.starts_with(side)).map(|(_, south)| south)
}
