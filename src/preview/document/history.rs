//! Undo and redo.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Draft;

const MOST_STEPS: usize = 500;

/// Drafts are told apart by their address, so whoever holds one can see if it is still current.
pub(in crate::preview) struct History {
    past: VecDeque<Arc<Draft>>,
    current: Arc<Draft>,
    undone: Vec<Arc<Draft>>,
    saved: Arc<Draft>,
    /// All edits of one drag are one step.
    is_mid_step: bool,
}

impl History {
    pub fn new(draft: Draft) -> Self {
        let current = Arc::new(draft);
        Self { past: VecDeque::new(), saved: Arc::clone(&current), current, undone: Vec::new(), is_mid_step: false }
    }

    pub fn current(&self) -> &Arc<Draft> {
        &self.current
    }

    pub fn edit(&mut self, draft: Draft) {
        let before = std::mem::replace(&mut self.current, Arc::new(draft));
        if !std::mem::replace(&mut self.is_mid_step, true) {
            self.past.push_back(before);
        }
        self.past.drain(..self.past.len().saturating_sub(MOST_STEPS));
        self.undone.clear();
    }

    pub fn end_step(&mut self) {
        self.is_mid_step = false;
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self) {
        self.end_step();
        if let Some(draft) = self.past.pop_back() {
            self.undone.push(std::mem::replace(&mut self.current, draft));
        }
    }

    pub fn redo(&mut self) {
        if let Some(draft) = self.undone.pop() {
            self.past.push_back(std::mem::replace(&mut self.current, draft));
        }
    }

    pub fn is_saved(&self) -> bool {
        Arc::ptr_eq(&self.current, &self.saved)
    }

    pub(super) fn mark_saved(&mut self) {
        self.saved = Arc::clone(&self.current);
    }
}
