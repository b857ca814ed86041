//! A scene that is being edited.
//!
//! ```text
//! edits ──▶ source ──┬──▶ draft ──▶ scene
//!                    └──▶ history ──▶ journal, files
//! ```
//!
//! The file's text is the document. Every edit changes that, and the scene is what the ordinary reader makes of it. So
//! what is shown is what a save gives, and an undo brings back the very bytes.

mod clipboard;
mod csv;
mod disk;
mod draft;
mod encoding;
mod history;
mod journal;
pub(super) mod keys;
mod lists;
mod names;
mod points;
mod pose;
mod shapes;
mod source;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::draft::Base;
pub(super) use self::draft::Draft;
use self::history::{History, State};
pub(super) use self::journal::{Journal, Orphan};
use self::lists::Lists;
pub(super) use self::points::Points;
pub(super) use self::pose::{Pose, short};
pub(super) use self::shapes::outermost;
pub(super) use self::source::{Edit, Node, Route, Source, number, numbers};
use crate::error::{Place, Result};
use crate::scene::read::{self, Folder};

const NEW: &str = "\
[bake]
voxel = 0.25
tolerance = 0.04
lods = 3
tile = 32
bounds = [[-32, -16, -32], [32, 24, 32]]
";

/// A shape's place in the scene, then in its group, and so on. Hidden shapes count.
pub(super) type Address = Vec<usize>;

pub(super) struct Document {
    /// All edits until [`end_step`](Self::end_step) are undone as one.
    pub source: Source,
    /// There is none before a new scene's first save.
    path: Option<PathBuf>,
    folder: Arc<Folder>,
    lists: Lists,
    /// Each list that was ever edited, as it was before. Its file may have been saved over since.
    unedited: Lists,
    history: History,
    saved: State,
    /// Of the texts that a save replaces, as they were last read or written.
    hashes: BTreeMap<PathBuf, u128>,
    draft: Arc<Draft>,
}

impl Document {
    pub fn new() -> Self {
        Self::of(Source::parse(NEW.into()).unwrap_or_else(Source::empty), None)
    }

    /// Refuses a scene that could not be baked, unless that is for want of shapes.
    pub fn load(path: &Path) -> Result<Self> {
        let text: Arc<str> = encoding::read(path)?.into();
        let Some(source) = Source::parse(Arc::clone(&text)) else {
            read::scene(&text, Some(path), &Folder::of(Some(path))).map(drop)?;
            return Err(Place::new(Some(path), None).invalid("it is not TOML"));
        };
        let mut document = Self::of(source, Some(path));
        document.hashes.insert(path.to_owned(), disk::hash(&text));
        document.check().map(|()| document)
    }

    fn of(source: Source, path: Option<&Path>) -> Self {
        let (folder, path) = (Arc::new(Folder::of(path)), path.map(Path::to_owned));
        let saved = State { text: source.text(), lists: Lists::new() };
        let (base, (excerpts, lists, unedited, hashes)) =
            (Base::new(source.text(), path.clone(), &folder), Default::default());
        let draft = Arc::new(Draft { base, excerpts, lists: Lists::new() });
        Self { source, path, folder, lists, unedited, history: History::new(saved.clone()), saved, hashes, draft }
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    fn check(&mut self) -> Result<()> {
        let written = self.draft().read()?;
        if written.is_empty() { Ok(()) } else { written.shown().map(drop) }
    }

    /// The same pointer until something changes.
    pub fn draft(&mut self) -> &Arc<Draft> {
        let (touched, lists) = (self.source.take_touched(), self.all_lists());
        if touched.is_all {
            self.redraft();
        } else if !touched.shapes.is_empty() || lists != self.draft.lists {
            let (base, mut excerpts) = (Arc::clone(&self.draft.base), self.draft.excerpts.clone());
            excerpts.extend(touched.shapes.into_iter().filter_map(|at| Some((at, self.source.excerpt(&[at])?.into()))));
            self.draft = Arc::new(Draft { base, excerpts, lists });
        }
        &self.draft
    }

    fn redraft(&mut self) {
        self.source.take_touched();
        let base = Base::new(self.source.text(), self.path.clone(), &self.folder);
        self.draft = Arc::new(Draft { base, excerpts: BTreeMap::new(), lists: self.all_lists() });
    }

    fn all_lists(&self) -> Lists {
        self.unedited.clone().into_iter().chain(self.lists.clone()).collect()
    }

    /// Reads the files that the scene names again.
    pub fn refresh(&mut self) {
        self.folder = Arc::new(Folder::of(self.path()));
        self.redraft();
    }

    fn is_mid_step(&self) -> bool {
        self.source.is_edited() || self.lists != self.history.current().lists
    }

    /// True if there was one.
    pub fn end_step(&mut self) -> bool {
        self.is_mid_step() && self.step_to(State { text: self.source.text(), lists: self.lists.clone() })
    }

    /// Text that is no longer TOML is not taken, since no edit could mend it.
    fn step_to(&mut self, state: State) -> bool {
        let Some(source) = Source::parse(Arc::clone(&state.text)) else {
            self.cancel_step();
            return false;
        };
        (self.source, self.lists) = (source, state.lists.clone());
        self.history.record(state);
        self.redraft();
        true
    }

    pub fn cancel_step(&mut self) {
        if self.is_mid_step() {
            self.step_to(self.history.current().clone());
        }
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    pub fn undo(&mut self) {
        self.travel(History::undo);
    }

    pub fn redo(&mut self) {
        self.travel(History::redo);
    }

    fn travel(&mut self, go: fn(&mut History)) {
        self.end_step();
        go(&mut self.history);
        self.step_to(self.history.current().clone());
    }

    pub fn is_saved(&self) -> bool {
        !self.is_mid_step() && *self.history.current() == self.saved
    }
}
