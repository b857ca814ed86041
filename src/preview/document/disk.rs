//! Saves a document, and tells whether something else has changed its files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::history::History;
use super::lists::real;
use super::{Document, encoding};
use crate::error::{Error, Result};
use crate::output::{self, Writer, named};

impl Document {
    /// Those that a save may replace.
    pub fn own_files(&self) -> impl Iterator<Item = &Path> {
        self.hashes.keys().map(PathBuf::as_path)
    }

    /// One of them that something else has changed.
    pub fn changed_file(&self) -> Option<&Path> {
        self.own_files().find(|file| self.has_changed(file))
    }

    /// A file that saving the scene under this name would overwrite, and that is not as this document left it.
    pub fn conflict(&mut self, path: &Path) -> Result<Option<PathBuf>> {
        Ok(self.edited_files(path)?.into_keys().find(|file| file.exists() && self.has_changed(file)))
    }

    /// Replaces the files that the edits touch, but none until all are written.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        self.end_step();
        self.check()?;
        if self.path() == Some(path) {
            return self.write(path);
        }
        if self.path().map(real) != Some(real(path)) {
            self.draft().scene().map_or_else(|_| Writer::default(), |scene| Writer::new(&scene)).check(path, named)?;
        }
        let must_forget = self.source.rename_files(self.path.as_deref(), Some(path));
        let old = self.path.replace(path.to_owned());
        if let Err(error) = self.write(path) {
            self.path = old;
            self.cancel_step();
            return Err(error);
        }
        old.and_then(|old| self.hashes.remove(&old));
        self.refresh();
        // The earlier steps name their files from the old folder.
        if must_forget {
            self.history = History::new(self.saved.clone());
        }
        Ok(())
    }

    fn write(&mut self, path: &Path) -> Result<()> {
        // Saving is the one job that is meant to change its inputs.
        let (files, mut writer, mut drafts) = (self.edited_files(path)?, Writer::default(), Vec::new());
        for (file, text) in &files {
            if file.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
                return Err(Error::writing(file)(io::Error::other("it is read-only")));
            }
            drafts.push(writer.draft(file, named, |out| out.write_all(&encoding::encode_for(file, text)))?);
        }
        output::publish(drafts)?;
        self.hashes.extend(files.into_iter().map(|(file, text)| (file, hash(&text))));
        self.end_step();
        self.saved = self.history.current().clone();
        Ok(())
    }

    fn has_changed(&self, file: &Path) -> bool {
        encoding::read(file).ok().map(|text| hash(&text)).as_ref() != self.hashes.get(file)
    }

    fn edited_files(&self, path: &Path) -> Result<BTreeMap<PathBuf, String>> {
        let mut files = BTreeMap::from([(path.to_owned(), self.source.text().to_string())]);
        for (file, unedited) in &self.unedited {
            let text =
                self.lists.get(file).map_or_else(|| Ok(unedited.original.to_string()), |list| list.text(file))?;
            files.insert(file.clone(), text);
        }
        files.retain(|file, text| self.hashes.get(file) != Some(&hash(text)) || !file.exists());
        Ok(files)
    }
}

pub(super) fn hash(text: &str) -> u128 {
    xxh3_128(text.as_bytes())
}
