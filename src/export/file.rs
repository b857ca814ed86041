//! Replaces a file all at once, or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    Draft::new(path, write)?.publish()
}

/// A file's new contents, beside it under a temporary name.
pub(super) struct Draft<'a> {
    path: &'a Path,
    /// With its links followed, so that they keep pointing at the file.
    target: PathBuf,
    temporary: NamedTempFile,
}

impl<'a> Draft<'a> {
    pub fn new(path: &'a Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self> {
        Self::written(path, write).map_err(Error::writing(path))
    }

    pub fn publish(self) -> Result<()> {
        self.temporary.persist(self.target).map(drop).map_err(|failure| Error::writing(self.path)(failure.error))
    }

    fn written(path: &'a Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if target.exists() && !target.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        // Unlike the crate's own, a file that is made this way has the usual permissions.
        let create = |path: &Path| std::fs::File::create_new(path);
        let folder = target.parent().unwrap_or(&target);
        let mut temporary = tempfile::Builder::new().prefix(".dunebake").make_in(folder, create)?;
        let mut buffered = BufWriter::with_capacity(1 << 18, temporary.as_file_mut());
        write(&mut buffered)?;
        buffered.into_inner()?;
        Ok(Self { path, target, temporary })
    }
}
