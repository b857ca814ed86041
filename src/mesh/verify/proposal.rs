//! The edits that might mend a triangle.
//!
//! Most faults are a triangle that is a little too large, and one new vertex mends them. Only a fault
//! that resists, or one of the last few, gets every edit proposed, since each has to be measured.

use glam::Vec3;

use crate::mesh::context::Seed;
use crate::mesh::editor::{Edit, Editor};
use crate::mesh::geometry::{centroid, fold_point, longest_edge, segment_distance_squared};
use crate::mesh::surface::{Hold, Triangle, Vertex, edges};
use crate::mesh::tile::Sides;

/// How many triangles deep a new vertex may clear its view.
const CLEARING_REACH: u8 = 6;

pub(super) struct Fault {
    pub index: u32,
    pub triangle: Triangle,
    /// The point that is too far from the surface. None if the triangle only faces the wrong way.
    pub worst: Option<Vec3>,
    /// The field's mean normal there.
    pub normal: Vec3,
    pub is_stubborn: bool,
    /// Whether every edit is proposed.
    pub is_thorough: bool,
}

/// What to do with a new vertex.
#[derive(Clone, Copy)]
pub(super) enum Site {
    Within(u32),
    /// In place of this triangle, and of all that would hide their far edges from it.
    Clearing(u32),
    Edge([u32; 2]),
    InsteadOf(u32),
}

impl Site {
    pub fn edit(self, editor: &Editor, vertex: Vertex) -> Edit {
        match self {
            Self::Within(index) => editor.insert(index, vertex, 1, |[a, b], far| {
                let [a, b, far] = [a, b, far].map(|index| editor.vertex(index));
                // Delaunay's rule: the two angles that look at the edge add up to over half a turn.
                let cosine =
                    |at: Vec3| (a.position - at).normalize_or_zero().dot((b.position - at).normalize_or_zero());
                let slack = if a.is_on_crease() && b.is_on_crease() { 0.0 } else { cosine(far.position) };
                cosine(vertex.position) + slack < 0.0
            }),
            Self::Clearing(index) => editor.insert(index, vertex, CLEARING_REACH, |edge, _| {
                let [a, b] = edge.map(|end| editor.vertex(end).position - vertex.position);
                a.cross(b).dot(vertex.normal) <= 0.0
            }),
            Self::Edge([a, b]) => editor.split(a, b, vertex),
            Self::InsteadOf(old) => editor.replace(old, vertex),
        }
    }
}

impl Fault {
    /// Where new vertices could go.
    pub fn seeds(&self, editor: &Editor, seams: Sides, mut sow: impl FnMut(Site, Seed)) {
        let corners = editor.surface.corners(self.triangle);
        let (base, longest) = longest_edge(corners);
        let stride = longest / 3.0;
        let mut is_on_border = false;
        for edge in edges(self.triangle) {
            let [a, b] = edge.map(|end| editor.vertex(end));
            let sides = a.sides.shared(b.sides);
            is_on_border |= sides.any();
            let is_sharp = a.normal.dot(b.normal) < 0.85 && !a.is_on_crease() && !b.is_on_crease();
            let is_wanted = self.is_thorough || (self.worst.is_some() && sides.any());
            if is_wanted && !sides.meets(seams) {
                let middle = a.position.midpoint(b.position);
                sow(Site::Edge(edge), Seed { position: middle, sides, stride });
                let normals = [a, b].map(|end| sides.flatten(end.normal).normalize_or_zero());
                if let Some(fold) = fold_point([a.position, b.position], normals).filter(|_| is_sharp) {
                    sow(Site::Edge(edge), Seed { position: middle + sides.flatten(fold - middle), sides, stride });
                }
            }
        }
        if let Some(worst) = self.worst.or(self.is_thorough.then(|| centroid(corners))) {
            let position = if is_on_border { worst.lerp(centroid(corners), 0.3) } else { worst };
            sow(Site::Within(self.index), Seed { position, sides: Sides::NONE, stride });
        }
        // A corner that cannot move may poke through the edge opposite. Then the way leads around its tip.
        if self.is_stubborn && self.worst.is_none() && editor.vertex(self.triangle[(base + 2) % 3]).sides.any() {
            let [from, to, tip] = [0, 1, 2].map(|step| corners[(base + step) % 3]);
            let height = (tip - from).reject_from_normalized((to - from).normalize_or_zero());
            for position in [0.05, 0.25].map(|share| tip + share * height) {
                sow(Site::Clearing(self.index), Seed { position, sides: Sides::NONE, stride });
            }
        }
        for turn in (0..3).filter(|_| self.is_thorough) {
            let index = self.triangle[turn];
            let vertex = editor.vertex(index);
            if vertex.hold != Hold::Always && !vertex.sides.any() {
                let ring = editor
                    .around(index)
                    .map(|wedge| (editor.vertex(wedge.next).position - vertex.position).extend(1.0));
                let sum = ring.sum::<glam::Vec4>();
                let smoothed = vertex.position + sum.truncate() / sum.w * 0.6;
                let [from, to] = [1, 2].map(|step| corners[(turn + step) % 3]);
                let unfolded = from.midpoint(to) + self.normal.cross(to - from) * 0.15;
                for position in [smoothed, unfolded] {
                    sow(Site::InsteadOf(index), Seed { position, sides: Sides::NONE, stride });
                }
            }
        }
    }

    /// The edits that need no new vertex.
    pub fn rewirings(&self, editor: &Editor, mut offer: impl FnMut(Edit)) {
        let is_rough = self.is_thorough || self.worst.is_none();
        let lengths = edges(self.triangle).map(|[a, b]| editor.vertex(a).position.distance(editor.vertex(b).position));
        let shortest = Vec3::from(lengths).min_position();
        for (turn, [a, b]) in edges(self.triangle).into_iter().enumerate() {
            // An edge that cuts across a crease wants to run along it.
            if is_rough || editor.vertex(self.triangle[(turn + 2) % 3]).is_on_crease() {
                editor.flip(a, b).into_iter().for_each(&mut offer);
            }
            if self.is_thorough || (is_rough && turn == shortest) {
                [editor.collapse(a, b), editor.collapse(b, a)].into_iter().flatten().for_each(&mut offer);
            }
        }
    }
}

/// The ways to make a witness a vertex of the triangle that is nearest to it.
pub(super) fn coverings(editor: &Editor, index: u32, witness: Vertex, seams: Sides) -> Vec<Edit> {
    let held = Vertex { hold: Hold::ThisLevel, ..witness };
    let inner = Vertex { sides: Sides::NONE, ..held };
    let Some(triangle) = editor.triangle(index) else { return Vec::new() };
    let side = |[a, b]: [u32; 2]| editor.vertex(a).sides.shared(editor.vertex(b).sides);

    let on_border = triangle.into_iter().flat_map(|a| editor.along_border(a).map(move |b| [a, b]));
    let distance = |edge: [u32; 2]| {
        segment_distance_squared(witness.position, editor.vertex(edge[0]).position, editor.vertex(edge[1]).position)
    };
    let on_wall = on_border.filter(|&edge| side(edge) == witness.sides && !side(edge).meets(seams));
    if let Some(edge) = on_wall.min_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
        return vec![Site::Edge(edge).edit(editor, held)];
    }
    let splits = edges(triangle).into_iter().filter(|&edge| !side(edge).any()).map(Site::Edge);
    splits.chain([Site::Within(index)]).map(|site| site.edit(editor, inner)).collect()
}
