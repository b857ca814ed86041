//! Joins neighbouring nodes into one that does their work with fewer trips to memory.

use std::sync::LazyLock;

use super::fusions::{self, Fusion};
use super::graph::{Graph, Id, Node, Value};
use super::op::Op;

/// How many nodes ahead the other words of a row are looked for.
const ROW_WINDOW: usize = 512;

/// The shape of what a fusion computes. Its leaves are the fusion's arguments, by index.
#[derive(Clone, Copy)]
pub(super) enum Pattern {
    Any(usize),
    Constant(usize),
    Apply(Op, &'static [Pattern]),
}

/// Also blanks the nodes that the outputs do not need.
pub(super) fn fuse(graph: &mut Graph, outputs: &[Value]) {
    static PATTERNS: LazyLock<Vec<(Fusion, Pattern)>> = LazyLock::new(Fusion::patterns);
    let mut uses = graph.sweep(outputs);
    let nodes = &mut graph.nodes;
    let mut run_start = Vec::with_capacity(nodes.len());
    for (id, node) in nodes.iter().enumerate() {
        let is_straight = matches!(node, Node::Apply(..) | Node::Load(..) | Node::Nothing);
        run_start.push(run_start.last().copied().filter(|_| is_straight).unwrap_or(id));
    }

    // One pattern at a time, so that a small one cannot take a bite out of a large one.
    let mut roots: Vec<Id> = (0..nodes.len()).rev().collect();
    for &(fusion, pattern) in PATTERNS.iter() {
        roots.retain(|&id| matches!(nodes[id], Node::Apply(..)));
        for &root in &roots {
            let search = Search { nodes, uses: &uses, root, first: run_start[root] };
            let Some(found) = search.find(pattern, fusion.is_worth_repeating()) else { continue };
            let arguments: Vec<Value> = found.arguments.into_iter().flatten().collect();
            arguments.iter().filter_map(|argument| argument.node()).for_each(|id| uses[id] += 1);
            let mut unused = vec![root];
            while let Some(id) = unused.pop() {
                if let Node::Apply(_, read) = std::mem::replace(&mut nodes[id], Node::Nothing) {
                    for part in read.into_iter().filter_map(Value::node) {
                        uses[part] -= 1;
                        unused.extend((uses[part] == 0).then_some(part));
                    }
                }
            }
            nodes[root] = Node::Fused(fusion, arguments);
        }
    }
    for id in 0..nodes.len() {
        join_row(nodes, id);
    }
}

struct Search<'a> {
    nodes: &'a [Node],
    uses: &'a [u32],
    root: Id,
    /// Work is never moved across the edge of a region, where it might be done more often.
    first: Id,
}

#[derive(Clone, Default)]
struct Match {
    arguments: [Option<Value>; fusions::ARITY],
    applied: Vec<Id>,
}

impl Search<'_> {
    fn find(&self, pattern: Pattern, may_repeat: bool) -> Option<Match> {
        self.matches(pattern, Value::Node(self.root), Match::default())
            .into_iter()
            .find(|found| may_repeat || self.is_sealed(found))
    }

    /// Each way in which `so_far` can grow to cover `value`.
    fn matches(&self, pattern: Pattern, value: Value, mut so_far: Match) -> Vec<Match> {
        match (pattern, value) {
            (Pattern::Any(index), _) | (Pattern::Constant(index), Value::Constant(_)) => {
                if *so_far.arguments[index].get_or_insert(value) == value { vec![so_far] } else { Vec::new() }
            }
            (Pattern::Apply(op, parts), Value::Node(id)) if id >= self.first => match self.nodes[id] {
                Node::Apply(found, [a, b, c]) if found == op => {
                    if !so_far.applied.contains(&id) {
                        so_far.applied.push(id);
                    }
                    let orders = [[a, b, c], [b, a, c]].into_iter().take(1 + usize::from(op.commutes() && a != b));
                    let grow = |all: Vec<Match>, (&part, value)| {
                        all.into_iter().flat_map(|one| self.matches(part, value, one)).collect()
                    };
                    orders.flat_map(|order| parts.iter().zip(order).fold(vec![so_far.clone()], grow)).collect()
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// Whether nothing else needs the nodes that would vanish.
    fn is_sealed(&self, found: &Match) -> bool {
        let reads = |id: Id, by: Id| match self.nodes[by] {
            Node::Apply(_, arguments) => arguments.iter().filter(|&&argument| argument == Value::Node(id)).count(),
            _ => 0,
        };
        found.applied.iter().filter(|&&id| id != self.root).all(|&id| {
            let within: usize = found.applied.iter().map(|&by| reads(id, by)).sum();
            within == self.uses[id] as usize && !found.arguments.contains(&Some(Value::Node(id)))
        })
    }
}

/// One 16-byte load for each lane costs little more than a 4-byte one.
fn join_row(nodes: &mut [Node], id: Id) -> Option<()> {
    let Node::Load(address, index) = nodes[id] else { return None };
    let find = |word| {
        let ahead = nodes[id..].iter().take(ROW_WINDOW);
        let mut in_region = ahead.take_while(|node| !matches!(node, Node::Enter { .. } | Node::End { .. }));
        in_region.position(|node| *node == Node::Load(address.plus(word), index)).map(|distance| id + distance)
    };
    let parts = [id, find(1)?, find(2)?, find(3)?];
    for part in parts {
        nodes[part] = Node::Nothing;
    }
    nodes[id] = Node::LoadRow(address, index, parts);
    Some(())
}
