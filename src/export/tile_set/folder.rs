//! The files of a tile set, among whatever else its folder holds.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::Index;
use super::manifest::{self, Manifest, file_name};
use crate::error::{Error, Place, Result, Warning};
use crate::export::companions::godot;
use crate::output::{Draft, Writer, marks, sync_folder};

const LOCK: &str = ".lock";

/// It is locked for as long as this lives.
pub(super) struct Folder<'a> {
    pub path: &'a Path,
    pub writer: Writer,
    /// The tiles that had a file, or may have had one, by the manifest that was found.
    pub listed: BTreeSet<Index>,
    is_new: bool,
    is_lock_new: bool,
    _lock: Option<File>,
}

impl<'a> Folder<'a> {
    /// Also returns its manifest, unless that is missing or damaged.
    pub fn open(path: &'a Path, writer: Writer) -> Result<(Self, Option<Manifest>)> {
        let (is_new, is_lock_new) = (!path.exists(), path.join(LOCK).symlink_metadata().is_err());
        fs::create_dir_all(path).map_err(Error::writing(path))?;
        // Refuses a stranger's manifest before the lock leaves a file beside it.
        writer.check(&path.join(manifest::NAME), |_| true)?;
        read(path)?;
        let (_lock, manifest) = (Some(lock(path)?), read(path)?);
        let listed = manifest.iter().flat_map(|manifest| {
            let pending = manifest.pending.iter().filter_map(|name| manifest::index_of(name));
            pending.chain(manifest.tiles.iter().map(|entry| entry.index))
        });
        Ok((Self { path, writer, listed: listed.collect(), is_new, is_lock_new, _lock }, manifest))
    }

    pub fn tile(&self, index: Index) -> PathBuf {
        self.path.join(file_name(index))
    }

    pub fn check_tile(&self, index: Index) -> Result<()> {
        let rule = if self.listed.contains(&index) { marks::is_bake_or_damaged } else { marks::is_bake };
        self.with_draft(&file_name(index)).iter().try_for_each(|path| self.writer.check(path, rule))
    }

    pub fn put_tile(&self, index: Index, bytes: &[u8]) -> Result<()> {
        self.check_tile(index)?;
        self.put(&file_name(index), bytes)
    }

    /// Returns a warning if something else has taken the tile's place.
    pub fn delete_tile(&self, index: Index) -> Result<Option<Warning>> {
        let [path, draft] = self.with_draft(&file_name(index));
        let delete = |path: &Path| fs::remove_file(path).or_else(ignore_absence).map_err(Error::writing(path));
        if self.writer.check(&draft, marks::is_bake_or_damaged).is_ok() {
            delete(&draft)?;
        }
        if self.writer.check(&path, marks::is_bake).is_ok() {
            let settings = godot::settings_of(&path);
            if self.writer.check(&settings, godot::is_settings).is_ok() {
                delete(&settings)?;
            }
            return delete(&path).map(|()| None);
        }
        let message = "this tile has no surface now, but the file is not known as dunebake's own, and stays".into();
        Ok(Some(Warning { place: Place::new(Some(&path), None), message }))
    }

    pub fn check_manifest(&self) -> Result<()> {
        let is_own = |path: &Path| fs::read(path).is_ok_and(|bytes| manifest::is_own(&bytes));
        self.with_draft(manifest::NAME).iter().try_for_each(|path| self.writer.check(path, is_own))
    }

    pub fn put_manifest(&self, text: &str) -> Result<()> {
        let [path, draft] = self.with_draft(manifest::NAME);
        // Whoever watches the folder need not hear of a bake that changed nothing.
        if !draft.exists() && fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        self.check_manifest()?;
        // After a power cut, it must be neither ahead of the tiles that it lists, nor behind those that follow.
        sync_folder(self.path);
        self.put(manifest::NAME, text.as_bytes()).map(|()| sync_folder(self.path))
    }

    /// Takes away what opening it has added.
    pub fn abandon(&mut self) {
        if self.is_lock_new && fs::remove_file(self.path.join(LOCK)).is_ok() && self.is_new {
            // Windows deletes a file only once it is closed.
            self._lock = None;
            let _ = fs::remove_dir(self.path);
        }
    }

    fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let [path, draft] = self.with_draft(name);
        Draft::at(&draft, &path, bytes)?.publish()
    }

    fn with_draft(&self, name: &str) -> [PathBuf; 2] {
        [self.path.join(name), self.path.join(draft_name(name))]
    }
}

/// The manifest, and the tiles that it vouches for.
pub(crate) fn files_of_set(folder: &Path) -> Result<Vec<PathBuf>> {
    let tiles = read(folder)?.into_iter().flat_map(|manifest| manifest.tiles).map(|entry| file_name(entry.index));
    Ok(tiles.chain([manifest::NAME.into()]).map(|name| folder.join(name)).collect())
}

/// Hidden, so that an engine which scans the folder passes it over.
pub(super) fn draft_name(name: &str) -> String {
    format!(".{name}.part")
}

/// `None` if it is missing or damaged.
pub(super) fn read(folder: &Path) -> Result<Option<Manifest>> {
    let path = folder.join(manifest::NAME);
    match fs::read(&path) {
        Ok(bytes) => Manifest::parse(&bytes, &path),
        Err(source) => ignore_absence(source).map(|()| None).map_err(Error::reading(&path)),
    }
}

/// The system releases it when the process ends, however that happens.
fn lock(folder: &Path) -> Result<File> {
    // Windows cannot lock a file that may only be appended to.
    let file = File::options().read(true).write(true).create(true).truncate(false).open(folder.join(LOCK));
    let file = file.map_err(Error::writing(folder))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::writing(folder)(io::Error::other(
            "another bake is writing there. Give each shard its own folder",
        ))),
        // Some network file systems have no locks, which on Unix is the only way to fail.
        Err(TryLockError::Error(cause)) if cfg!(unix) || cause.kind() == ErrorKind::Unsupported => Ok(file),
        Err(TryLockError::Error(cause)) => Err(Error::writing(&folder.join(LOCK))(cause)),
        Ok(()) => Ok(file),
    }
}

fn ignore_absence(error: io::Error) -> io::Result<()> {
    if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) }
}
