//! A shader as a list of scalar nodes, each of which uses only earlier ones.
//!
//! There are no branches. All control is the *region*: a run of nodes that some lanes enter, and
//! that repeats until each has left by one of its exits. What a lane holds at its exit becomes the
//! region's outcomes.

use rustc_hash::FxHashMap;

use super::fusions::Fusion;
use super::op::{ARITY, Op};

pub(super) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Value {
    Node(Id),
    Constant(u32),
}

pub(super) const ZERO: Value = Value::Constant(0);
pub(super) const FALSE: Value = ZERO;
pub(super) const TRUE: Value = Value::Constant(u32::MAX);

impl Value {
    pub const fn float(number: f32) -> Self {
        Self::Constant(number.to_bits())
    }

    pub fn constant(self) -> Option<u32> {
        if let Self::Constant(word) = self { Some(word) } else { None }
    }

    pub fn node(self) -> Option<Id> {
        if let Self::Node(id) = self { Some(id) } else { None }
    }
}

/// Word `index × stride + offset` of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub buffer: usize,
    pub stride: u32,
    pub offset: u32,
}

impl Address {
    #[inline(always)]
    pub fn word(self, index: u32) -> usize {
        index.wrapping_mul(self.stride).wrapping_add(self.offset) as usize
    }

    pub fn plus(self, words: u32) -> Self {
        Self { offset: self.offset.wrapping_add(words), ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Input,
    /// Arguments that the operation does not take are zero.
    Apply(Op, [Value; ARITY]),
    Fused(Fusion, Vec<Value>),
    Load(Address, Value),
    /// Four loads of neighbouring words, which give their values to these nodes.
    LoadRow(Address, Value, [Id; 4]),
    /// Opens a region for the lanes where `when` holds.
    Enter {
        when: Value,
        exits: Vec<Id>,
    },
    /// A value that one turn of a region hands to the next.
    Carried {
        first: Value,
        next: Value,
    },
    /// Has one result for each outcome of its region.
    Exit {
        when: Value,
        results: Vec<Value>,
    },
    /// Closes a region. Its outcomes follow.
    End {
        region: Id,
        repeats: bool,
    },
    Outcome {
        region: Id,
        index: usize,
    },
    /// Stops everything, because a loop of this user's shader has gone on for too long.
    GiveUp {
        when: Value,
        shader: u32,
    },
    /// The value of the user's closure with this number, for the lanes where `when` holds.
    Call {
        when: Value,
        shader: u32,
        point: [Value; 3],
    },
    Nothing,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// The pure nodes that are in scope, so that none is made twice.
    known: FxHashMap<Node, Id>,
}

impl Graph {
    pub fn push(&mut self, node: Node) -> Id {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn apply<const N: usize>(&mut self, op: Op, arguments: [Value; N]) -> Value {
        self.apply_to(op, &arguments)
    }

    pub fn apply_to(&mut self, op: Op, given: &[Value]) -> Value {
        let mut arguments = std::array::from_fn(|index| given.get(index).copied().unwrap_or(ZERO));
        if op.commutes() {
            arguments[..2].sort();
        }
        self.simplified(op, arguments).unwrap_or_else(|| self.shared(Node::Apply(op, arguments)))
    }

    /// The value in a register of its own.
    pub fn copy(&mut self, value: Value) -> Value {
        Value::Node(self.push(Node::Apply(Op::Copy, [value, ZERO, ZERO])))
    }

    pub fn not(&mut self, truth: Value) -> Value {
        self.apply(Op::Xor, [truth, TRUE])
    }

    pub fn load(&mut self, address: Address, index: Value) -> Value {
        match self.formula(index) {
            Some((Op::IntAdd, [base, Value::Constant(step), ..])) => {
                self.load(address.plus(step.wrapping_mul(address.stride)), base)
            }
            _ => self.shared(Node::Load(address, index)),
        }
    }

    pub fn formula(&self, value: Value) -> Option<(Op, [Value; ARITY])> {
        if let Node::Apply(op, arguments) = self.nodes[value.node()?] { Some((op, arguments)) } else { None }
    }

    fn shared(&mut self, node: Node) -> Value {
        Value::Node(*self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        }))
    }

    /// Puts the nodes from this one on out of scope.
    pub fn forget(&mut self, first: Id) {
        for node in self.nodes[first..].iter().filter(|node| matches!(node, Node::Apply(..) | Node::Load(..))) {
            self.known.remove(node);
        }
    }

    pub fn truncate(&mut self, first: Id) {
        self.forget(first);
        self.nodes.truncate(first);
    }

    /// Blanks the nodes that the outputs do not need, and returns how often each other one is used.
    pub fn sweep(&mut self, outputs: &[Value]) -> Vec<u32> {
        let mut uses = vec![0; self.nodes.len()];
        let mut pending = outputs.to_vec();
        // A loop that never ends is an error even if nothing reads its outcomes.
        let mut last_check = 0;
        for (id, node) in self.nodes.iter().enumerate() {
            match *node {
                Node::GiveUp { .. } => {
                    last_check = id;
                    pending.push(Value::Node(id));
                }
                Node::End { region, .. } if region < last_check => pending.push(Value::Node(region)),
                _ => {}
            }
        }
        while let Some(value) = pending.pop() {
            let Value::Node(id) = value else { continue };
            uses[id] += 1;
            if uses[id] == 1 {
                self.list_needs(id, &mut pending);
            }
        }
        for id in 0..self.nodes.len() {
            let is_needed = match &mut self.nodes[id] {
                Node::End { region, .. } => uses[*region] > 0,
                _ => uses[id] > 0,
            };
            if !is_needed {
                self.nodes[id] = Node::Nothing;
            }
        }
        uses
    }

    pub fn list_needs(&self, id: Id, needs: &mut Vec<Value>) {
        match &self.nodes[id] {
            Node::Input | Node::End { .. } | Node::Nothing => {}
            Node::Apply(_, arguments) => needs.extend(arguments),
            Node::Fused(_, arguments) => needs.extend(arguments),
            Node::Load(_, index) | Node::LoadRow(_, index, _) => needs.push(*index),
            Node::Exit { when, .. } | Node::GiveUp { when, .. } => needs.push(*when),
            &Node::Call { when, point: [x, y, z], .. } => needs.extend([when, x, y, z]),
            Node::Carried { first, next } => needs.extend([first, next]),
            Node::Enter { when, exits } => needs.extend(exits.iter().copied().map(Value::Node).chain([*when])),
            &Node::Outcome { region, index } => {
                needs.push(Value::Node(region));
                needs.extend(self.results(region, index));
            }
        }
    }

    /// What each exit gives to one outcome of a region.
    pub fn results(&self, region: Id, index: usize) -> impl Iterator<Item = Value> {
        let exits = if let Node::Enter { exits, .. } = &self.nodes[region] { &exits[..] } else { &[] };
        exits.iter().filter_map(move |&exit| match &self.nodes[exit] {
            Node::Exit { results, .. } => Some(results[index]),
            _ => None,
        })
    }
}
