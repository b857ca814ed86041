//! Undo and redo. A step keeps only the stretch of text that it replaced.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::lists::Lists;

/// Each step of an edit to a sphere file holds all of its spheres, so more could fill the memory.
const MOST_STEPS: usize = 1000;

/// All that a save writes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct State {
    pub text: Arc<str>,
    pub lists: Lists,
}

/// The way from a state to its neighbour.
struct Step {
    /// How many bytes the two texts share at their start and at their end.
    shared: [usize; 2],
    between: String,
    lists: Lists,
}

pub(super) struct History {
    past: VecDeque<Step>,
    current: State,
    undone: Vec<Step>,
}

impl Step {
    fn new(from: &State, to: &State) -> Self {
        let (old, new) = (from.text.as_bytes(), to.text.as_bytes());
        let start = to.text.floor_char_boundary(old.iter().zip(new).take_while(|(a, b)| a == b).count());
        let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let until = to.text.ceil_char_boundary(new.len() - end);
        Self { shared: [start, new.len() - until], between: to.text[start..until].into(), lists: to.lists.clone() }
    }

    /// Returns the way back.
    fn take(self, state: &mut State) -> Self {
        let [start, end] = self.shared;
        let text = [&state.text[..start], &self.between, &state.text[state.text.len() - end..]].concat();
        let left = std::mem::replace(state, State { text: text.into(), lists: self.lists });
        Self::new(state, &left)
    }
}

impl History {
    pub fn new(current: State) -> Self {
        Self { past: VecDeque::new(), current, undone: Vec::new() }
    }

    pub fn current(&self) -> &State {
        &self.current
    }

    pub fn record(&mut self, state: State) {
        if state != self.current {
            self.past.push_back(Step::new(&state, &self.current));
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS));
            (self.current, self.undone) = (state, Vec::new());
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self) {
        self.undone.extend(self.past.pop_back().map(|step| step.take(&mut self.current)));
    }

    pub fn redo(&mut self) {
        self.past.extend(self.undone.pop().map(|step| step.take(&mut self.current)));
    }
}
