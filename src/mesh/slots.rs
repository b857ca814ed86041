//! Sixteen materials in four numbers a vertex, for importers that keep only a few UV sets.
//!
//! Each triangle has up to four materials, one in each slot. A slot holds four times the material's number plus its weight.
//! The number is the same at all three corners, so a pixel can take the interpolated value apart again.

use rustc_hash::FxHashMap;

use super::Mesh;
use crate::backend::Coat;
use crate::scene::material::MAX_USED;

const SLOTS: usize = 4;
/// Between two materials' values. Multisampling reads a little outside a triangle, where a weight leaves 0 to 1, and with less
/// it would pass for another material's. With more, half floats would keep too little of a weight.
const SPACING: f32 = 4.0;

/// What an engine's shader needs of a vertex. It adds covers and the materials' own occlusion for each pixel.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Bare {
    weights: [u8; MAX_USED],
    pub openness: f32,
    /// What its shares add up to: 1 in the open, and a half under a roof, where no cover settles.
    whole: f32,
    /// A bit for each material that has a slot.
    held: u16,
}

impl Bare {
    pub(super) fn new(coat: &Coat) -> Self {
        Self { weights: coat.bare, openness: coat.openness, whole: 0.5 + 0.5 * coat.sky, held: (1 << SLOTS) - 1 }
    }

    pub fn shares(&self) -> [f32; MAX_USED] {
        let sum: f32 = self.weights.into_iter().map(f32::from).sum();
        self.weights.map(|weight| self.whole * f32::from(weight) / sum.max(1.0))
    }

    /// Only right in a mesh from [`Mesh::in_slots`].
    pub fn slots(&self) -> [f32; SLOTS] {
        let held = || (0..MAX_USED).filter(|material| self.held >> material & 1 == 1);
        let sum: f32 = held().map(|material| f32::from(self.weights[material])).sum();
        let share = |material: usize| match sum > 0.0 {
            true => f32::from(self.weights[material]) / sum,
            false => (self.held.count_ones() as f32).recip(),
        };
        let mut values = held().map(|material| SPACING * material as f32 + self.whole * share(material));
        std::array::from_fn(|_| values.next().unwrap_or(0.0))
    }
}

impl Mesh {
    /// Splits each vertex whose triangles have different materials. A triangle with more than four loses the faintest.
    pub(crate) fn in_slots(&self) -> Self {
        if self.weights.len() <= SLOTS * self.positions.len() {
            return self.clone();
        }
        let (mut copies, mut numbers) = (Vec::new(), FxHashMap::default());
        let corners = self.indices.as_chunks().0.iter().flat_map(|&corners| {
            let held = self.strongest(corners);
            corners.map(|vertex| (vertex, held))
        });
        let number = |copy| {
            *numbers.entry(copy).or_insert_with(|| {
                copies.push(copy);
                copies.len() as u32 - 1
            })
        };
        let indices = corners.map(number).collect();
        let mut mesh = self.gathered(&Vec::from_iter(copies.iter().map(|&(vertex, _)| vertex)), indices);
        mesh.bare.iter_mut().zip(copies).for_each(|(bare, (_, held))| bare.held = held);
        mesh
    }

    fn strongest(&self, corners: [u32; 3]) -> u16 {
        let weight =
            |material: usize| corners.map(|at| u16::from(self.bare[at as usize].weights[material])).iter().sum();
        let mut all: [(u16, usize); MAX_USED] = std::array::from_fn(|material| (weight(material), material));
        all.sort_unstable();
        all.iter().rev().take(SLOTS).filter(|(weight, _)| *weight > 0).map(|(_, material)| 1 << material).sum()
    }
}
