//! Where a scene's files are. It keeps what was read from them, so that the editor can read the scene after each edit.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::error::Result;
use crate::lock;
use crate::scene::input::{Input, Volume};
use crate::scene::table::Value;

/// With fewer, a file that serves as several of a material's maps would be read again and again. With many more, dragging
/// a value that a file is read with would fill the memory.
const READINGS_A_FILE: usize = 4;

/// How a file was read, and what came of it.
type Reading = (String, Box<dyn Any + Send>);

pub(crate) struct Folder {
    path: PathBuf,
    volume: Volume,
    readings: Mutex<BTreeMap<PathBuf, Vec<Reading>>>,
}

impl Folder {
    /// With no scene file, it is the working directory.
    pub fn of(scene: Option<&Path>) -> Self {
        let path = scene.and_then(Path::parent).unwrap_or(Path::new("")).to_owned();
        Self { path, volume: Volume::Disk, readings: Mutex::default() }
    }

    pub fn within(self, volume: Volume) -> Self {
        Self { volume, ..self }
    }

    /// A scene that was written on Windows should open everywhere.
    pub fn join(&self, name: &str) -> PathBuf {
        self.path.join(name.replace('\\', "/"))
    }

    pub(super) fn input(&self, file: Value<'_>) -> Result<Input> {
        Ok(Input { path: self.join(file.text()?), named_at: file.place(), volume: self.volume.clone() })
    }

    /// `options` are all else that the result depends on.
    pub(super) fn read<T: Clone + Send + 'static>(
        &self,
        file: Value<'_>,
        options: impl Debug,
        read: impl FnOnce(&Input) -> Result<T>,
    ) -> Result<T> {
        let input = self.input(file)?;
        let how = format!("{:?}", (options, matches!(self.volume, Volume::Disk).then(|| stamp(&input.path))));
        let readings = || lock(&self.readings);
        let fitting = |(own, found): &Reading| found.downcast_ref::<T>().filter(|_| *own == how).cloned();
        if let Some(known) = readings().get(&input.path).and_then(|all| all.iter().find_map(fitting)) {
            return Ok(known);
        }
        let found = read(&input)?;
        let mut readings = readings();
        let all = readings.entry(input.path).or_default();
        all.insert(0, (how, Box::new(found.clone())));
        all.truncate(READINGS_A_FILE);
        Ok(found)
    }
}

/// It changes when the file does.
pub(crate) type Stamp = (u64, std::time::SystemTime);

pub(crate) fn stamp(file: &Path) -> Option<Stamp> {
    file.metadata().ok().and_then(|it| Some((it.len(), it.modified().ok()?)))
}
