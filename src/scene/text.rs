//! Reads a user's file as text or as bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Place, Result};

pub(super) const DATA_LIMIT: u64 = 256 << 20;

/// In lower case.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn read(path: &Path, limit: u64, named_at: Place) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&bytes(path, limit, named_at)?).0.into_owned())
}

pub(super) fn bytes(path: &Path, limit: u64, named_at: Place) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Err(source) = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)) {
        return Err(Error::Read { place: named_at, path: path.to_owned(), source });
    }
    if bytes.len() as u64 > limit {
        return Err(named_at.too_large(format!("{} is larger than the limit of {} MiB", path.display(), limit >> 20)));
    }
    Ok(bytes)
}
