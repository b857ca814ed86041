//! Loads from a buffer, at an address of each lane's own.
//!
//! Neighbouring lanes often want the same address, so each group of eight is first tried as one.

use std::cell::Cell;

use super::graph::Address;
use super::instructions::{File, store};
use super::simd::{GROUP, Simd};
use super::tape::Operand;

#[derive(Clone, Copy)]
pub(super) struct Gather<'a> {
    pub simd: Simd,
    pub file: File<'a>,
    pub buffer: &'a [u32],
    pub address: Address,
    pub index: Operand,
}

impl<'a> Gather<'a> {
    pub fn words(self, to: Operand) {
        self.simd.run(
            #[inline(always)]
            || {
                self.deal(
                    [to],
                    #[inline(always)]
                    |words| [std::array::from_fn(|lane| words[lane][0])],
                )
            },
        );
    }

    pub fn rows(self, to: [Operand; 4]) {
        self.simd.run(
            #[inline(always)]
            || {
                self.deal(
                    to,
                    #[inline(always)]
                    |rows| self.simd.transpose(rows),
                )
            },
        );
    }

    /// Loads `N` neighbouring words for each lane, and deals them out to `N` registers.
    #[inline(always)]
    fn deal<const N: usize>(self, to: [Operand; N], transpose: impl Fn([&[u32; N]; GROUP]) -> [[u32; GROUP]; N]) {
        let mut registers = [self.groups(self.index); N];
        for part in 0..N {
            registers[part] = self.groups(to[part]);
        }
        for (group, indices) in self.groups(self.index).iter().enumerate() {
            if self.simd.is_uniform(indices) {
                for (register, &word) in registers.iter().zip(self.row::<N>(&indices[0])) {
                    store(&register[group], [word; GROUP]);
                }
            } else {
                let mut rows = [&[0; N]; GROUP];
                for (row, index) in rows.iter_mut().zip(indices) {
                    *row = self.row(index);
                }
                for (register, part) in registers.iter().zip(transpose(rows)) {
                    store(&register[group], part);
                }
            }
        }
    }

    #[inline(always)]
    fn row<const N: usize>(self, index: &Cell<u32>) -> &'a [u32; N] {
        let first = self.address.word(index.get());
        match self.buffer.get(first..first.wrapping_add(N)).and_then(<[u32]>::first_chunk) {
            Some(row) => row,
            None => {
                std::hint::cold_path();
                const { &[0; N] }
            }
        }
    }

    #[inline(always)]
    fn groups(self, register: Operand) -> &'a [[Cell<u32>; GROUP]] {
        self.file.blocks[register.first_block as usize..][..self.file.width].as_flattened().as_chunks().0
    }
}
