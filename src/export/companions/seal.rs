//! A companion's first line has a digest of the rest. So a later bake knows whether the user has edited it, and whether
//! they started from what it would write now.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use crate::digest::Digest;
use crate::error::{Error, Place, Result, Warning};
use crate::output::Writer;

const OPENING: &str = "Written by dunebake";
const BEFORE_DIGEST: &str = ", which updates it until you edit it. Seal: ";
const DIGITS: usize = 16;
/// The digests of the companions that were released with no seal.
const UNSEALED: [&str; 5] =
    ["f5d17b8f517b9bb2", "19d0ee6d73a22b4f", "22f15557bec9f4ad", "08b06353a96952ed", "f30411996750f440"];

/// In a comment of the language that the name's ending says.
pub(super) fn sealed(name: &str, body: &str) -> String {
    let (start, end) = match name.rsplit('.').next() {
        Some("gd" | "py") => ("#", ""),
        Some("tscn") => (";", ""),
        Some("html") => ("<!--", " -->"),
        _ => ("//", ""),
    };
    format!("{start} {OPENING}{BEFORE_DIGEST}{}{end}\n{body}", digest(body))
}

/// Writes a sealed text, unless the file is the user's. Warns if that keeps something from them.
pub(super) fn update(writer: &Writer, path: &Path, text: &str) -> Result<Option<Warning>> {
    if write_if_missing(writer, path, text.as_bytes())? {
        return Ok(None);
    }
    // To read a named pipe would block.
    let bytes = if path.is_file() { fs::read(path).map_err(Error::reading(path))? } else { Vec::new() };
    let found = encoding_rs::UTF_8.decode(&bytes).0;
    let body = found.split_once('\n').map_or("", |(_, body)| body);
    let message = match seal_of(&found) {
        seal if seal.is_some() && seal == seal_of(text) => return Ok(None),
        seal if seal == Some(&digest(body))
            || UNSEALED.contains(&&*digest(&found))
            || (found.is_empty() && path.is_file()) =>
        {
            return writer.replace(path, |_| true, |out| out.write_all(text.as_bytes())).map(|()| None);
        }
        _ if found.contains(OPENING) => {
            "you have edited it, so it was left alone, but it is behind: delete it and bake again for the new one"
        }
        _ => "dunebake does not know it as its own, and left it alone: move it and bake again for that companion",
    };
    Ok(Some(Warning { place: Place::new(Some(path), None), message: message.into() }))
}

/// Returns whether it was.
pub(super) fn write_if_missing(writer: &Writer, path: &Path, contents: &[u8]) -> Result<bool> {
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    match writer.create(path, contents) {
        // Another bake into this folder was quicker.
        Err(Error::Write { source, .. }) if source.kind() == ErrorKind::AlreadyExists => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

fn seal_of(text: &str) -> Option<&str> {
    text.split_once(BEFORE_DIGEST)?.1.get(..DIGITS)
}

/// Version control may have changed the line endings.
fn digest(text: &str) -> String {
    Digest::of_bytes(text.replace('\r', "").as_bytes()).to_string()[..DIGITS].to_owned()
}
