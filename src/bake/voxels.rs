//! The sampled lattice, chunk by chunk.

use glam::IVec3;

use super::Field;
use crate::backend::Ball;
use crate::error::Result;
use crate::field::Region;
use crate::mesh::may_have_surface;

const CHUNK_CELLS: i32 = 32;

/// A box of the lattice's samples. Chunks that touch both hold the samples between them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chunk {
    /// The first sample lies at this many voxels from the world's origin. With open edges, the
    /// lattice's outermost samples are moved onto the bounds.
    pub first: [i32; 3],
    /// How many samples there are along each axis: 33, or fewer where the lattice ends.
    pub size: [usize; 3],
    /// The field's values. X runs fastest, then Y, then Z.
    pub values: Vec<f32>,
}

impl Field {
    /// Every chunk of the lattice. Each is sampled when the iterator reaches it.
    pub fn chunks(&self) -> impl Iterator<Item = Result<Chunk>> + '_ {
        self.program.lattice.region.blocks(CHUNK_CELLS).map(|block| self.chunk(block))
    }

    /// Only the chunks that have samples both inside and outside the solid. Most of the others are
    /// ruled out without being sampled.
    pub fn surface_chunks(&self) -> impl Iterator<Item = Result<Chunk>> + '_ {
        let mut pending = vec![self.program.lattice.region];
        std::iter::from_fn(move || self.next_surface_chunk(&mut pending).inspect_err(|_| pending.clear()).transpose())
    }

    fn next_surface_chunk(&self, pending: &mut Vec<Region>) -> Result<Option<Chunk>> {
        while let Some(block) = pending.pop() {
            let longest = block.size().max_element();
            if longest > CHUNK_CELLS {
                let side = ((longest as u32).next_power_of_two() as i32 / 8).max(CHUNK_CELLS);
                let parts: Vec<Region> = block.blocks(side).collect();
                let verdicts =
                    self.pool.install(|| may_have_surface(&self.program.lattice, &*self.evaluator, &parts))?;
                pending.extend(parts.into_iter().zip(verdicts).rev().filter_map(|(part, may)| may.then_some(part)));
                continue;
            }
            let chunk = self.chunk(block)?;
            if chunk.values.iter().any(|&value| (value < 0.0) != (chunk.values[0] < 0.0)) {
                return Ok(Some(chunk));
            }
        }
        Ok(None)
    }

    fn chunk(&self, block: Region) -> Result<Chunk> {
        let size = block.size() + 1;
        let ball = |index: i32| {
            let offset = IVec3::new(index % size.x, index / size.x % size.y, index / (size.x * size.y));
            Ball { centre: self.program.lattice.point(block.first + offset), radius: 0.0 }
        };
        let ranges = self.ask(&(0..size.element_product()).map(ball).collect::<Vec<_>>())?;
        let values = ranges.into_iter().map(|range| range.least).collect();
        Ok(Chunk { first: block.first.into(), size: size.to_array().map(|count| count as usize), values })
    }
}
