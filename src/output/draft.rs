//! Replaces a file all at once, or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{Builder, NamedTempFile, TempPath};

use crate::error::{Error, Result};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// Between tries to replace a file that is held open, 2.5 s in all. An engine's import or a virus scan is mostly over by then,
/// and with more a file that is read-only would seem to hang the bake.
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LAST_PAUSE: Duration = Duration::from_millis(1280);

/// A file's new contents, synced beside it under a temporary name. They are deleted unless they are published.
pub(crate) struct Draft<'a> {
    path: &'a Path,
    target: PathBuf,
    temporary: TempPath,
}

impl<'a> Draft<'a> {
    /// Links are followed, so that they keep pointing at the file.
    pub(super) fn new(path: &'a Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self> {
        let target = resolve(path);
        let temporary = create(Builder::new().prefix(".dunebake"), &target);
        Self::fill(path, target, temporary, write).map_err(Error::writing(path))
    }

    /// Under a fixed name, so that the next run replaces one that was left behind. A link is replaced, not followed.
    /// The caller checks both names.
    pub fn at(draft: &Path, path: &'a Path, contents: &[u8]) -> Result<Self> {
        let _ = fs::remove_file(draft);
        let temporary = create(Builder::new().prefix(draft.file_name().unwrap_or_default()).rand_bytes(0), draft);
        Self::fill(path, path.to_owned(), temporary, |out| out.write_all(contents)).map_err(Error::writing(path))
    }

    pub fn publish(self) -> Result<()> {
        let (mut outcome, mut pause) = (self.temporary.persist(&self.target), FIRST_PAUSE);
        while let Err(failure) = outcome {
            if pause > LAST_PAUSE || !is_held_open(&failure.error) {
                return Err(Error::writing(self.path)(failure.error));
            }
            std::thread::sleep(pause);
            (outcome, pause) = (failure.path.persist(&self.target), 2 * pause);
        }
        Ok(())
    }

    /// Fails if a file has appeared in the meantime.
    pub(super) fn publish_as_new(self) -> Result<()> {
        match self.temporary.persist_noclobber(&self.target) {
            // Some file systems have only the plain way to rename.
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => {
                Self { temporary: failure.path, ..self }.publish()
            }
            outcome => outcome.map_err(|failure| Error::writing(self.path)(failure.error)),
        }
    }

    fn fill(
        path: &'a Path,
        target: PathBuf,
        temporary: io::Result<NamedTempFile>,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Self> {
        let (file, temporary) = temporary?.into_parts();
        target.metadata().iter().for_each(|old| inherit(&file, old));
        let mut buffered = BufWriter::with_capacity(1 << 18, file);
        write(&mut buffered)?;
        // Some file systems tell of a full disk only here, and some cannot sync at all.
        let cannot_sync = |error: &io::Error| matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput);
        buffered.into_inner()?.sync_all().or_else(|error| if cannot_sync(&error) { Ok(()) } else { Err(error) })?;
        Ok(Self { path, target, temporary })
    }
}

/// Windows replaces no file that another program has open: access is denied, or its sharing or its lock violated.
fn is_held_open(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32 | 33))
}

/// Gives the drafts their names in turn, with no wait between them.
pub(crate) fn publish<'a>(drafts: impl IntoIterator<Item = Draft<'a>>) -> Result<()> {
    let mut folders = Vec::new();
    for draft in drafts {
        folders.extend(draft.target.parent().map(Path::to_owned));
        draft.publish()?;
    }
    folders.dedup();
    folders.iter().for_each(|folder| sync_folder(folder));
    Ok(())
}

/// Makes the renames in it last. Not every system can, and each file is whole either way.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Where the path leads, with every link followed. There need be no file yet.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let start = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let end = std::iter::successors(Some(start), follow).take(MAX_LINKS).last().unwrap_or_default();
    let in_real_folder = || Some(end.parent()?.canonicalize().ok()?.join(end.file_name()?));
    in_real_folder().unwrap_or(end)
}

/// Unlike the crate's own, a file that is made this way has the usual permissions.
fn create(name: &Builder<'_, '_>, beside: &Path) -> io::Result<NamedTempFile> {
    name.make_in(beside.parent().unwrap_or(beside), |path| File::create_new(path))
}

/// Some file systems have no permissions to set, and not everyone may give a file away.
fn inherit(file: &File, old: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }
    let _ = file.set_permissions(old.permissions());
}
