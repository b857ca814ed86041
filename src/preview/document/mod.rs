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

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

pub(super) use self::draft::{Address, Draft, Layers, Sphere};
pub(super) use self::history::History;
pub(super) use self::keys::{Keys, Limit, Slot};
use crate::error::{Error, Result};
use crate::output::{self, Writer, named};
use crate::scene::{Kind, Scene};

type Files = BTreeMap<PathBuf, Vec<u8>>;

pub(super) struct Document {
    pub path: PathBuf,
    pub history: History,
    loaded: Draft,
    /// Those that an edit can change.
    loaded_files: Files,
    /// Of all, as last loaded or saved. An image may be too large to keep twice.
    hashes: BTreeMap<PathBuf, u128>,
}

impl Document {
    pub fn load(path: &Path) -> Result<Self> {
        let (hashes, loaded_files) = {
            let scene = Scene::load(path)?;
            let lists = scene.all_shapes().into_iter().filter_map(|shape| match &shape.kind {
                Kind::Metaballs { file, .. } => file.as_deref(),
                _ => None,
            });
            let read = |file: &Path| Ok((file.to_owned(), fs::read(file).map_err(Error::reading(file))?));
            let hashed = |file: &Path| Ok((file.to_owned(), hash(file).map_err(Error::reading(file))?));
            let hashes = scene.files().into_iter().map(hashed).collect::<Result<_>>()?;
            (hashes, lists.chain([path]).map(read).collect::<Result<_>>()?)
        };
        // The scene is no older than the hashes, so a change in between is seen as one.
        let loaded = Draft::new(Scene::load(path)?);
        let history = History::new(loaded.clone());
        Ok(Self { path: path.to_owned(), history, loaded, loaded_files, hashes })
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.hashes.keys().map(PathBuf::as_path)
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
        self.hashes.extend(files.into_iter().map(|(file, bytes)| (file, xxh3_128(&bytes))));
        self.history.mark_saved();
        Ok(())
    }

    fn has_changed(&self, file: &Path) -> bool {
        hash(file).ok().as_ref() != self.hashes.get(file)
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
        files.retain(|file, bytes| self.hashes.get(file) != Some(&xxh3_128(bytes)));
        Ok(files)
    }
}

fn hash(file: &Path) -> io::Result<u128> {
    let mut hasher = Xxh3::new();
    io::copy(&mut fs::File::open(file)?, &mut hasher).map(|_| hasher.digest128())
}
