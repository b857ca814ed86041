//! Loads from a buffer, at an address of each lane's own.

use bytemuck::cast;
use glam::Mat4;

use super::graph::Address;
use super::instructions::{Block, File, store};
use super::tape::{BLOCK, Operand};

#[inline(always)]
pub(super) fn words(file: File<'_>, buffer: &[u32], address: Address, index: Operand, to: Operand) {
    let (index, to) = (file.open(index), file.open(to));
    for block in 0..file.width {
        for (cell, place) in to.block(block).iter().zip(places(address, index.block(block))) {
            cell.set(buffer.get(place as usize).copied().unwrap_or(0));
        }
    }
}

/// Loads four neighbouring words for each lane, and deals them out to four registers.
#[inline(always)]
pub(super) fn rows(file: File<'_>, buffer: &[u32], address: Address, index: Operand, [x, y, z, w]: [Operand; 4]) {
    let (index, [x, y, z, w]) = (file.open(index), [file.open(x), file.open(y), file.open(z), file.open(w)]);
    let row = |place: u32| buffer.get(place as usize..place as usize + 4).and_then(<[u32]>::first_chunk::<4>).map_or([0; 4], |row| *row);
    for block in 0..file.width {
        let places = places(address, index.block(block));
        let to = [x.block(block), y.block(block), z.block(block), w.block(block)];
        for (group, &[a, b, c, d]) in places.as_chunks().0.iter().enumerate() {
            // glam has this shuffle in each target's own SIMD.
            let parts: [[u32; 4]; 4] = cast(cast::<_, Mat4>([row(a), row(b), row(c), row(d)]).transpose());
            for part in 0..4 {
                store(&to[part].as_chunks().0[group], parts[part]);
            }
        }
    }
}

#[inline(always)]
fn places(address: Address, indices: &Block) -> [u32; BLOCK] {
    let mut places = [0; BLOCK];
    for (place, index) in places.iter_mut().zip(indices) {
        *place = address.word(index.get()) as u32;
    }
    places
}
