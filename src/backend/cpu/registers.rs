//! Turns a graph into a tape, giving each value a register for as long as it is needed.
//!
//! It works backwards: a value takes a register at its last use, and frees it where it is made.
//! The register freed last is taken first, so few are touched. A region moves lanes about, so it
//! has its own copy of each value from outside.

use std::collections::BTreeMap;
use std::mem;

use rustc_hash::FxHashMap;

use super::graph::{Graph, Id, Node, TRUE, Value};
use super::op::{ARITY, Op};
use super::tape::{BLOCKS, Exit, Instruction, Operand, Step, Tape};

/// The graph is swept, and starts with its inputs. Gives `None` if it uses a value out of scope.
pub(super) fn allocate(graph: &Graph, inputs: usize, outputs: &[Value]) -> Option<Tape> {
    let mut allocator =
        Allocator { graph, scope: Scope::default(), free: vec![], constants: <_>::default(), blocks: 0 };
    let outputs = outputs.iter().map(|&output| allocator.read(output)).collect();
    allocator.nodes(inputs, graph.nodes.len())?;
    let Allocator { mut scope, constants, blocks, .. } = allocator;
    let inputs = (0..inputs).map(|id| scope.live.remove(&id)).collect();
    let constants = constants.into_iter().collect();
    scope.live.is_empty().then(|| Tape { steps: in_order(scope.steps), inputs, outputs, constants, blocks })
}

struct Allocator<'a> {
    graph: &'a Graph,
    scope: Scope,
    free: Vec<Operand>,
    constants: FxHashMap<u32, Operand>,
    blocks: usize,
}

/// One region, or what lies outside all of them.
#[derive(Default)]
struct Scope {
    /// Last first, like the instructions in them.
    steps: Vec<Step>,
    live: BTreeMap<Id, Operand>,
    /// These keep their registers all through the region.
    carried: BTreeMap<Id, Operand>,
    /// The index of each outcome that is used, and its register outside.
    outcomes: Vec<(usize, Operand)>,
}

impl Allocator<'_> {
    fn nodes(&mut self, first: Id, mut id: Id) -> Option<()> {
        let mut outcomes = Vec::new();
        while id > first {
            id -= 1;
            match self.graph.nodes[id] {
                Node::Apply(op, arguments) => {
                    let to = self.define(id)?;
                    let arguments = arguments.map(|argument| self.read(argument));
                    self.emit(Instruction::Apply { op, to, arguments });
                }
                Node::Fused(fusion, ref values) => {
                    let to = self.define(id)?;
                    let arguments = std::array::from_fn(|at| values.get(at).map_or(to, |&value| self.read(value)));
                    self.emit(Instruction::Fused { fusion, to, arguments });
                }
                Node::Load(address, index) => {
                    let (to, index) = (self.define(id)?, self.read(index));
                    self.emit(Instruction::Load { address, index, to });
                }
                Node::LoadRow(address, index, [x, y, z, w]) => {
                    let to = [self.define(x)?, self.define(y)?, self.define(z)?, self.define(w)?];
                    let index = self.read(index);
                    self.emit(Instruction::LoadRow { address, index, to });
                }
                Node::Exit { when, ref results } => self.exit(when, Some(results), false),
                Node::GiveUp { when, shader } => {
                    let when = self.read(when);
                    self.scope.steps.push(Step::GiveUp { when, shader });
                }
                Node::Call { when, shader, point } => {
                    let (to, when, point) = (self.define(id)?, self.read(when), point.map(|axis| self.read(axis)));
                    self.scope.steps.push(Step::Call { when, shader, point, to });
                }
                Node::Outcome { index, .. } => outcomes.push((index, self.scope.live.remove(&id)?)),
                Node::End { region, repeats } => {
                    self.region(region, id, repeats, mem::take(&mut outcomes))?;
                    id = region;
                }
                Node::Input | Node::Enter { .. } | Node::Carried { .. } | Node::Nothing => {}
            }
        }
        Some(())
    }

    fn region(&mut self, enter: Id, end: Id, repeats: bool, outcomes: Vec<(usize, Operand)>) -> Option<()> {
        let Node::Enter { when, .. } = self.graph.nodes[enter] else { return None };
        let outer = mem::replace(&mut self.scope, Scope { outcomes, ..Scope::default() });
        if repeats {
            self.hand_to_next_turn(enter, end);
        }
        self.nodes(enter + 1, end)?;
        if when != TRUE {
            self.exit(when, None, true);
        }
        let inner = mem::replace(&mut self.scope, outer);
        self.scope.steps.push(Step::Region { steps: in_order(inner.steps), restart: usize::from(when != TRUE) });

        let mut spent: Vec<Operand> = inner.outcomes.iter().map(|&(_, register)| register).collect();
        spent.extend(inner.carried.iter().filter(|(id, _)| !inner.live.contains_key(id)).map(|(_, register)| register));
        for (id, register) in inner.live {
            let source = match self.graph.nodes[id] {
                Node::Carried { first, .. } if id > enter => first,
                _ => Value::Node(id),
            };
            match source {
                // Nothing outside needs it afterwards, so the region may have the original.
                Value::Node(id) if !self.scope.live.contains_key(&id) && !self.scope.carried.contains_key(&id) => {
                    self.scope.live.insert(id, register);
                }
                _ => {
                    self.copy(source, register);
                    spent.push(register);
                }
            }
        }
        self.free.extend(spent);
        Some(())
    }

    /// The next turn needs the carried values, and all that the region takes from outside.
    fn hand_to_next_turn(&mut self, enter: Id, end: Id) {
        let nodes = &self.graph.nodes;
        let head = (enter + 1..end).take_while(|&id| matches!(nodes[id], Node::Carried { .. } | Node::Nothing));
        let mut body = enter + 1;
        let mut handed = Vec::new();
        for id in head {
            body = id + 1;
            if let Node::Carried { next, .. } = nodes[id] {
                let register = self.take();
                self.scope.carried.insert(id, register);
                handed.push((next, register));
            }
        }
        let mut used: Vec<Value> = handed.iter().map(|&(next, _)| next).collect();
        (body..end).for_each(|id| self.graph.list_needs(id, &mut used));
        used.extend(self.scope.outcomes.iter().flat_map(|&(index, _)| self.graph.results(enter, index)));
        for id in used.into_iter().filter_map(Value::node).filter(|&id| id < enter) {
            self.read(Value::Node(id));
        }
        for (next, register) in handed {
            self.copy(next, register);
        }
    }

    fn exit(&mut self, when: Value, results: Option<&[Value]>, is_negated: bool) {
        let live = self.scope.live.values().copied().collect();
        let outcomes = self.scope.outcomes.clone().into_iter();
        let results = outcomes.filter_map(|(index, to)| Some((self.read(results?[index]), to))).collect();
        let exit = Exit { test: self.read(when), is_negated, results, live };
        self.scope.steps.push(Step::Exit(exit));
    }

    fn copy(&mut self, from: Value, to: Operand) {
        let from = self.read(from);
        if from != to {
            self.emit(Instruction::Apply { op: Op::Copy, to, arguments: [from; ARITY] });
        }
    }

    fn emit(&mut self, instruction: Instruction) {
        match self.scope.steps.last_mut() {
            Some(Step::Straight(instructions)) => instructions.push(instruction),
            _ => self.scope.steps.push(Step::Straight(vec![instruction])),
        }
    }

    fn read(&mut self, value: Value) -> Operand {
        match value {
            Value::Constant(word) => *self.constants.entry(word).or_insert_with(|| {
                self.blocks += 1;
                Operand { first_block: self.blocks as u32 - 1, step: 0 }
            }),
            Value::Node(id) => {
                let held = self.scope.live.get(&id).or(self.scope.carried.get(&id)).copied();
                let register = held.unwrap_or_else(|| self.take());
                self.scope.live.insert(id, register);
                register
            }
        }
    }

    fn define(&mut self, id: Id) -> Option<Operand> {
        self.scope.live.remove(&id).inspect(|&register| self.free.push(register))
    }

    fn take(&mut self) -> Operand {
        self.free.pop().unwrap_or_else(|| {
            self.blocks += BLOCKS;
            Operand { first_block: (self.blocks - BLOCKS) as u32, step: 1 }
        })
    }
}

fn in_order(mut steps: Vec<Step>) -> Vec<Step> {
    steps.reverse();
    for step in &mut steps {
        if let Step::Straight(instructions) = step {
            instructions.reverse();
        }
    }
    steps
}
