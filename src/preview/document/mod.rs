//! A scene that is being edited, and the files behind it.
//!
//! Edits change a [`Draft`]. Saving takes the files as they were loaded, and rewrites only what the
//! draft has changed since, so everything else keeps its bytes.

mod csv;
mod draft;
mod encoding;
mod history;
mod keys;
mod list;
#[cfg(test)]
mod tests;
mod toml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(super) use self::draft::{Address, Draft, Layers, Sphere};
pub(super) use self::history::History;
pub(super) use self::keys::{Keys, Limit, Slot};
use crate::error::{Error, Place, Result};
use crate::output::{self, Writer, named};
use crate::scene::{Kind, Scene};

type Files = BTreeMap<PathBuf, Vec<u8>>;

pub(super) struct Document {
    pub path: PathBuf,
    pub history: History,
    loaded: Draft,
    loaded_files: Files,
    /// As last loaded or saved.
    known_files: Files,
}

impl Document {
    pub fn load(path: &Path) -> Result<Self> {
        let read = |file: &Path| match fs::read(file) {
            Ok(bytes) => Ok((file.to_owned(), bytes)),
            Err(source) => Err(Error::Read { place: Place::default(), path: file.to_owned(), source }),
        };
        let files: Files = Scene::load(path)?.files().into_iter().map(read).collect::<Result<_>>()?;
        // The scene is no older than the bytes, so a change in between is seen as one.
        let loaded = Draft::new(Scene::load(path)?);
        let history = History::new(loaded.clone());
        Ok(Self { path: path.to_owned(), history, loaded, known_files: files.clone(), loaded_files: files })
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.known_files.keys().map(PathBuf::as_path)
    }

    /// A file that something else has changed.
    pub fn changed_file(&self) -> Option<&Path> {
        self.files().find(|file| self.has_changed(file))
    }

    /// A file that something else has changed, and that saving would overwrite.
    pub fn conflict(&self) -> Result<Option<PathBuf>> {
        Ok(self.edited_files()?.into_keys().find(|file| self.has_changed(file)))
    }

    /// Replaces the files that the edits touch, but none until all are written.
    pub fn save(&mut self) -> Result<()> {
        // Saving is the one job that is meant to change its inputs.
        let (files, mut writer, mut drafts) = (self.edited_files()?, Writer::default(), Vec::new());
        for (file, bytes) in &files {
            if file.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
                return Err(Error::writing(file)(io::Error::other("it is read-only")));
            }
            drafts.push(writer.draft(file, named, |out| out.write_all(bytes))?);
        }
        output::publish(drafts)?;
        self.known_files.extend(files);
        self.history.mark_saved();
        Ok(())
    }

    fn has_changed(&self, file: &Path) -> bool {
        fs::read(file).ok().as_ref() != self.known_files.get(file)
    }

    /// The files whose contents the draft changes.
    fn edited_files(&self) -> Result<Files> {
        let draft = self.history.current();
        draft.scene.validate()?;
        let mut files = self.loaded_files.clone();
        let mut rewrite = |file: &Path, change: &dyn Fn(&str) -> Option<String>| {
            let bytes = self.loaded_files.get(file).and_then(|bytes| encoding::rewrite(bytes, change));
            let source = io::Error::other("the edits cannot be put into its layout");
            files.insert(file.to_owned(), bytes.ok_or(Error::Write { path: file.to_owned(), source })?);
            Ok(())
        };
        rewrite(&self.path, &|text| toml::rewrite(text, &self.loaded, draft))?;
        for (address, shape) in draft.shapes() {
            if let (Kind::Metaballs { file: Some(file), .. }, true) = (&shape.kind, draft.has_list_edits(&address)) {
                rewrite(file, &|text| csv::rewrite(text, &draft.spheres(&address)))?;
            }
        }
        files.retain(|file, bytes| self.known_files.get(file) != Some(bytes));
        Ok(files)
    }
}
