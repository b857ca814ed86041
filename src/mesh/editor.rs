//! Local changes to a surface that keep its topology.
//!
//! A change is first only described, as an [`Edit`], so that it can be measured before it is made.

use smallvec::{SmallVec, smallvec};

use super::geometry::agreement;
use super::surface::{Hold, Surface, Triangle, Vertex, edges};

const NONE: u32 = u32::MAX;
/// Stands for an edit's own vertex.
const NEW: u32 = u32::MAX - 1;

/// Replaces a disc of triangles by another.
#[derive(Clone, Default)]
pub(super) struct Edit {
    pub removed: SmallVec<[u32; 8]>,
    pub added: SmallVec<[Triangle; 8]>,
    pub vertex: Option<Vertex>,
}

impl Edit {
    pub fn refines(&self) -> bool {
        self.added.len() > self.removed.len()
    }

    pub fn coarsens(&self) -> bool {
        self.added.len() < self.removed.len()
    }
}

/// A triangle as one of its vertices sees it.
#[derive(Clone, Copy)]
pub(super) struct Wedge {
    pub triangle: u32,
    pub next: u32,
    pub previous: u32,
}

/// Triangles keep their numbers, and new ones are appended.
pub(super) struct Editor {
    pub surface: Surface,
    /// The corners at each vertex, as a linked list.
    first_corner: Vec<u32>,
    next_corner: Vec<u32>,
}

impl Editor {
    pub fn new(surface: Surface) -> Self {
        let mut first_corner = vec![NONE; surface.vertices.len()];
        let link = |(corner, &vertex): (u32, &u32)| std::mem::replace(&mut first_corner[vertex as usize], corner);
        let next_corner = (0..).zip(surface.triangles.as_flattened()).map(link).collect();
        Self { surface, first_corner, next_corner }
    }

    pub fn finish(mut self) -> Surface {
        self.surface.triangles.retain(|triangle| triangle[0] != NONE);
        self.surface
    }

    pub fn vertex(&self, index: u32) -> &Vertex {
        self.surface.vertex(index)
    }

    /// Frees a vertex that only this level holds.
    pub fn release(&mut self, index: u32) {
        self.surface.vertices[index as usize].release();
    }

    /// None once it has been removed.
    pub fn triangle(&self, index: u32) -> Option<Triangle> {
        self.surface.triangles.get(index as usize).copied().filter(|triangle| triangle[0] != NONE)
    }

    /// The triangles that are left, from this number on.
    pub fn triangles_from(&self, first: u32) -> impl Iterator<Item = (u32, Triangle)> + '_ {
        (first..self.surface.triangles.len() as u32).filter_map(|index| Some((index, self.triangle(index)?)))
    }

    pub fn around(&self, vertex: u32) -> impl Iterator<Item = Wedge> + '_ {
        let some = |corner: u32| (corner != NONE).then_some(corner as usize);
        let first = self.first_corner.get(vertex as usize).copied().and_then(some);
        std::iter::successors(first, move |&corner| some(self.next_corner[corner])).map(|corner| {
            let [a, b, c] = self.surface.triangles[corner / 3];
            let [next, previous] = [[b, c], [c, a], [a, b]][corner % 3];
            Wedge { triangle: corner as u32 / 3, next, previous }
        })
    }

    /// The triangle with the directed edge from `a` to `b`, as `a` sees it.
    pub fn left_of(&self, a: u32, b: u32) -> Option<Wedge> {
        self.around(a).find(|wedge| wedge.next == b)
    }

    /// A border vertex's neighbours on the border: the one before it, then the one after.
    pub fn along_border(&self, vertex: u32) -> impl DoubleEndedIterator<Item = u32> + use<> {
        let before = self.around(vertex).map(|wedge| wedge.previous).find(|&end| self.left_of(vertex, end).is_none());
        let after = self.around(vertex).map(|wedge| wedge.next).find(|&end| self.left_of(end, vertex).is_none());
        before.into_iter().chain(after)
    }

    /// The vertices of one of an edit's triangles.
    pub fn added<'a>(&'a self, edit: &'a Edit, triangle: Triangle) -> [&'a Vertex; 3] {
        triangle.map(|index| edit.vertex.as_ref().filter(|_| index == NEW).unwrap_or_else(|| self.vertex(index)))
    }

    /// The least that an edit's triangles agree with their vertices' normals.
    pub fn agreement(&self, edit: &Edit) -> f32 {
        edit.added.iter().map(|&triangle| agreement(self.added(edit, triangle))).fold(1.0, f32::min)
    }

    /// Joins the two far corners instead.
    pub fn flip(&self, a: u32, b: u32) -> Option<Edit> {
        let (left, right) = (self.left_of(a, b)?, self.left_of(b, a)?);
        let (c, d) = (left.previous, right.previous);
        Some(Edit {
            removed: smallvec![left.triangle, right.triangle],
            added: smallvec![[c, a, d], [d, b, c]],
            vertex: None,
        })
    }

    /// Puts a vertex into an edge, on the border or not.
    pub fn split(&self, a: u32, b: u32, vertex: Vertex) -> Edit {
        let mut edit = Edit { vertex: Some(vertex), ..Edit::default() };
        for (from, wedge) in [(a, b), (b, a)].into_iter().filter_map(|(from, to)| Some((from, self.left_of(from, to)?)))
        {
            edit.removed.push(wedge.triangle);
            edit.added.extend([[from, NEW, wedge.previous], [NEW, wedge.next, wedge.previous]]);
        }
        edit
    }

    /// Puts a vertex into a triangle, and also into each that `takes(edge, far corner)`, up to `reach` edges away.
    pub fn insert(&self, index: u32, vertex: Vertex, reach: u8, takes: impl Fn([u32; 2], u32) -> bool) -> Edit {
        let mut edit = Edit { removed: smallvec![index], added: SmallVec::new(), vertex: Some(vertex) };
        let mut rim: SmallVec<[_; 8]> =
            self.triangle(index).into_iter().flat_map(edges).rev().map(|edge| (edge, reach)).collect();
        while let Some(([a, b], reach)) = rim.pop() {
            let is_open = |beyond: &Wedge| reach > 0 && !edit.removed.contains(&beyond.triangle);
            match self.left_of(b, a).filter(|beyond| is_open(beyond) && takes([a, b], beyond.previous)) {
                Some(beyond) => {
                    edit.removed.push(beyond.triangle);
                    rim.extend([([beyond.previous, b], reach - 1), ([a, beyond.previous], reach - 1)]);
                }
                None => edit.added.push([a, b, NEW]),
            }
        }
        edit
    }

    /// Merges `from` into its neighbour. A border vertex only goes along its border.
    pub fn collapse(&self, from: u32, to: u32) -> Option<Edit> {
        let Vertex { sides, hold, .. } = *self.vertex(from);
        let mut edit = Edit::default();
        for wedge in self.around(from) {
            edit.removed.push(wedge.triangle);
            if wedge.next != to && wedge.previous != to {
                edit.added.push([to, wedge.next, wedge.previous]);
            }
        }
        let lost = edit.removed.len() - edit.added.len();
        (hold == Hold::Free && lost == if sides.any() { 1 } else { 2 } && !edit.added.is_empty()).then_some(edit)
    }

    /// Puts another vertex in this one's place.
    pub fn replace(&self, old: u32, vertex: Vertex) -> Edit {
        let (removed, added) =
            self.around(old).map(|wedge| (wedge.triangle, [NEW, wedge.next, wedge.previous])).unzip();
        Edit { removed, added, vertex: Some(vertex) }
    }

    /// Whether the edit still fits the surface, leaves it a manifold, and makes no chord: an inner
    /// edge within a side of the tile, which the neighbour could make too.
    pub fn allows(&self, edit: &Edit) -> bool {
        let known = |a, b| if a == NEW || b == NEW { None } else { self.left_of(a, b) };
        let staying = |a, b| known(a, b).filter(|wedge| !edit.removed.contains(&wedge.triangle));
        let added = |[a, b]: [u32; 2]| {
            let has_it = |&[x, y, z]: &Triangle| (x == a) & (y == b) | (y == a) & (z == b) | (z == a) & (x == b);
            edit.added.iter().filter(|triangle| has_it(triangle)).count()
        };
        let is_sound = |triangle: Triangle, turn: usize| {
            let [a, b, c] = [0, 1, 2].map(|step| triangle[(turn + step) % 3]);
            let sides =
                |index| edit.vertex.as_ref().filter(|_| index == NEW).unwrap_or_else(|| self.vertex(index)).sides;
            let is_new_chord = sides(a).meets(sides(b))
                && (staying(b, a).is_some() || added([b, a]) > 0)
                && (known(a, b).is_none() || known(b, a).is_none());
            let is_pillow = c != NEW && staying(b, a).is_some_and(|beyond| beyond.previous == c);
            a != b && staying(a, b).is_none() && added([a, b]) == 1 && !is_new_chord && !is_pillow
        };
        !edit.removed.is_empty()
            && edit.removed.iter().all(|&index| self.triangle(index).is_some())
            && edit.added.iter().all(|&triangle| (0..3).all(|turn| is_sound(triangle, turn)))
    }

    /// Makes the edit, and returns the number of its vertex if it has one.
    pub fn apply(&mut self, edit: &Edit) -> u32 {
        for &index in &edit.removed {
            let triangle = std::mem::replace(&mut self.surface.triangles[index as usize], [NONE; 3]);
            (3 * index..).zip(triangle).for_each(|(corner, vertex)| self.unlink(corner, vertex));
        }
        let new = edit.vertex.map_or(NONE, |vertex| self.surface.push(vertex));
        self.first_corner.resize(self.surface.vertices.len(), NONE);
        for triangle in &edit.added {
            let triangle = triangle.map(|vertex| if vertex == NEW { new } else { vertex });
            self.surface.triangles.push(triangle);
            for vertex in triangle {
                let corner = self.next_corner.len() as u32;
                self.next_corner.push(std::mem::replace(&mut self.first_corner[vertex as usize], corner));
            }
        }
        new
    }

    fn unlink(&mut self, corner: u32, vertex: u32) {
        let after = self.next_corner[corner as usize];
        let mut before = self.first_corner[vertex as usize];
        if before == corner {
            self.first_corner[vertex as usize] = after;
            return;
        }
        while self.next_corner[before as usize] != corner {
            before = self.next_corner[before as usize];
        }
        self.next_corner[before as usize] = after;
    }
}
