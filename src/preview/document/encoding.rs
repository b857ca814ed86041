//! Reads a file as text, and gives new text the file's encoding.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::error::Result;
use crate::scene::input::{DATA_LIMIT, Input};

pub(super) fn read(file: &Path) -> Result<String> {
    let bytes = Input::on_disk(file).bytes(DATA_LIMIT)?;
    Ok(encoding(&bytes).0.decode(&bytes).0.into_owned())
}

/// A file that is not there gets UTF-8.
pub(super) fn encode_for(file: &Path, text: &str) -> Vec<u8> {
    let old = Input::on_disk(file).bytes(DATA_LIMIT).unwrap_or_default();
    let (encoding, mark_length) = encoding(&old);
    let body: Vec<u8> = if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        // What an old code page cannot hold would be garbled.
        let (encoded, _, is_garbled) = encoding.encode(text);
        if is_garbled { text.into() } else { encoded.into_owned() }
    };
    [&old[..mark_length], &body].concat()
}

/// With the length of its mark.
fn encoding(bytes: &[u8]) -> (&'static Encoding, usize) {
    // Every byte comes back from Windows-1252 as it was, whichever code page it was meant in.
    let unmarked = if std::str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    Encoding::for_bom(bytes).unwrap_or((unmarked, 0))
}

/// What ends this text's first line.
pub(super) fn line_break(text: &str) -> &'static str {
    let first = &text[text.find(['\r', '\n']).unwrap_or(text.len())..];
    ["\r\n", "\r"].into_iter().find(|ending| first.starts_with(ending)).unwrap_or("\n")
}
