//! Sphere files that have been edited. They can be long, so they are kept as numbers until they are saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::csv::{self, Origin};
use super::encoding;
use crate::error::{Error, Result};
use crate::scene::list;

/// By their real paths.
pub(super) type Lists = BTreeMap<PathBuf, List>;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct List {
    /// As it was before the first edit.
    pub original: Arc<str>,
    pub spheres: Arc<[[f32; 4]]>,
    pub origins: Arc<[Origin]>,
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.spheres, &other.spheres)
    }
}

impl List {
    pub fn read(file: &Path, radius: Option<f32>) -> Result<Self> {
        let original = encoding::read(file)?;
        let spheres = list::spheres(radius).parse(&original, file)?.rows;
        Ok(Self { origins: (0..spheres.len()).map(Some).collect(), spheres: spheres.into(), original: original.into() })
    }

    pub fn edited(&self, change: impl FnOnce(&mut Vec<([f32; 4], Origin)>)) -> Self {
        let mut rows = Vec::from_iter(self.spheres.iter().copied().zip(self.origins.iter().copied()));
        change(&mut rows);
        let (spheres, origins): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        Self { original: Arc::clone(&self.original), spheres: spheres.into(), origins: origins.into() }
    }

    pub fn text(&self, file: &Path) -> Result<String> {
        let refusal = || Error::writing(file)(std::io::Error::other("the edits cannot be put into its layout"));
        csv::rewrite(&self.original, &self.spheres, &self.origins).ok_or_else(refusal)
    }
}

/// The same for every name that leads to the file.
pub(super) fn real(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_else(|_| file.to_owned())
}
