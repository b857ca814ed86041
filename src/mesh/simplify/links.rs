//! Half-edges, for a surface that only loses vertices.
//!
//! Half-edge `4t + k` leaves corner `k` of triangle `t`, and its twin runs back along it.

use crate::mesh::surface::{Surface, Triangle};

const NONE: u32 = u32::MAX;
/// A vertex with more neighbours waits until it has lost some.
pub(super) const MOST_NEIGHBOURS: usize = 8;

pub(super) struct Links {
    tails: Vec<u32>,
    twins: Vec<u32>,
    /// One of each vertex's half-edges.
    leaving: Vec<u32>,
    is_on_border: Vec<bool>,
}

/// A vertex's neighbours, counter-clockwise.
#[derive(Default)]
pub(super) struct Fan {
    neighbours: [u32; MOST_NEIGHBOURS],
    /// The half-edge to each. On a border, the last has only the one that comes from it.
    spokes: [u32; MOST_NEIGHBOURS],
    size: usize,
    pub is_open: bool,
}

impl Fan {
    pub fn neighbours(&self) -> &[u32] {
        &self.neighbours[..self.size]
    }

    fn push(&mut self, neighbour: u32, spoke: u32) -> Option<()> {
        (*self.neighbours.get_mut(self.size)?, self.spokes[self.size]) = (neighbour, spoke);
        self.size += 1;
        Some(())
    }
}

fn next(edge: u32) -> u32 {
    edge + 1 - 3 * (edge >> 1 & 1)
}

fn previous(edge: u32) -> u32 {
    edge + 3 * u32::from(edge.is_multiple_of(4)) - 1
}

impl Links {
    pub fn new(surface: &Surface) -> Self {
        let tails = Vec::from_iter(surface.triangles.iter().map(|&[a, b, c]| [a, b, c, 0])).into_flattened();
        let mut leaving = vec![NONE; surface.vertices.len()];
        let mut link = |tail: u32, edge: u32| std::mem::replace(&mut leaving[tail as usize], edge);
        let others = (0..)
            .zip(&surface.triangles)
            .map(|(t, &[a, b, c])| [link(a, 4 * t), link(b, 4 * t + 1), link(c, 4 * t + 2), NONE]);
        let others = Vec::from_iter(others).into_flattened();

        let mut twins = vec![NONE; tails.len()];
        // The last half-edge that was seen to arrive at each vertex.
        let mut arriving = vec![(NONE, NONE); leaving.len()];
        let mut spokes = Vec::new();
        for (vertex, &first) in (0..).zip(&leaving) {
            let mut edge = first;
            while edge != NONE {
                arriving[tails[next(edge) as usize] as usize] = (vertex, edge);
                spokes.push(previous(edge));
                edge = others[edge as usize];
            }
            for back in spokes.drain(..) {
                let (from, twin) = arriving[tails[back as usize] as usize];
                twins[back as usize] = if from == vertex { twin } else { NONE };
            }
        }
        Self { tails, twins, leaving, is_on_border: surface.vertices.iter().map(|vertex| vertex.sides.any()).collect() }
    }

    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.tails.as_chunks().0.iter().map(|&[a, b, c, _]| [a, b, c]).filter(|triangle| !triangle.contains(&NONE))
    }

    fn tail(&self, edge: u32) -> u32 {
        self.tails[edge as usize]
    }

    fn twin(&self, edge: u32) -> u32 {
        self.twins[edge as usize]
    }

    /// Gives each neighbour and its spoke to `visit`, until that fails. Says whether the fan is open.
    #[inline]
    fn walk(&self, vertex: u32, mut visit: impl FnMut(u32, u32) -> Option<()>) -> Option<bool> {
        let start = Some(self.leaving[vertex as usize]).filter(|&edge| edge != NONE)?;
        let mut first = start;
        while self.is_on_border[vertex as usize] && self.twin(first) != NONE {
            first = Some(next(self.twin(first))).filter(|&edge| edge != start)?;
        }
        let mut edge = first;
        loop {
            visit(self.tail(next(edge)), edge)?;
            let back = previous(edge);
            edge = self.twin(back);
            if edge == first {
                return Some(false);
            } else if edge == NONE {
                return visit(self.tail(back), back).map(|()| true);
            }
        }
    }

    /// None if the vertex is gone, or has too many neighbours or too few.
    #[inline]
    pub fn fan(&self, vertex: u32) -> Option<Fan> {
        let mut fan = Fan::default();
        fan.is_open = self.walk(vertex, |neighbour, spoke| fan.push(neighbour, spoke))?;
        (fan.size >= 3).then_some(fan)
    }

    /// Whether merging the fan's vertex into this neighbour doubles no edge and flattens no tetrahedron.
    #[inline]
    pub fn allows(&self, fan: &Fan, target: usize) -> bool {
        let mut neighbours = [NONE; MOST_NEIGHBOURS];
        neighbours[..fan.size].copy_from_slice(fan.neighbours());
        let (mut shared, mut all) = (0, 0);
        let walked = self.walk(fan.neighbours[target], |other, _| {
            shared += u32::from(neighbours.iter().fold(false, |is_shared, &own| is_shared | (own == other)));
            all += 1;
            Some(())
        });
        walked.is_some()
            && shared == if fan.is_open { 1 } else { 2 }
            && all + fan.size > if fan.is_open { 0 } else { 6 }
    }

    /// Merges a vertex into one of its neighbours.
    pub fn collapse(&mut self, vertex: u32, fan: &Fan, target: usize) {
        for &spoke in &fan.spokes[..fan.size - usize::from(fan.is_open)] {
            self.tails[spoke as usize] = fan.neighbours[target];
        }
        self.leaving[vertex as usize] = NONE;
        let edge = fan.spokes[target];
        for edge in [edge, self.twin(edge)].into_iter().filter(|&edge| edge != NONE) {
            self.zip(edge);
        }
    }

    /// Removes the triangle of an edge that has no length, and joins its two neighbours.
    fn zip(&mut self, edge: u32) {
        let [a, b] = [next(edge), previous(edge)].map(|side| self.twin(side));
        for (side, twin) in [(a, b), (b, a)].into_iter().filter(|&(side, _)| side != NONE) {
            self.twins[side as usize] = twin;
            for edge in [side, next(side)] {
                let tail = self.tail(edge);
                self.leaving[tail as usize] = edge;
            }
        }
        self.tails[edge as usize] = NONE;
    }
}
