//! Keeps octrees from one bake to the next, so that an edit prunes only the cubes around it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::grow::Node;
use crate::digest::Digest;

/// The trees, by the rules that they were grown under.
#[derive(Default)]
pub(crate) struct Memo {
    earlier: HashMap<Digest, Arc<Node>>,
    current: Mutex<HashMap<Digest, Arc<Node>>>,
}

impl Memo {
    /// Forgets what the last bake did not use.
    pub fn turn(&mut self) {
        let current = std::mem::take(self.current.get_mut().unwrap_or_else(PoisonError::into_inner));
        if !current.is_empty() {
            self.earlier = current;
        }
    }

    pub(super) fn recall(&self, rules: &Digest) -> Option<&Arc<Node>> {
        self.earlier.get(rules)
    }

    pub(super) fn keep(&self, rules: Digest, tree: &Arc<Node>) {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).insert(rules, Arc::clone(tree));
    }
}
