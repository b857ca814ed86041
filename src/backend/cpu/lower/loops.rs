//! Unrolls a loop where its end can be foreseen, and makes it a region that repeats where not.

use std::collections::BTreeSet;

use naga::{Block, Expression, Handle};

use super::flow::Ending;
use super::statement::Targets;
use super::summary::{self, Root};
use super::{Frame, Item, Lowerer, TURNS_SLOT, types};
use crate::backend::cpu::graph::{FALSE, Node, Value};
use crate::backend::cpu::op::Op;
use crate::error::Result;

const MOST_UNROLLED_TURNS: usize = 64;
const MOST_UNROLLED_NODES: usize = 20_000;
/// What the loops of a user's shader may do for one sample, in nodes. A turn counts as at least [`LEAST_TURN`].
const MOST_LOOP_WORK: u32 = 10_000_000;
const LEAST_TURN: usize = 100;

pub(super) struct Loop<'a> {
    pub body: &'a Block,
    pub continuing: &'a Block,
    pub break_if: Option<Handle<Expression>>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn repeat(&mut self, frame: &mut Frame<'a>, code: &Loop<'a>, targets: Targets) -> Result<()> {
        let key = std::ptr::from_ref(code.body);
        if self.rolled.contains(&key) || !self.region(|this, end| this.unrolled(frame, code, targets, end))? {
            // Trying again at each turn of each outer loop would take exponential time.
            self.rolled.insert(key);
            self.region(|this, end| this.rolled(frame, code, targets, end))?;
        }
        Ok(())
    }

    fn unrolled(&mut self, frame: &mut Frame<'a>, code: &Loop<'a>, targets: Targets, end: usize) -> Result<Ending> {
        let most_nodes = self.graph.nodes.len() + MOST_UNROLLED_NODES;
        for _ in 0..=MOST_UNROLLED_TURNS {
            let before = self.slots.clone();
            self.turn(frame, code, targets, end)?;
            if self.active == FALSE {
                return Ok(Ending::Leave);
            }
            // Only a constant that changes, such as a counter, can bring the end into sight.
            let advances =
                self.slots.iter().zip(before).any(|(&now, before)| now != before && now.constant().is_some());
            if !advances || self.graph.nodes.len() > most_nodes {
                break;
            }
        }
        Ok(Ending::Abandon)
    }

    fn rolled(&mut self, frame: &mut Frame<'a>, code: &Loop<'a>, targets: Targets, end: usize) -> Result<Ending> {
        let written = self.written_slots(frame, code);
        let head = self.graph.nodes.len();
        for &slot in &written {
            let first = self.slots[slot];
            self.slots[slot] = Value::Node(self.graph.push(Node::Carried { first, next: first }));
        }
        self.turn(frame, code, targets, end)?;
        self.count_turn(self.graph.nodes.len() - head);
        for (id, &slot) in (head..).zip(&written) {
            let mut value = self.slots[slot];
            // Carried values are handed on one by one, so none may be read straight from another.
            if value.node().is_some_and(|other| other != id && (head..head + written.len()).contains(&other)) {
                value = self.graph.copy(value);
            }
            if let Node::Carried { next, .. } = &mut self.graph.nodes[id] {
                *next = value;
            }
        }
        Ok(Ending::Repeat)
    }

    fn turn(&mut self, frame: &mut Frame<'a>, code: &Loop<'a>, targets: Targets, end: usize) -> Result<()> {
        self.labelled(|this, next| {
            this.block(frame, code.body, Targets { on_break: end, on_continue: next, ..targets })
        })?;
        self.block(frame, code.continuing, targets)?;
        match code.break_if {
            Some(condition) if self.active != FALSE => {
                let when = self.scalar(frame, condition)?;
                self.jump_if(when, end)
            }
            _ => Ok(()),
        }
    }

    /// Each lane counts for itself, so whether a shader is stopped does not depend on the batch.
    fn count_turn(&mut self, nodes: usize) {
        let Some(shader) = self.user_shader else { return };
        let work =
            self.graph.apply(Op::IntAdd, [self.slots[TURNS_SLOT], Value::Constant(nodes.max(LEAST_TURN) as u32)]);
        self.slots[TURNS_SLOT] = work;
        let when = self.graph.apply(Op::UnsignedLess, [Value::Constant(MOST_LOOP_WORK), work]);
        self.graph.push(Node::GiveUp { when, shader });
    }

    fn written_slots(&self, frame: &Frame, code: &Loop) -> BTreeSet<usize> {
        let mut roots = BTreeSet::new();
        for block in [code.body, code.continuing] {
            summary::list_writes(block, frame.function, &self.shader.summaries, &mut roots);
        }
        let slots = roots.into_iter().flat_map(|root| match root {
            Root::Local(local) => {
                let first = frame.locals[local.index()];
                first..first + self.size(frame.function.local_variables[local].ty)
            }
            Root::Global(global) => {
                self.globals[global.index()].slots(self.size(self.module.global_variables[global].ty))
            }
            Root::Argument(index) => {
                let Item::Pointer(pointer) = &frame.arguments[index as usize] else { return 0..0 };
                let ty = &self.module.types[frame.function.arguments[index as usize].ty].inner;
                pointer.slots(types::size(self.module, &types::pointee(self.module, ty)))
            }
        });
        slots.chain(self.user_shader.map(|_| TURNS_SLOT)).collect()
    }
}
