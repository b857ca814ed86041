//! The two forms of a glTF file: one .glb, or a .gltf with its .bin.

use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::{Format, Tile, document};
use crate::error::{Error, Place, Result};
use crate::output::{self, Writer, marks, named};

/// The header holds the file's length in 32 bits.
pub(crate) const MAX_BYTES: u64 = u32::MAX as u64;
const FRAMING_BYTES: u64 = 12 + 8 + 8;
pub(super) const RESERVED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub(crate) fn write_glb(writer: &Writer, path: &Path, tiles: &[Tile], format: &Format) -> Result<()> {
    writer.replace(path, named, glb(path, tiles, format)?)
}

pub(crate) fn glb_bytes(tiles: &[Tile], format: &Format) -> Result<Vec<u8>> {
    let (name, mut bytes) = (Path::new("the .glb"), Vec::new());
    glb(name, tiles, format)?(&mut bytes).map_err(Error::writing(name)).map(|()| bytes)
}

/// What writes the file. The path is for messages.
pub(super) fn glb<'a>(
    path: &Path,
    tiles: &'a [Tile],
    format: &'a Format,
) -> Result<impl FnOnce(&mut dyn Write) -> io::Result<()> + use<'a>> {
    let (mut json, buffer) = document::describe(tiles, format, None).map_err(Error::writing(path))?;
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = file_length(path, json.len() as u64, buffer.length)?;

    Ok(move |out: &mut dyn Write| {
        out.write_all(&[*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].concat())?;
        out.write_all(&[(json.len() as u32).to_le_bytes(), *b"JSON"].concat())?;
        out.write_all(&json)?;
        out.write_all(&[(buffer.length as u32).to_le_bytes(), *b"BIN\0"].concat())?;
        buffer.write(out)
    })
}

/// Neither file is replaced until both are written.
pub(super) fn write_gltf(writer: &Writer, path: &Path, tiles: &[Tile], format: &Format) -> Result<()> {
    let bin = path.with_extension("bin");
    let uri = percent_encode(bin.file_name().unwrap_or_default().as_encoded_bytes(), RESERVED_IN_URI).to_string();
    let (json, buffer) = document::describe(tiles, format, Some(uri)).map_err(Error::writing(path))?;
    let mut writer = writer.clone();
    let json = writer.draft(path, named, |out| out.write_all(&json))?;
    let buffer = writer.draft(&bin, |bin| marks::is_buffer_of(path, bin), |out| buffer.write(out))?;
    output::publish([buffer, json])
}

fn file_length(path: &Path, json_bytes: u64, buffer_bytes: u64) -> Result<u32> {
    let length = FRAMING_BYTES + json_bytes + buffer_bytes;
    u32::try_from(length).map_err(|_| {
        Place::new(Some(path), None).too_large(format!(
            "the meshes take {:.1} GiB, and a .glb holds at most 4 GiB: raise `tolerance`, or bake smaller bounds",
            length as f64 / f64::from(1 << 30)
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_over_four_gibibytes_is_refused() {
        let path = Path::new("world.glb");
        assert_eq!(file_length(path, 4, MAX_BYTES - 35).unwrap(), u32::MAX - 3);
        let message = file_length(path, 4, MAX_BYTES - 31).unwrap_err().to_string();
        assert!(message.starts_with("world.glb: ") && message.contains("at most 4 GiB"), "{message}");
    }
}
