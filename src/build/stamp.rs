//! The note beside a .glb that says what it was baked from.
//!
//! It is only a cache. If it is missing, damaged or from another version, the scene is baked again.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::export::companions_of;
use crate::output::{Rule, Writer};
use crate::{Backend, Engine, Export};

#[derive(Serialize, Deserialize)]
pub(super) struct Stamp {
    pub recipe: u64,
    /// The hash of the .glb.
    output: u64,
    /// Their names. If one is deleted, it must be written again.
    #[serde(default)]
    companions: Vec<String>,
    /// Kept because Cargo shows only those of a script's last run.
    pub warnings: Vec<String>,
}

/// A hash of everything that decides a bake.
pub(super) fn recipe(inputs: &[&Path], backend: Backend, export: &Export) -> Result<u64> {
    hash(&[env!("DUNEBAKE_SOURCE_HASH"), &format!("{backend:?} {export:?}")], inputs)
}

impl Stamp {
    /// None unless the output is as the stamp's bake left it.
    pub fn of(output: &Path) -> Option<Self> {
        let is_whole = |stamp: &Self| stamp.companions.iter().all(|name| output.with_file_name(name).exists());
        Self::read(&beside(output))
            .filter(is_whole)
            .filter(|stamp| hash(&[], &[output]).is_ok_and(|hash| hash == stamp.output))
    }

    pub fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    pub fn new(output: &Path, engine: Engine, recipe: u64, warnings: Vec<String>) -> Result<Self> {
        let name = |path: PathBuf| Some(path.file_name()?.to_str()?.to_owned());
        let companions = companions_of(output, engine).into_iter().filter_map(name).collect();
        Ok(Self { recipe, output: hash(&[], &[output])?, companions, warnings })
    }

    pub fn save(&self, writer: &Writer, path: &Path, may_replace: impl Rule) -> Result<()> {
        writer.replace(path, may_replace, |out| Ok(serde_json::to_writer(out, self)?))
    }
}

/// Hidden, so that an engine which scans the folder passes it over.
pub(super) fn beside(output: &Path) -> PathBuf {
    output.with_file_name(format!(".{}.stamp", output.file_name().unwrap_or_default().display()))
}

fn hash(words: &[&str], files: &[&Path]) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    words.hash(&mut hasher);
    for &path in files {
        let bytes = fs::read(path).map_err(Error::reading(path))?;
        bytes.hash(&mut hasher);
    }
    Ok(hasher.finish())
}
