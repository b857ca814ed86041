//! Keeps the parts of octrees from one bake to the next, so that an edit prunes only the cubes around it.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::grow::Node;
use crate::digest::Digest;

#[derive(Default)]
pub(crate) struct Memo {
    earlier: HashMap<Digest, Node>,
    current: Mutex<HashMap<Digest, Node>>,
}

impl Memo {
    /// Forgets what the last bake did not use.
    pub fn turn(&mut self) {
        let current = std::mem::take(self.current.get_mut().unwrap_or_else(PoisonError::into_inner));
        if !current.is_empty() {
            self.earlier = current;
        }
    }

    pub(super) fn recall(&self, key: &Digest) -> Option<Node> {
        self.earlier.get(key).cloned()
    }

    pub(super) fn keep(&self, key: Digest, node: &Node) {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).insert(key, node.clone());
    }
}
