//! Opens a user's file, and reads it as text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Place, Result};

pub(crate) const DATA_LIMIT: u64 = 256 << 20;

/// In lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn read(path: &Path, limit: u64, named_at: Place) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&bytes(path, limit, named_at)?).0.into_owned())
}

pub(crate) fn bytes(path: &Path, limit: u64, named_at: Place) -> Result<Vec<u8>> {
    let (file, mut bytes) = (open(path, named_at.clone())?, Vec::new());
    let is_too_long = file.metadata().is_ok_and(|it| it.len() > limit);
    let read = file.take(if is_too_long { 0 } else { limit + 1 }).read_to_end(&mut bytes);
    read.map_err(|source| Error::Read { place: named_at.clone(), path: path.to_owned(), source })?;
    if is_too_long || bytes.len() as u64 > limit {
        return Err(named_at.too_large(format!("{} is larger than the limit of {} MiB", path.display(), limit >> 20)));
    }
    Ok(bytes)
}

/// Opening a pipe would wait for a writer, perhaps for ever.
pub(super) fn open(path: &Path, named_at: Place) -> Result<File> {
    let opened = path.metadata().and_then(|it| match it.is_file() {
        true => File::open(path),
        false => Err(std::io::Error::other("it is a folder, a pipe or a device, not a regular file")),
    });
    opened.map_err(|source| Error::Read { place: named_at, path: path.to_owned(), source })
}
