//! The mesh that the stages hand to each other.

use glam::Vec3;

use super::tile::Sides;

/// A normal that turns by more than this within one gradient step marks a crease.
const CREASE_BEND: f32 = 0.1;

pub(super) type Triangle = [u32; 3];

/// How long a vertex must stay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Hold {
    #[default]
    Free,
    /// This level has tried to do without it, and failed.
    ThisLevel,
    /// The border needs it.
    Always,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    pub position: Vec3,
    /// The field's. On a crease it is a mix of both faces'.
    pub normal: Vec3,
    /// Roughly the angle by which the normal turns within one gradient step.
    pub bend: f32,
    /// The sides of the tile on whose border it is.
    pub sides: Sides,
    pub hold: Hold,
}

impl Vertex {
    pub fn at(position: Vec3, sides: Sides) -> Self {
        Self { position, sides, ..Self::default() }
    }

    pub fn release(&mut self) {
        if self.hold == Hold::ThisLevel {
            self.hold = Hold::Free;
        }
    }

    pub fn is_on_crease(&self) -> bool {
        self.bend > CREASE_BEND
    }

    pub fn on_crease(self) -> Self {
        Self { bend: self.bend.max(2.0 * CREASE_BEND), ..self }
    }
}

/// An oriented manifold, open only on the sides of its tile.
#[derive(Clone, Debug, Default)]
pub(super) struct Surface {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
}

impl Surface {
    pub fn vertex(&self, index: u32) -> &Vertex {
        &self.vertices[index as usize]
    }

    pub fn corners(&self, [a, b, c]: Triangle) -> [Vec3; 3] {
        [self.vertex(a).position, self.vertex(b).position, self.vertex(c).position]
    }

    pub fn push(&mut self, vertex: Vertex) -> u32 {
        self.vertices.push(vertex);
        self.vertices.len() as u32 - 1
    }

    /// These triangles, with just the vertices that they use, in the order of their first use.
    pub fn part(&self, mut triangles: Vec<Triangle>) -> Self {
        let mut kept =
            Self { vertices: Vec::with_capacity(self.vertices.len().min(triangles.len())), ..Self::default() };
        let mut renamed = vec![u32::MAX; self.vertices.len()];
        for index in triangles.as_flattened_mut() {
            let name = &mut renamed[*index as usize];
            if *name == u32::MAX {
                *name = kept.push(*self.vertex(*index));
            }
            *index = *name;
        }
        Self { triangles, ..kept }
    }
}

/// A triangle's directed edges.
pub(super) fn edges([a, b, c]: Triangle) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// A position that can be hashed and ordered. Equal keys weld.
pub(super) fn key(position: Vec3) -> [u32; 3] {
    position.to_array().map(|coordinate| (coordinate + 0.0).to_bits())
}
