//! A folder with a .glb for each tile, which may be interrupted at any moment.
//!
//! Before any tile is touched, the manifest says that the set is incomplete, and lists every file that may change as
//! pending. Finished tiles move from there to its entries now and then. Files are written whole under another name.

mod folder;
mod manifest;
mod merge;

use std::collections::{BTreeMap, BTreeSet};
use std::num::Wrapping;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

pub(crate) use self::folder::files_of_set;
use self::folder::{Folder, draft_name};
pub(crate) use self::manifest::{Entry, Figures, Header, MeshFigures, Stamp};
use self::manifest::{Manifest, file_name};
pub use self::merge::merge;
pub(crate) use self::merge::merge_leaves;
use super::{Format, Kit, Tile, container};
use crate::error::{Error, Place, Result, Warning};
use crate::lock;
use crate::output::Writer;

/// Between two checkpoints lies this many times as long as one takes.
const CHECKPOINT_SPACING: u32 = 50;

type Index = [i32; 3];

pub(crate) struct TileSet<'a> {
    folder: Folder<'a>,
    header: Header,
    kit: Kit,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    entries: BTreeMap<Index, Entry>,
    pending: BTreeSet<Index>,
    /// `None` until the manifest has been marked as incomplete.
    next_checkpoint: Option<Instant>,
    /// A worker is writing a checkpoint.
    is_saving: bool,
}

impl<'a> TileSet<'a> {
    /// Also returns the entries that the folder had. Nothing changes until a tile is added.
    pub fn open(
        path: &'a Path,
        header: Header,
        kit: Kit,
        writer: Writer,
        warnings: &mut Vec<Warning>,
    ) -> Result<(Self, Vec<Entry>)> {
        let (folder, manifest) = Folder::open(path, writer)?;
        let state = Mutex::new(State { pending: folder.listed.clone(), ..State::default() });
        let set = Self { folder, header, kit, state };
        set.folder.check_manifest()?;
        set.kit.check(&set.folder.writer, path)?;
        if manifest.is_none() && set.manifest_path().exists() {
            let message = "it is damaged, so no tile is kept".into();
            warnings.push(Warning { place: Place::new(Some(&set.manifest_path()), None), message });
        }
        Ok((set, manifest.into_iter().flat_map(Manifest::into_entries).collect()))
    }

    pub fn manifest_path(&self) -> PathBuf {
        self.folder.path.join(manifest::NAME)
    }

    /// Takes the entries that still hold, and returns those of the wanted tiles that remain to be added.
    /// Refuses if a file of the user's is in the way of one.
    pub fn plan(&self, kept: Vec<Entry>, wanted: impl Iterator<Item = Index>) -> Result<Vec<Index>> {
        let mut state = self.state();
        kept.into_iter().for_each(|entry| state.enter(entry));
        let remaining = Vec::from_iter(wanted.filter(|index| !state.entries.contains_key(index)));
        remaining.iter().try_for_each(|&index| self.folder.check_tile(index))?;
        // A file that no manifest lists must never be deleted, even under a tile's name.
        let is_free = |index: &&Index| self.folder.tile(**index).symlink_metadata().is_err();
        state.pending.extend(remaining.iter().filter(is_free));
        Ok(remaining)
    }

    pub fn add_tile(&self, tile: &Tile, stamp: Stamp, seam_sum: Wrapping<u64>, format: &Format) -> Result<()> {
        let (path, mut bytes) = (self.folder.tile(tile.index), None);
        if !tile.levels.is_empty() {
            container::glb(&path, std::slice::from_ref(tile), format)?(bytes.insert(Vec::new()))
                .map_err(Error::writing(&path))?;
        }
        self.add(Entry::new(tile, bytes.as_deref(), stamp, seam_sum), bytes.as_deref())
    }

    /// The other workers wait for the disk only once: for the manifest that lets the first tile be written.
    fn add(&self, entry: Entry, bytes: Option<&[u8]>) -> Result<()> {
        if let Some(bytes) = bytes {
            let mut state = self.state();
            if state.next_checkpoint.is_none() {
                self.save(&mut state, false)?;
            }
            drop(state);
            self.folder.put_tile(entry.index, bytes)?;
        }
        let mut state = self.state();
        state.enter(entry);
        if !state.is_saving && state.next_checkpoint.is_some_and(|due| due <= Instant::now()) {
            state.is_saving = true;
            let manifest = self.manifest(&state, false);
            drop(state);
            let due = self.write(&manifest)?;
            state = self.state();
            (state.next_checkpoint, state.is_saving) = (Some(due), false);
        }
        Ok(())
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
        let mut warnings = Vec::new();
        for index in gone {
            warnings.extend(self.folder.delete_tile(index)?);
            state.pending.remove(&index);
        }
        let files = state.entries.values().filter(|entry| entry.file.is_some());
        let files = Vec::from_iter(files.map(|entry| self.folder.tile(entry.index)));
        warnings.extend(self.kit.write(&self.folder.writer, self.folder.path, &files)?);
        let is_complete = state.entries.len() == self.header.entries;
        self.save(&mut state, is_complete).map(|()| warnings)
    }

    fn save(&self, state: &mut State, is_complete: bool) -> Result<()> {
        self.write(&self.manifest(state, is_complete)).map(|due| state.next_checkpoint = Some(due))
    }

    fn manifest(&self, state: &State, is_complete: bool) -> Manifest {
        let pending = state.pending.iter().map(|&index| file_name(index)).flat_map(|name| [draft_name(&name), name]);
        Manifest::new(self.header.clone(), state.entries.values().cloned().collect(), pending.collect(), is_complete)
    }

    /// Returns when the next checkpoint is due.
    fn write(&self, manifest: &Manifest) -> Result<Instant> {
        let start = Instant::now();
        let text = manifest.text().map_err(|cause| Error::writing(&self.manifest_path())(cause.into()))?;
        self.folder.put_manifest(&text)?;
        Ok(Instant::now() + start.elapsed() * CHECKPOINT_SPACING)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl Drop for TileSet<'_> {
    /// A bake that was refused leaves nothing behind.
    fn drop(&mut self) {
        if self.state().next_checkpoint.is_none() {
            self.folder.abandon();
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
