//! A tree of boxes that finds a triangle near a point.

use glam::{Vec3, Vec3A};

use crate::mesh::editor::Editor;
use crate::mesh::geometry::{centroid, triangle_distance_squared};

const LEAF: usize = 4;
/// Smaller subtrees are not worth a task of their own.
const TASK: usize = 1 << 14;

#[derive(Clone, Copy)]
struct Bounds([Vec3A; 2]);

impl Bounds {
    const EMPTY: Self = Self([Vec3A::INFINITY, Vec3A::NEG_INFINITY]);

    fn around(points: impl Iterator<Item = Vec3>) -> Self {
        points.fold(Self::EMPTY, |bounds, point| bounds.with(Self([point.into(); 2])))
    }

    fn with(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].max(other.0[1])])
    }

    fn distance_squared(&self, point: Vec3A) -> f32 {
        (point - point.max(self.0[0]).min(self.0[1])).length_squared()
    }
}

/// The nearest triangle so far.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub triangle: u32,
    pub distance_squared: f32,
}

impl Nearest {
    pub const NONE: Self = Self { triangle: u32::MAX, distance_squared: f32::INFINITY };

    pub fn consider(&mut self, editor: &Editor, point: Vec3, index: u32) {
        if let Some(triangle) = editor.triangle(index) {
            let distance_squared = triangle_distance_squared(point, editor.surface.corners(triangle));
            if distance_squared < self.distance_squared {
                *self = Self { triangle: index, distance_squared };
            }
        }
    }
}

/// Each node is followed by its first child's subtree, and then by its second's.
pub(super) struct Tree {
    nodes: Vec<Bounds>,
    /// Centroids and numbers, in the order of the leaves.
    triangles: Vec<(Vec3, u32)>,
}

impl Tree {
    /// Over the editor's triangles from this number on.
    pub fn new(editor: &Editor, first: u32) -> Self {
        let placed =
            editor.triangles_from(first).map(|(index, triangle)| (centroid(editor.surface.corners(triangle)), index));
        let mut triangles: Vec<(Vec3, u32)> = placed.collect();
        let mut nodes = vec![Bounds::EMPTY; node_count(triangles.len())];
        let room = Bounds::around(triangles.iter().map(|&(centroid, _)| centroid));
        build(editor, &mut nodes, &mut triangles, room);
        Self { nodes, triangles }
    }

    /// Improves on `nearest`, but stops at the first triangle whose squared distance is `enough`.
    pub fn search(&self, editor: &Editor, point: Vec3, enough: f32, nearest: &mut Nearest) {
        descend(editor, &self.nodes, &self.triangles, (point, enough), nearest);
    }
}

fn node_count(triangles: usize) -> usize {
    2 * triangles.div_ceil(LEAF).max(1) - 1
}

/// How many of a node's triangles go to its first child.
fn first_half(triangles: usize) -> usize {
    triangles.div_ceil(LEAF) / 2 * LEAF
}

fn build(editor: &Editor, nodes: &mut [Bounds], triangles: &mut [(Vec3, u32)], room: Bounds) {
    let (count, half) = (triangles.len(), first_half(triangles.len()));
    if half == 0 {
        let members = triangles.iter().filter_map(|&(_, index)| editor.triangle(index));
        nodes[0] = Bounds::around(members.flat_map(|triangle| editor.surface.corners(triangle)));
        return;
    }
    let room = if count > 64 { Bounds::around(triangles.iter().step_by(count / 32).map(|item| item.0)) } else { room };
    let axis = (room.0[1] - room.0[0]).max_position();
    let cut = triangles.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis])).1.0[axis];
    let (mut low_room, mut high_room) = (room, room);
    (low_room.0[1][axis], high_room.0[0][axis]) = (cut, cut);

    let ((low_nodes, high_nodes), (low, high)) =
        (nodes[1..].split_at_mut(node_count(half)), triangles.split_at_mut(half));
    let (mut first, mut second) =
        (|| build(editor, low_nodes, low, low_room), || build(editor, high_nodes, high, high_room));
    if count > TASK {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
    nodes[0] = low_nodes[0].with(high_nodes[0]);
}

fn descend(editor: &Editor, nodes: &[Bounds], triangles: &[(Vec3, u32)], query: (Vec3, f32), nearest: &mut Nearest) {
    let ((point, enough), half) = (query, first_half(triangles.len()));
    if half == 0 {
        return triangles.iter().for_each(|&(_, index)| nearest.consider(editor, point, index));
    }
    let ((low_nodes, high_nodes), (low, high)) = (nodes[1..].split_at(node_count(half)), triangles.split_at(half));
    let mut children = [(low_nodes, low), (high_nodes, high)]
        .map(|(nodes, triangles)| (nodes[0].distance_squared(point.into()), nodes, triangles));
    if children[1].0 < children[0].0 {
        children.swap(0, 1);
    }
    for (distance_squared, nodes, triangles) in children {
        if nearest.distance_squared > enough && distance_squared < nearest.distance_squared {
            descend(editor, nodes, triangles, query, nearest);
        }
    }
}
