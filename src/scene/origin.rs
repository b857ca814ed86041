//! Where a table and its keys stood in the scene file.

use std::path::Path;
use std::sync::Arc;

use crate::error::Place;

#[derive(Clone, Default)]
pub(crate) struct Origin {
    pub(super) file: Option<Arc<Path>>,
    pub(super) line: Option<usize>,
    pub(super) keys: Vec<(String, Option<usize>)>,
}

/// A value is the same on any line.
impl std::fmt::Debug for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Origin").finish_non_exhaustive()
    }
}

impl Origin {
    pub fn file(&self) -> Place {
        Place::new(self.file.as_deref(), None)
    }

    pub fn table(&self) -> Place {
        Place::new(self.file.as_deref(), self.line)
    }

    /// The key's line, or the table's where the key was left out.
    pub fn key(&self, key: &str) -> Place {
        let written = self.keys.iter().find(|(name, _)| name == key);
        Place::new(self.file.as_deref(), written.map_or(self.line, |&(_, line)| line))
    }

    pub(super) fn forget(&mut self, key: &str) {
        self.keys.retain(|(name, _)| name != key);
        self.keys.push((key.to_owned(), None));
    }
}
