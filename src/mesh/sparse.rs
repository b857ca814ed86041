//! A number for some points of an endless grid.

use glam::IVec3;
use rustc_hash::FxHashMap;

const NONE: u32 = u32::MAX;

/// Points are kept in blocks of 4³, as in Nießner et al., "Real-time 3D Reconstruction at Scale using Voxel Hashing" (2013).
/// So the table stays in the cache, and neighbours stay together.
#[derive(Default)]
pub(super) struct SparseGrid {
    places: FxHashMap<IVec3, u32>,
    blocks: Vec<[u32; 64]>,
}

impl SparseGrid {
    #[inline]
    pub fn get(&self, point: IVec3) -> Option<u32> {
        let &place = self.places.get(&(point >> 2))?;
        Some(self.blocks[place as usize][within_block(point)]).filter(|&number| number != NONE)
    }

    #[inline]
    pub fn get_or_insert_with(&mut self, point: IVec3, new: impl FnOnce() -> u32) -> u32 {
        let &mut place = self.places.entry(point >> 2).or_insert_with(|| {
            self.blocks.push([NONE; 64]);
            self.blocks.len() as u32 - 1
        });
        let number = &mut self.blocks[place as usize][within_block(point)];
        if *number == NONE {
            *number = new();
        }
        *number
    }
}

#[inline]
fn within_block(point: IVec3) -> usize {
    (point.y & 3 | (point.x & 3) << 2 | (point.z & 3) << 4) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_answers_as_a_map_does_on_both_sides_of_zero() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let mut point = || IVec3::new(rng.i32(-9..9), rng.i32(-9..9), rng.i32(-9..9));
        let (mut grid, mut map) = (SparseGrid::default(), FxHashMap::default());
        for number in 0..5000 {
            let (added, asked) = (point(), point());
            assert_eq!(grid.get_or_insert_with(added, || number), *map.entry(added).or_insert(number));
            assert_eq!(grid.get(asked), map.get(&asked).copied());
        }
    }
}
