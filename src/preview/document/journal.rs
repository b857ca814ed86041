//! Keeps unsaved edits on disk, so that the next start can offer them back after a crash.
//!
//! Each window has a journal of its own, and holds a lock beside it. A journal whose lock is free has lost its window.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Document;
use super::history::State;
use super::lists::{Lists, real};
use crate::error::{Error, Result};
use crate::output::{Writer, named};

const ENDING: &str = "json";

#[derive(Serialize, Deserialize)]
struct Entry {
    /// The real path of the scene's file.
    scene: Option<PathBuf>,
    state: State,
    unedited: Lists,
    /// What the files held, by their real paths.
    hashes: BTreeMap<PathBuf, u128>,
}

pub(in crate::preview) struct Journal {
    folder: PathBuf,
    file: Option<Locked>,
    kept: Option<State>,
}

/// The journal of a window that is gone.
pub(in crate::preview) struct Orphan {
    entry: Entry,
    file: Locked,
}

struct Locked {
    journal: PathBuf,
    _lock: File,
}

impl Locked {
    fn new(journal: PathBuf) -> std::io::Result<Self> {
        let lock = File::create(journal.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self { journal, _lock: lock })
    }

    fn delete(self) {
        let _ = fs::remove_file(&self.journal).and(fs::remove_file(self.journal.with_extension("lock")));
    }
}

impl Journal {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, file: None, kept: None }
    }

    /// Among the user's own files, where it outlasts a restart.
    pub fn usual_folder() -> PathBuf {
        dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_default().join("dunebake").join("unsaved")
    }

    /// Writes the document's last whole step, unless that is saved.
    pub fn keep(&mut self, document: &Document) -> Result<()> {
        let state = document.history.current();
        if *state == document.saved {
            self.discard();
        } else if self.kept.as_ref() != Some(state) {
            self.kept = Some(state.clone());
            let entry = Entry {
                scene: document.path().map(real),
                state: state.clone(),
                unedited: document.unedited.clone(),
                hashes: document.hashes.iter().map(|(file, &hash)| (real(file), hash)).collect(),
            };
            let file = self.file.take().map_or_else(|| self.create(), Ok).map_err(Error::writing(&self.folder))?;
            let journal = &self.file.insert(file).journal;
            Writer::default().replace(journal, named, |out| Ok(serde_json::to_writer(out, &entry)?))?;
        }
        Ok(())
    }

    pub fn discard(&mut self) {
        self.kept = None;
        self.file.take().into_iter().for_each(Locked::delete);
    }

    fn create(&self) -> std::io::Result<Locked> {
        fs::create_dir_all(&self.folder)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        Locked::new(self.folder.join(format!("{now}-{}.{ENDING}", std::process::id())))
    }

    /// The newest that is about this scene. With none, any will do.
    pub fn orphan(&self, scene: Option<&Path>) -> Option<Orphan> {
        let mut journals = Vec::from_iter(fs::read_dir(&self.folder).ok()?.flatten().map(|entry| entry.path()));
        journals.retain(|file| file.extension().is_some_and(|ending| ending == ENDING));
        journals.sort_unstable();
        let orphans = journals.into_iter().rev().filter_map(|journal| {
            let file = Locked::new(journal).ok()?;
            Some(Orphan { entry: serde_json::from_slice(&fs::read(&file.journal).ok()?).ok()?, file })
        });
        { orphans }.find(|orphan| scene.is_none_or(|scene| orphan.scene() == Some(&real(scene))))
    }

    /// The edits become one step, on top of the scene's file. A file that has changed since still counts as changed.
    pub fn restore(&mut self, Orphan { entry, file }: Orphan) -> Document {
        let scene = entry.scene.as_deref();
        let unreadable = || Document::of(Document::new().source, scene);
        let mut document = scene.and_then(|scene| Document::load(scene).ok()).unwrap_or_else(unreadable);
        (document.unedited, document.hashes) = (entry.unedited, entry.hashes);
        document.step_to(entry.state);
        self.discard();
        self.file = Some(file);
        document
    }
}

impl Orphan {
    pub fn scene(&self) -> Option<&Path> {
        self.entry.scene.as_deref()
    }

    pub fn discard(self) {
        self.file.delete();
    }
}
