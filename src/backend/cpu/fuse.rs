//! Joins neighbouring nodes into one that does their work with fewer trips to memory.

use super::graph::{Graph, Id, Node};

/// How many nodes ahead the other words of a row are looked for.
const ROW_WINDOW: usize = 512;

pub(super) fn fuse(graph: &mut Graph, _uses: &[u32]) {
    for id in 0..graph.nodes.len() {
        join_row(&mut graph.nodes, id);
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
