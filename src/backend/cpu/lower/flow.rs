//! Turns branches and jumps into selects and regions.
//!
//! Every jump goes forward to the end of an enclosing label. Within a region, the lanes that jump
//! idle until then, and selects join what each path left in the variables. A jump out of a region
//! is an exit, and goes on from outside.

use std::collections::BTreeSet;

use super::{Lowerer, TARGET_SLOT};
use crate::backend::cpu::graph::{FALSE, Id, Node, TRUE, Value, ZERO};
use crate::backend::cpu::op::Op;
use crate::error::Result;

pub(super) struct Label {
    is_region: bool,
    /// How many slots outlive it.
    slots: usize,
    arrivals: Vec<Arrival>,
}

struct Arrival {
    /// Which lanes came this way. For a region, the exit that they took.
    by: Value,
    slots: Vec<Value>,
}

/// What becomes of the lanes that reach the end of a region.
#[derive(PartialEq)]
pub(super) enum Ending {
    Leave,
    Repeat,
    /// The region is taken back, as if it had never been lowered.
    Abandon,
}

impl Lowerer<'_> {
    pub(super) fn jump(&mut self, target: usize) {
        if self.active == FALSE {
            return;
        }
        let region = (target..self.labels.len()).rfind(|&label| self.labels[label].is_region);
        let label = &mut self.labels[region.unwrap_or(target)];
        let mut arrival = Arrival { by: self.active, slots: self.slots[..label.slots].to_vec() };
        if region.is_some() {
            arrival.by = Value::Node(self.graph.push(Node::Exit { when: self.active, results: Vec::new() }));
            arrival.slots[TARGET_SLOT] = Value::Constant(target as u32);
        }
        label.arrivals.push(arrival);
        self.work += label.slots;
        self.active = FALSE;
    }

    /// Lowers both sides, unless the condition is known.
    pub(super) fn branch(&mut self, when: Value, mut side: impl FnMut(&mut Self, bool) -> Result<()>) -> Result<()> {
        if let Value::Constant(truth) = when {
            return side(self, truth != 0);
        }
        self.labelled(|this, end| {
            let (active, slots) = (this.active, this.slots.clone());
            this.active = this.graph.apply(Op::And, [active, when]);
            side(this, true)?;
            this.jump(end);
            let otherwise = this.graph.not(when);
            (this.active, this.slots) = (this.graph.apply(Op::And, [active, otherwise]), slots);
            side(this, false)
        })
    }

    pub(super) fn jump_if(&mut self, when: Value, target: usize) -> Result<()> {
        self.branch(when, |this, holds| {
            if holds {
                this.jump(target);
            }
            Ok(())
        })
    }

    /// Lowers `body` with a label at its end, and joins the paths that arrive there.
    pub(super) fn labelled(&mut self, body: impl FnOnce(&mut Self, usize) -> Result<()>) -> Result<()> {
        let (entered, idle, end) = (self.active, self.idle_paths(), self.open(false));
        body(self, end)?;
        self.jump(end);
        let mut arrivals = self.close();
        let Some(last) = arrivals.pop() else { return Ok(()) };
        (self.active, self.slots) = (last.by, last.slots);
        for arrival in arrivals {
            self.active = self.graph.apply(Op::Or, [self.active, arrival.by]);
            for (slot, value) in self.slots.iter_mut().zip(arrival.slots).filter(|(slot, value)| **slot != *value) {
                *slot = self.graph.apply(Op::Select, [arrival.by, value, *slot]);
            }
        }
        if self.idle_paths() == idle {
            // Each lane that came in is here again, or has left the region.
            self.active = entered;
        }
        Ok(())
    }

    /// Lowers `body` as a region for the active lanes. Returns whether it was kept.
    pub(super) fn region(&mut self, body: impl FnOnce(&mut Self, usize) -> Result<Ending>) -> Result<bool> {
        let (entered, before) = (self.active, self.slots.clone());
        let enter = self.graph.push(Node::Nothing);
        let end = self.open(true);
        self.active = TRUE;
        let ending = body(self, end)?;
        if ending == Ending::Leave {
            self.jump(end);
        }
        let arrivals = self.close();
        (self.active, self.slots) = (entered, before);
        if ending == Ending::Abandon {
            self.graph.truncate(enter);
            return Ok(false);
        }

        let targets: BTreeSet<_> = arrivals.iter().filter_map(|exit| exit.slots[TARGET_SLOT].constant()).collect();
        match &arrivals[..] {
            // All lanes go in and come out together, so no region is needed.
            [Arrival { by: Value::Node(exit), slots }] if entered == TRUE && ending == Ending::Leave => {
                self.graph.nodes[*exit] = Node::Nothing;
                self.slots.clone_from(slots);
            }
            _ => self.gather_outcomes(enter, &arrivals, ending == Ending::Repeat),
        }
        let bound_for = std::mem::replace(&mut self.slots[TARGET_SLOT], ZERO);
        for &target in targets.iter().filter(|&&target| target as usize != end) {
            let when = self.graph.apply(Op::IntEqual, [bound_for, Value::Constant(target)]);
            self.jump_if(when, target as usize)?;
        }
        if !targets.contains(&(end as u32)) {
            self.active = FALSE;
        }
        Ok(true)
    }

    fn gather_outcomes(&mut self, region: Id, arrivals: &[Arrival], repeats: bool) {
        let exits: Vec<Id> = arrivals.iter().filter_map(|arrival| arrival.by.node()).collect();
        self.graph.forget(region);
        self.graph.push(Node::End { region, repeats });
        let mut index = 0;
        for (slot, value) in self.slots.iter_mut().enumerate() {
            let Some(first) = arrivals.first().map(|arrival| arrival.slots[slot]) else { break };
            if first.node().is_none_or(|id| id < region) && arrivals.iter().all(|other| other.slots[slot] == first) {
                *value = first;
                continue;
            }
            for (&exit, arrival) in exits.iter().zip(arrivals) {
                if let Node::Exit { results, .. } = &mut self.graph.nodes[exit] {
                    results.push(arrival.slots[slot]);
                }
            }
            *value = Value::Node(self.graph.push(Node::Outcome { region, index }));
            index += 1;
        }
        self.graph.nodes[region] = Node::Enter { when: self.active, exits };
    }

    fn open(&mut self, is_region: bool) -> usize {
        self.labels.push(Label { is_region, slots: self.slots.len(), arrivals: Vec::new() });
        self.labels.len() - 1
    }

    fn close(&mut self) -> Vec<Arrival> {
        self.labels.pop().map(|label| label.arrivals).unwrap_or_default()
    }

    fn idle_paths(&self) -> usize {
        self.labels.iter().filter(|label| !label.is_region).map(|label| label.arrivals.len()).sum()
    }
}
