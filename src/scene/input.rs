//! A file that a scene names, on the disk or in memory.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Place, Result};

/// Of a scene or a list.
pub(crate) const DATA_LIMIT: u64 = 256 << 20;

/// Where files are looked for. Cheap to clone.
#[derive(Clone, Default)]
pub(crate) enum Volume {
    #[default]
    Disk,
    Memory(Arc<BTreeMap<PathBuf, Arc<[u8]>>>),
}

#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub path: PathBuf,
    pub named_at: Place,
    pub volume: Volume,
}

pub(super) trait Reader: Read + Seek {}

impl<T: Read + Seek> Reader for T {}

impl Volume {
    pub fn of(files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>) -> Self {
        let entry = files.into_iter().map(|(name, bytes)| (tidy(name.as_ref()), bytes.as_ref().into()));
        Self::Memory(Arc::new(entry.collect()))
    }
}

impl Input {
    pub fn on_disk(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().to_owned(), named_at: Place::default(), volume: Volume::Disk }
    }

    /// A file that this one names.
    pub fn other(&self, path: PathBuf, named_at: Place) -> Self {
        Self { path, named_at, volume: self.volume.clone() }
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        self.path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// The same for each name of one file, and `None` if there is no such file.
    pub fn identity(&self) -> Option<PathBuf> {
        match &self.volume {
            Volume::Disk => self.path.canonicalize().ok(),
            Volume::Memory(files) => Some(tidy(&self.path)).filter(|name| files.contains_key(name)),
        }
    }

    /// Blames the key that names it. The cause follows its name.
    pub fn invalid(&self, cause: impl fmt::Display) -> Error {
        self.named_at.clone().invalid(format!("{} {cause}", self.path.display()))
    }

    pub fn too_large(&self, cause: impl fmt::Display) -> Error {
        self.named_at.clone().too_large(format!("{} {cause}", self.path.display()))
    }

    pub fn text(&self, limit: u64) -> Result<String> {
        Ok(encoding_rs::UTF_8.decode(&self.bytes(limit)?).0.into_owned())
    }

    pub fn bytes(&self, limit: u64) -> Result<Vec<u8>> {
        let ((reader, length), mut bytes) = (self.open()?, Vec::new());
        let mut allowed = reader.take(if length > limit { 0 } else { limit + 1 });
        allowed.read_to_end(&mut bytes).map_err(|source| self.unreadable(source))?;
        if length.max(bytes.len() as u64) > limit {
            return Err(self.too_large(format_args!("is larger than the limit of {} MiB", limit >> 20)));
        }
        Ok(bytes)
    }

    /// With its length. Opening a pipe would wait for a writer, perhaps for ever.
    pub(super) fn open(&self) -> Result<(Box<dyn Reader>, u64)> {
        let opened = match &self.volume {
            Volume::Disk => self.path.metadata().and_then(|it| match it.is_file() {
                true => Ok((Box::new(File::open(&self.path)?) as _, it.len())),
                false => Err(io::Error::other("it is a folder, a pipe or a device, not a regular file")),
            }),
            Volume::Memory(files) => match files.get(&tidy(&self.path)) {
                Some(bytes) => Ok((Box::new(Cursor::new(Arc::clone(bytes))) as _, bytes.len() as u64)),
                None => Err(io::Error::new(ErrorKind::NotFound, "it is not among the files that were given")),
            },
        };
        opened.map_err(|source| self.unreadable(source))
    }

    fn unreadable(&self, source: io::Error) -> Error {
        Error::Read { place: self.named_at.clone(), path: self.path.clone(), source }
    }
}

/// With no `.`, and no `..` after a name.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components().filter(|&part| part != Component::CurDir) {
        if part == Component::ParentDir && tidy.file_name().is_some() {
            tidy.pop();
        } else {
            tidy.push(part);
        }
    }
    tidy
}

impl fmt::Debug for Volume {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::Disk) { "Disk" } else { "Memory" })
    }
}
