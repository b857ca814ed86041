//! The mesh as half-edges, with a journal from which any edit can be undone.
//!
//! An edit replaces one disc of triangles by another. Undoing it first undoes the later edits that took its triangles, as
//! in Hoppe, "View-Dependent Refinement of Progressive Meshes" (1997). So edits can be made in bulk and checked afterwards,
//! and there is always a way back to the valid mesh that they started from.

use std::ops::Range;

use glam::Vec3;
use smallvec::SmallVec;

use super::vertex::{Triangle, Vertex, edges};

const NONE: u32 = u32::MAX;
/// Undoing can leave two lost vertices as each other's heirs. With fewer, some of a coarse level's would have none.
const MOST_HEIRS: usize = 64;

pub(super) type List<T> = SmallVec<[T; 12]>;

/// What an edit was for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    /// Saving triangles: it merges the first vertex into the second.
    Collapse([u32; 2]),
    /// The same, or joining the two by a flip, to be rid of a sliver.
    Thicken([u32; 2]),
    /// The same, or a nudge, because the result was measured to be better.
    Trial([u32; 2]),
    /// Being rid of a crossing, or of something that the mesh cannot have.
    Untangle,
    /// Adding this vertex.
    Insert(u32),
}

/// Half-edge `4f + k` leaves corner `k` of face `f`, and its twin runs back along it.
#[derive(Clone, Copy)]
struct Face {
    corners: Triangle,
    twins: [u32; 3],
    made_by: u32,
    /// `NONE` while it is alive.
    removed_by: u32,
}

struct Edit {
    cause: Cause,
    /// Of `Editor::removed`.
    removed: Range<u32>,
    added: Range<u32>,
}

/// A vertex's neighbours, counter-clockwise. Each face lies between the neighbour of its place and the next.
pub(super) struct Fan {
    pub ring: Vec<u32>,
    pub faces: Vec<u32>,
}

impl Fan {
    pub fn with_capacity(neighbours: usize) -> Self {
        Self { ring: Vec::with_capacity(neighbours), faces: Vec::with_capacity(neighbours) }
    }

    pub fn is_open(&self) -> bool {
        self.ring.len() > self.faces.len()
    }
}

/// Faces keep their numbers until `commit`, and vertices for good.
pub(super) struct Editor {
    pub vertices: Vec<Vertex>,
    /// The faces that were made or brought back, since whoever reads this last emptied it.
    pub fresh: Vec<u32>,
    faces: Vec<Face>,
    /// One of each vertex's half-edges. `NONE` if no triangle has it.
    leaving: Vec<u32>,
    /// For each vertex, the one that it was last merged into.
    heirs: Vec<u32>,
    is_on_border: Vec<bool>,
    journal: Vec<Edit>,
    removed: Vec<u32>,
}

#[inline]
fn next(edge: u32) -> u32 {
    edge + 1 - 3 * (edge >> 1 & 1)
}

#[inline]
fn previous(edge: u32) -> u32 {
    edge + 3 * u32::from(edge.is_multiple_of(4)) - 1
}

impl Editor {
    pub fn new(vertices: Vec<Vertex>, triangles: &[Triangle]) -> Self {
        let mut faces = Vec::with_capacity(3 * triangles.len());
        faces.extend(triangles.iter().map(|&corners| Face {
            corners,
            twins: [NONE; 3],
            made_by: NONE,
            removed_by: NONE,
        }));
        let (leaving, is_on_border) = (vec![NONE; vertices.len()], vertices.iter().map(|it| it.sides.any()).collect());
        let mut it = Self {
            heirs: vec![NONE; vertices.len()],
            vertices,
            fresh: Vec::new(),
            faces,
            leaving,
            is_on_border,
            journal: Vec::new(),
            removed: Vec::new(),
        };
        // For each vertex, a list of the half-edges that leave it.
        let mut others = vec![NONE; 4 * triangles.len()];
        for (face, &triangle) in (0..).zip(triangles) {
            for (edge, [tail, head]) in (4 * face..).zip(edges(triangle)) {
                let mut back = it.leaving[head as usize];
                while back != NONE && (it.tail(next(back)) != tail || it.twin(back) != NONE) {
                    back = others[back as usize];
                }
                it.pair(edge, back);
                others[edge as usize] = std::mem::replace(&mut it.leaving[tail as usize], edge);
            }
        }
        it
    }

    /// Forgets the journal, and numbers the faces that are left anew.
    pub fn commit(&mut self) {
        let mut numbers = vec![NONE; self.faces.len()];
        self.faces().zip(0..).for_each(|(old, new)| numbers[old as usize] = new);
        self.faces.retain(|face| face.removed_by == NONE);
        self.leaving.fill(NONE);
        for (number, face) in (0..).zip(&mut self.faces) {
            face.twins = face.twins.map(|twin| numbers.get(twin as usize / 4).map_or(NONE, |new| 4 * new + twin % 4));
            face.made_by = NONE;
            (4 * number..).zip(face.corners).for_each(|(edge, tail)| self.leaving[tail as usize] = edge);
        }
        self.fresh.clear();
        self.journal.clear();
        self.removed.clear();
    }

    #[inline]
    pub fn vertex(&self, index: u32) -> &Vertex {
        &self.vertices[index as usize]
    }

    #[inline]
    pub fn position(&self, index: u32) -> Vec3 {
        self.vertex(index).position
    }

    pub fn push(&mut self, vertex: Vertex) -> u32 {
        self.vertices.push(vertex);
        self.leaving.push(NONE);
        self.heirs.push(NONE);
        self.is_on_border.push(vertex.sides.any());
        self.vertices.len() as u32 - 1
    }

    /// One of a vertex's faces, unless it is gone.
    #[inline]
    pub fn face_at(&self, vertex: u32) -> Option<u32> {
        self.uses(vertex).then(|| self.leaving[vertex as usize] / 4)
    }

    /// The vertex that stands for one which has been collapsed. It is near, but need not be the nearest.
    #[inline]
    pub fn heir(&self, vertex: u32) -> Option<u32> {
        let heirs = std::iter::successors(Some(vertex), |&it| Some(self.heirs[it as usize]).filter(|&it| it != NONE));
        heirs.take(MOST_HEIRS).find(|&heir| self.uses(heir))
    }

    /// Whether some triangle has this vertex.
    #[inline]
    pub fn uses(&self, vertex: u32) -> bool {
        self.leaving[vertex as usize] != NONE
    }

    #[inline]
    pub fn is_alive(&self, face: u32) -> bool {
        self.faces.get(face as usize).is_some_and(|face| face.removed_by == NONE)
    }

    /// With the faces that are gone.
    pub fn face_count(&self) -> usize {
        self.faces.len()
    }

    pub fn faces(&self) -> impl Iterator<Item = u32> + '_ {
        (0..).zip(&self.faces).filter(|(_, face)| face.removed_by == NONE).map(|(index, _)| index)
    }

    #[inline]
    pub fn triangle(&self, face: u32) -> Triangle {
        self.faces[face as usize].corners
    }

    #[inline]
    pub fn corners(&self, face: u32) -> [Vec3; 3] {
        let [a, b, c] = self.triangle(face);
        [self.position(a), self.position(b), self.position(c)]
    }

    /// Whether another sheet may be near a corner.
    pub fn is_crowded(&self, triangle: Triangle) -> bool {
        triangle.iter().any(|&corner| self.vertex(corner).is_crowded)
    }

    /// The face across the edge that leaves this corner.
    #[inline]
    pub fn beyond(&self, face: u32, corner: usize) -> Option<u32> {
        Some(self.faces[face as usize].twins[corner]).filter(|&twin| twin != NONE).map(|twin| twin / 4)
    }

    #[inline]
    fn tail(&self, edge: u32) -> u32 {
        self.faces[edge as usize / 4].corners[edge as usize % 4]
    }

    #[inline]
    fn twin(&self, edge: u32) -> u32 {
        self.faces[edge as usize / 4].twins[edge as usize % 4]
    }

    #[inline]
    fn pair(&mut self, edge: u32, twin: u32) {
        self.faces[edge as usize / 4].twins[edge as usize % 4] = twin;
        if twin != NONE {
            self.faces[twin as usize / 4].twins[twin as usize % 4] = edge;
        }
    }

    /// Gives each neighbour to `visit`, with the face that follows it.
    #[inline]
    pub fn walk(&self, vertex: u32, mut visit: impl FnMut(u32, Option<u32>)) {
        if !self.uses(vertex) {
            return;
        }
        let start = self.leaving[vertex as usize];
        let mut first = start;
        while self.is_on_border[vertex as usize] && self.twin(first) != NONE {
            first = next(self.twin(first));
            if first == start {
                break;
            }
        }
        let mut edge = first;
        loop {
            visit(self.tail(next(edge)), Some(edge / 4));
            let back = previous(edge);
            edge = self.twin(back);
            if edge == NONE {
                return visit(self.tail(back), None);
            } else if edge == first {
                return;
            }
        }
    }

    /// Empty if the vertex is gone.
    pub fn fan(&self, vertex: u32) -> Fan {
        let mut fan = Fan::with_capacity(8);
        self.refill(&mut fan, vertex);
        fan
    }

    #[inline]
    pub fn refill(&self, fan: &mut Fan, vertex: u32) {
        fan.ring.clear();
        fan.faces.clear();
        self.walk(vertex, |neighbour, face| {
            fan.ring.push(neighbour);
            face.inspect(|&face| fan.faces.push(face));
        });
    }

    /// The face that has the edge from `a` to `b`, and its third corner.
    pub fn left_of(&self, a: u32, b: u32) -> Option<(u32, u32)> {
        let mut found = None;
        self.walk(a, |neighbour, face| found = found.or(face.filter(|_| neighbour == b)));
        found.map(|face| (face, self.triangle(face).into_iter().fold(a ^ b, |third, corner| third ^ corner)))
    }

    /// Whether a new inner edge may join two vertices. It may not be there already. Nor may it lie in a side of the tile,
    /// where the neighbour could make it too.
    pub fn may_join(&self, a: u32, b: u32) -> bool {
        let mut is_new = a != b && !self.vertex(a).sides.meets(self.vertex(b).sides);
        self.walk(a, |neighbour, _| is_new &= neighbour != b);
        is_new
    }

    /// Whether a vertex may merge into the neighbour at one place of its fan. This is the link condition of Dey et al.,
    /// "Topology Preserving Edge Contraction" (1999). Also, a border vertex stays on its border, and no new edge lies in
    /// another side.
    #[inline]
    pub fn may_collapse(&self, fan: &Fan, at: usize) -> bool {
        let ring = &fan.ring[..];
        let (mut shared, mut all) = (0, 0);
        self.walk(ring[at], |other, _| {
            shared += ring.iter().map(|&own| u32::from(own == other)).sum::<u32>();
            all += 1;
        });
        let is_linked = if fan.is_open() {
            let ends = [ring[0], ring[ring.len() - 1]].map(|end| self.vertex(end).sides);
            shared == 1 && (at == 0 || at + 1 == ring.len()) && ends[0].shared(ends[1]).count() < 2
        } else {
            shared == 2 && all + ring.len() > 6
        };
        let shares_a_side =
            |step: usize| self.vertex(ring[(at + step) % ring.len()]).sides.meets(self.vertex(ring[at]).sides);
        is_linked && !(self.is_on_border[ring[at] as usize] && (2..ring.len() - 1).any(shares_a_side))
    }

    /// Both discs must have the same rim, but for border edges, and `may_join` must allow each new inner edge.
    /// The mesh is then still an oriented manifold. Returns the first new face.
    pub fn apply(&mut self, cause: Cause, removed: &[u32], added: &[Triangle]) -> u32 {
        let (made_by, faces) = self.record(cause, removed, added.len());
        self.faces.extend(added.iter().map(|&corners| Face {
            corners,
            twins: [NONE; 3],
            made_by,
            removed_by: made_by,
        }));
        self.exchange(made_by, removed.iter().copied(), faces.clone());
        faces.start
    }

    /// The same for a collapse that `may_collapse` allows. This is most edits, so it finds the twins without a search.
    pub fn collapse(&mut self, vertex: u32, fan: &Fan, at: usize) -> u32 {
        let (ring, count) = (&fan.ring[..], fan.ring.len());
        let (made_by, faces) = self.record(Cause::Collapse([vertex, ring[at]]), &fan.faces, count - 2);
        let after = |step: usize| if at + step < count { at + step } else { at + step - count };
        // The twin of the edge that faces the vertex.
        let outer = |it: &Self, step: usize| {
            fan.faces.get(after(step)).map_or(NONE, |&face| {
                let Face { corners: [a, b, _], twins, .. } = it.faces[face as usize];
                twins[if a == vertex { 1 } else { 2 * usize::from(b == vertex) }]
            })
        };
        let mut before = outer(self, 0);
        for (step, face) in (1..).zip(faces.clone()) {
            let corners = [ring[at], ring[after(step)], ring[after(step + 1)]];
            self.faces.push(Face { corners, twins: [NONE; 3], made_by, removed_by: NONE });
            self.pair(4 * face, before);
            self.pair(4 * face + 1, outer(self, step));
            (4 * face..).zip(corners).for_each(|(edge, tail)| self.leaving[tail as usize] = edge);
            before = 4 * face + 2;
        }
        self.pair(before, outer(self, count - 1));
        fan.faces.iter().for_each(|&face| self.faces[face as usize].removed_by = made_by);
        (self.leaving[vertex as usize], self.heirs[vertex as usize]) = (NONE, ring[at]);
        self.fresh.extend(faces.clone());
        faces.start
    }

    /// Returns the edit's number, and those that its faces will have.
    #[inline]
    fn record(&mut self, cause: Cause, removed: &[u32], added: usize) -> (u32, Range<u32>) {
        let (start, added) = (self.removed.len() as u32, self.faces.len() as u32..(self.faces.len() + added) as u32);
        self.removed.extend_from_slice(removed);
        self.journal.push(Edit { cause, removed: start..self.removed.len() as u32, added: added.clone() });
        (self.journal.len() as u32 - 1, added)
    }

    /// The faces beside an edge, and those that put an unused vertex into it.
    pub fn splitting(&self, [a, b]: [u32; 2], new: u32) -> (List<u32>, List<Triangle>) {
        let (mut removed, mut added) = (List::new(), List::new());
        for [from, to] in [[a, b], [b, a]] {
            if let Some((face, third)) = self.left_of(from, to) {
                removed.push(face);
                added.extend([[from, new, third], [new, to, third]]);
            }
        }
        (removed, added)
    }

    /// The faces around a vertex, and those that put an unused one in its place.
    pub fn replacing(&self, old: u32, new: u32) -> (List<u32>, List<Triangle>) {
        let removed = List::from_vec(self.fan(old).faces);
        let renamed = |&face: &u32| self.triangle(face).map(|corner| if corner == old { new } else { corner });
        let added = removed.iter().map(renamed).collect();
        (removed, added)
    }

    /// A face, and those that put an unused vertex into it.
    pub fn starring(&self, face: u32, new: u32) -> (List<u32>, List<Triangle>) {
        (List::from_slice(&[face]), List::from_iter(edges(self.triangle(face)).map(|[a, b]| [a, b, new])))
    }

    /// Puts a vertex into an edge, on the border or not.
    pub fn split(&mut self, edge: [u32; 2], vertex: Vertex) -> u32 {
        let new = self.push(vertex);
        let (removed, added) = self.splitting(edge, new);
        self.apply(Cause::Insert(new), &removed, &added);
        new
    }

    /// The number of the edit that made a face, and its cause. None for a face of the committed mesh.
    pub fn origin(&self, face: u32) -> Option<(u32, Cause)> {
        let made_by = self.faces[face as usize].made_by;
        self.journal.get(made_by as usize).map(|edit| (made_by, edit.cause))
    }

    /// Undoes the edit that made a face which is alive.
    pub fn undo(&mut self, face: u32) {
        let mut waiting = Vec::from_iter(self.origin(face).map(|(edit, _)| edit));
        while let Some(&number) = waiting.last() {
            if let Some(later) = self.in_the_way(number) {
                waiting.push(later);
                continue;
            }
            let Edit { removed, added, cause } = &self.journal[number as usize];
            // It may be the tip of a hairline, which no mesh has to reach.
            if let &Cause::Insert(vertex) = cause {
                self.vertices[vertex as usize].is_loose = true;
            }
            let removed = List::from_slice(&self.removed[removed.start as usize..removed.end as usize]);
            self.exchange(number, added.clone(), removed.into_iter());
            waiting.pop();
        }
    }

    /// A later edit that took one of this one's faces, or made an edge that undoing it would bring back.
    fn in_the_way(&self, number: u32) -> Option<u32> {
        let Edit { removed, added, .. } = &self.journal[number as usize];
        let taken = added.clone().find(|&face| !self.is_alive(face)).map(|face| self.faces[face as usize].removed_by);
        taken.or_else(|| {
            let removed = &self.removed[removed.start as usize..removed.end as usize];
            let twice =
                removed.iter().flat_map(|&face| edges(self.triangle(face))).filter_map(|[a, b]| self.left_of(a, b));
            twice.filter_map(|(face, _)| Some(self.origin(face)?.0)).find(|&other| other > number)
        })
    }

    fn exchange(&mut self, edit: u32, old: impl Iterator<Item = u32> + Clone, new: impl Iterator<Item = u32>) {
        old.clone().for_each(|face| self.faces[face as usize].removed_by = edit);
        // Half-edges that want a twin, each with the ends which that must have.
        let mut open = SmallVec::<[([u32; 2], u32); 16]>::new();
        for face in old {
            let Face { corners, twins, .. } = self.faces[face as usize];
            for (ends, twin) in edges(corners).into_iter().zip(twins) {
                self.leaving[ends[0] as usize] = NONE;
                if self.is_alive(twin / 4) {
                    open.push((ends, twin));
                }
            }
        }
        for face in new {
            self.faces[face as usize].removed_by = NONE;
            self.fresh.push(face);
            for (edge, [tail, head]) in (4 * face..).zip(edges(self.triangle(face))) {
                self.leaving[tail as usize] = edge;
                match open.iter().rposition(|&(ends, _)| ends == [tail, head]) {
                    Some(at) => self.pair(edge, open.swap_remove(at).1),
                    None => open.push(([head, tail], edge)),
                }
            }
        }
        open.into_iter().for_each(|(_, edge)| self.pair(edge, NONE));
    }
}
