//! How a bake or a picture is known as dunebake's own. A file that cannot be read is not.

use std::fs::File;
use std::io::{BufReader, Read, Seek, Write};
use std::path::Path;

use serde::Deserialize;

/// A glTF's `asset.generator`, and the text of a PNG's [`PNG_KEYWORD`].
pub(crate) const GENERATOR: &str = concat!("dunebake ", env!("CARGO_PKG_VERSION"));
const PNG_KEYWORD: &str = "Software";

#[derive(Deserialize)]
struct Gltf {
    asset: Asset,
    #[serde(default)]
    buffers: Vec<Buffer>,
}

#[derive(Deserialize)]
struct Asset {
    #[serde(default)]
    generator: String,
}

#[derive(Deserialize)]
struct Buffer {
    uri: Option<String>,
    #[serde(rename = "byteLength")]
    length: u64,
}

pub(crate) fn is_bake(path: &Path) -> bool {
    gltf(path).is_some_and(|gltf| is_ours(&gltf.asset.generator))
}

/// For a name under which dunebake has noted a bake. Only a whole glTF of another program is then the user's.
pub(crate) fn is_bake_or_damaged(path: &Path) -> bool {
    gltf(path).is_none_or(|gltf| is_ours(&gltf.asset.generator))
}

/// A .bin has no room for a mark, so its .gltf vouches for it.
pub(crate) fn is_buffer_of(path: &Path, bin: &Path) -> bool {
    let is_it = |buffer: &Buffer| buffer.uri.is_some() && bin.metadata().is_ok_and(|bin| bin.len() == buffer.length);
    gltf(path).is_some_and(|gltf| is_ours(&gltf.asset.generator) && gltf.buffers.iter().any(is_it))
}

/// Red, green and blue bytes, with the mark.
pub(crate) fn write_png(out: impl Write, [width, height]: [u32; 2], pixels: &[u8]) -> Result<(), png::EncodingError> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.add_text_chunk(PNG_KEYWORD.into(), GENERATOR.into())?;
    let mut png = encoder.write_header()?;
    png.write_image_data(pixels)?;
    png.finish()
}

pub(crate) fn is_picture(path: &Path) -> bool {
    let png = File::open(path).ok().and_then(|file| png::Decoder::new(BufReader::new(file)).read_info().ok());
    png.is_some_and(|png| {
        png.info().uncompressed_latin1_text.iter().any(|chunk| chunk.keyword == PNG_KEYWORD && is_ours(&chunk.text))
    })
}

/// The file's first bytes, for the formats that open with their mark.
pub(crate) fn head(path: &Path, length: usize) -> Vec<u8> {
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(length as u64).read_to_end(&mut head));
    head
}

/// Of any version, and with nothing that another program has added.
pub(crate) fn is_ours(generator: &str) -> bool {
    let is_version = |word: &str| word.starts_with(|first: char| first.is_ascii_digit()) && !word.contains(' ');
    generator.strip_prefix("dunebake ").is_some_and(is_version)
}

/// In either form.
fn gltf(path: &Path) -> Option<Gltf> {
    let (mut file, mut header) = (BufReader::new(File::open(path).ok()?), [[0; 4]; 5]);
    file.read_exact(header.as_flattened_mut()).ok()?;
    let json_length = match header {
        [magic, _, _, length, _] if magic == *b"glTF" => u32::from_le_bytes(length).into(),
        _ => file.rewind().map(|()| u64::MAX).ok()?,
    };
    serde_json::from_reader(file.take(json_length)).ok()
}
