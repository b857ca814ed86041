//! A folder with a .glb for each tile, which may be interrupted at any moment.
//!
//! Before any tile is touched, the manifest says that the set is incomplete, and lists every file that may change as
//! pending. Finished tiles move from there to its entries now and then. Files are written whole under another name.

mod manifest;
mod merge;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::num::Wrapping;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

pub(crate) use self::manifest::{Entry, Figures, Header, MeshFigures, Stamp};
use self::manifest::{Manifest, file_name};
pub use self::merge::merge;
use super::{Engine, Format, Tile, companions, container};
use crate::error::{Error, Place, Result, Warning};

const LOCK: &str = ".lock";
/// Between two checkpoints lies this many times as long as one takes.
const CHECKPOINT_SPACING: u32 = 50;

type Index = [i32; 3];

pub(crate) struct TileSet<'a> {
    folder: &'a Path,
    header: Header,
    state: Mutex<State>,
    is_folder_new: bool,
    _lock: File,
}

#[derive(Default)]
struct State {
    entries: BTreeMap<Index, Entry>,
    pending: BTreeSet<Index>,
    /// `None` until the manifest has been marked as incomplete.
    next_checkpoint: Option<Instant>,
}

impl<'a> TileSet<'a> {
    /// Also returns the entries that the folder had. Nothing changes until a tile is added.
    pub fn open(folder: &'a Path, header: Header, warnings: &mut Vec<Warning>) -> Result<(Self, Vec<Entry>)> {
        let is_folder_new = !folder.exists();
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        // Refuses a stranger's manifest before the lock leaves a file beside it.
        read(folder)?;
        let set = Self { folder, header, state: Mutex::default(), is_folder_new, _lock: lock(folder)? };
        let Some(manifest) = read(folder)? else {
            let path = folder.join(manifest::NAME);
            let message = "it is damaged, so no tile is kept".into();
            warnings.extend(path.exists().then(|| Warning { place: Place::new(Some(&path), None), message }));
            return Ok((set, Vec::new()));
        };
        let pending = manifest.pending.iter().filter_map(|name| manifest::index_of(name));
        set.state().pending = pending.chain(manifest.tiles.iter().map(|entry| entry.index)).collect();
        Ok((set, manifest.into_entries().collect()))
    }

    /// Takes the entries that still hold, and returns those of the wanted tiles that remain to be added.
    pub fn plan(&self, kept: Vec<Entry>, wanted: impl Iterator<Item = Index>) -> Vec<Index> {
        let mut state = self.state();
        kept.into_iter().for_each(|entry| state.enter(entry));
        let remaining = Vec::from_iter(wanted.filter(|index| !state.entries.contains_key(index)));
        // A file that no manifest lists must never be deleted, even under a tile's name.
        let is_free = |index: &&Index| self.folder.join(file_name(**index)).symlink_metadata().is_err();
        state.pending.extend(remaining.iter().filter(is_free));
        remaining
    }

    pub fn add_tile(&self, tile: &Tile, stamp: Stamp, seam_sum: Wrapping<u64>, format: &Format) -> Result<()> {
        let (path, mut bytes) = (self.folder.join(file_name(tile.index)), None);
        if !tile.levels.is_empty() {
            container::glb(&path, std::slice::from_ref(tile), format)?(bytes.insert(Vec::new()))
                .map_err(Error::writing(&path))?;
        }
        self.add(Entry::new(tile, bytes.as_deref(), stamp, seam_sum), bytes.as_deref())
    }

    fn add(&self, entry: Entry, bytes: Option<&[u8]>) -> Result<()> {
        if let Some(bytes) = bytes {
            let mut state = self.state();
            if state.next_checkpoint.is_none() {
                self.save(&mut state, false)?;
            }
            drop(state);
            self.put(&file_name(entry.index), bytes)?;
        }
        let mut state = self.state();
        state.enter(entry);
        if state.next_checkpoint.is_some_and(|due| due <= Instant::now()) {
            self.save(&mut state, false)
        } else {
            Ok(())
        }
    }

    pub fn entries(&self) -> Vec<Entry> {
        self.state().entries.values().cloned().collect()
    }

    /// Records what has been added, if anything.
    pub fn checkpoint(&self) -> Result<()> {
        let mut state = self.state();
        if state.next_checkpoint.is_some() { self.save(&mut state, false) } else { Ok(()) }
    }

    /// Has the next run bake every tile again.
    pub fn distrust(&self) -> Result<()> {
        let mut state = self.state();
        let written = std::mem::take(&mut state.entries).into_values().filter(|entry| entry.file.is_some());
        state.pending.extend(written.map(|entry| entry.index));
        self.save(&mut state, false)
    }

    /// Deletes the listed files of tiles that have lost their surface. Returns what the user has to set by hand.
    pub fn finish(&self, may_have_surface: impl Fn(&Index) -> bool) -> Result<Vec<Warning>> {
        let mut state = self.state();
        let is_gone = |index: &Index| state.entries.contains_key(index) || !may_have_surface(index);
        let gone = Vec::from_iter(state.pending.iter().copied().filter(is_gone));
        if !gone.is_empty() {
            self.save(&mut state, false)?;
        }
        for index in gone {
            for path in [self.folder.join(file_name(index)), self.draft(&file_name(index))] {
                fs::remove_file(&path).or_else(ignore_absence).map_err(Error::writing(&path))?;
            }
            state.pending.remove(&index);
        }
        // Only Godot has a companion for each file.
        let (engine, mut warnings) = (self.header.engine(), Vec::new());
        let files = state.entries.values().filter(|entry| entry.file.is_some());
        for entry in files.take(if engine == Some(Engine::Godot) { usize::MAX } else { 1 }) {
            warnings.extend(companions::write(&self.folder.join(file_name(entry.index)), engine)?);
        }
        warnings.dedup_by(|a, b| a.message == b.message);
        let is_complete = state.entries.len() == self.header.entries;
        self.save(&mut state, is_complete).map(|()| warnings)
    }

    fn save(&self, state: &mut State, is_complete: bool) -> Result<()> {
        let (start, path) = (Instant::now(), self.folder.join(manifest::NAME));
        let pending = state.pending.iter().map(|&index| file_name(index)).flat_map(|name| [draft_name(&name), name]);
        let entries = state.entries.values().cloned().collect();
        let text = Manifest::new(self.header.clone(), entries, pending.collect(), is_complete).text();
        let text = text.map_err(|cause| Error::writing(&path)(cause.into()))?;
        // Whoever watches the folder need not hear of a bake that changed nothing.
        if self.draft(manifest::NAME).exists() || !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            self.put(manifest::NAME, text.as_bytes())?;
        }
        state.next_checkpoint = Some(Instant::now() + start.elapsed() * CHECKPOINT_SPACING);
        Ok(())
    }

    /// The draft's name is fixed, so the next run replaces one that was left behind.
    fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let (draft, path) = (self.draft(name), self.folder.join(name));
        fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, &path)).map_err(Error::writing(&path))
    }

    fn draft(&self, name: &str) -> PathBuf {
        self.folder.join(draft_name(name))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for TileSet<'_> {
    /// A bake that was refused leaves no folder behind.
    fn drop(&mut self) {
        if self.is_folder_new && self.state().next_checkpoint.is_none() {
            let _ = fs::remove_file(self.folder.join(LOCK)).and_then(|()| fs::remove_dir(self.folder));
        }
    }
}

impl State {
    /// An empty tile stays pending until its old file is deleted.
    fn enter(&mut self, entry: Entry) {
        if entry.file.is_some() {
            self.pending.remove(&entry.index);
        }
        self.entries.insert(entry.index, entry);
    }
}

/// Hidden, so that an engine which scans the folder passes it over.
fn draft_name(name: &str) -> String {
    format!(".{name}.part")
}

fn ignore_absence(error: io::Error) -> io::Result<()> {
    if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) }
}

/// `None` if it is missing or damaged.
fn read(folder: &Path) -> Result<Option<Manifest>> {
    let path = folder.join(manifest::NAME);
    match fs::read(&path) {
        Ok(bytes) => Manifest::parse(&bytes, &path),
        Err(source) => ignore_absence(source).map(|()| None).map_err(Error::reading(&path)),
    }
}

/// The system releases it when the process ends, however that happens.
fn lock(folder: &Path) -> Result<File> {
    let file = File::options().create(true).append(true).open(folder.join(LOCK)).map_err(Error::writing(folder))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::writing(folder)(io::Error::other(
            "another bake is writing there. Give each shard its own folder",
        ))),
        // Some network file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}
