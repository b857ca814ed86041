//! Sets of a register's lanes, as bits and as lists.

use std::ops::Range;

use super::tape::{BLOCK, BLOCKS, LANES};

const _: () = assert!(LANES == 1 << u8::BITS, "a lane's number is a byte");

pub(super) type Mask = [u32; BLOCKS];

/// For each byte, the places of the bits that are set, one in each byte from the lowest.
const PLACES: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 1_usize);
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
        byte += 1;
    }
    table
};

/// The bits of a block's lanes that lie below `width`.
#[inline(always)]
pub(super) fn lanes_below(width: usize, block: usize) -> u32 {
    ((1_u64 << width.saturating_sub(block * BLOCK).min(BLOCK)) - 1) as u32
}

/// Room for a list of lanes.
pub(super) struct LaneList([u8; LANES]);

impl LaneList {
    pub const EMPTY: Self = Self([0; LANES]);

    /// It takes eight lanes at a time, since a branch on each bit could not be predicted.
    #[inline(always)]
    pub fn of(&mut self, blocks: Range<usize>, bits_of: impl Fn(usize) -> u32) -> &[u8] {
        let mut count = 0;
        for block in blocks {
            for (eighth, byte) in bits_of(block).to_le_bytes().into_iter().enumerate() {
                let first = u64::from_le_bytes([(block * BLOCK + 8 * eighth) as u8; 8]);
                self.0[count..][..8].copy_from_slice(&(first + PLACES[usize::from(byte)]).to_le_bytes());
                count += byte.count_ones() as usize;
            }
        }
        &self.0[..count]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_has_the_lanes_of_its_mask_in_order() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let random = Vec::from_iter((0..200).map(|_| Mask::default().map(|_| rng.u32(..) & rng.u32(..))));
        for mask in random.into_iter().chain([[0; BLOCKS], [u32::MAX; BLOCKS]]) {
            let set = (0..=u8::MAX).filter(|&lane| mask[usize::from(lane) / BLOCK] >> (lane % 32) & 1 == 1);
            assert_eq!({ LaneList::EMPTY }.of(0..BLOCKS, |block| mask[block]), Vec::from_iter(set));
        }
    }
}
