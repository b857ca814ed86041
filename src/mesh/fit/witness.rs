//! Points of the true surface, which every level must come near.

use crate::mesh::surface::{Surface, Vertex, edges};

#[derive(Clone, Copy)]
pub(in crate::mesh) struct Witness {
    pub vertex: Vertex,
    /// How far back in the list a witness lies that is close by on the same sheet, or zero.
    pub guide: u32,
    /// It has turned out to be a neighbouring tile's.
    pub is_dismissed: bool,
}

/// The vertices of the fitted net, and then the other points.
pub(super) fn witnesses(net: &Surface, others: &[Vertex]) -> Vec<Witness> {
    // Less one, so that none is the greatest.
    let mut steps = vec![u32::MAX; net.vertices.len() + others.len()];
    for [a, b] in net.triangles.iter().copied().flat_map(edges) {
        let step = &mut steps[a.max(b) as usize];
        *step = (*step).min(a.abs_diff(b).wrapping_sub(1));
    }
    let witness =
        |(&vertex, step): (&Vertex, u32)| Witness { vertex, guide: step.wrapping_add(1), is_dismissed: false };
    net.vertices.iter().chain(others).zip(steps).map(witness).collect()
}
