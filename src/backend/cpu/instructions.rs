//! Runs instructions block by block, in loops that the compiler turns into SIMD.

use std::cell::Cell;

use super::gather::Gather;
use super::graph::Address;
use super::op::Lanes;
use super::simd::Simd;
use super::tape::{BLOCK, BLOCKS, Instruction, Operand};

/// In cells, because an instruction may write the register that it reads.
pub(super) type Block = [Cell<u32>; BLOCK];

/// The registers, of which the first `width` blocks each are worked on.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub blocks: &'a [Block],
    pub width: usize,
}

impl<'a> File<'a> {
    fn lanes(self, register: Operand) -> &'a [Cell<u32>] {
        self.blocks[register.first_block as usize..][..self.width].as_flattened()
    }

    /// Checks the bounds once, so that no loop over the blocks has to.
    #[inline(always)]
    fn open(self, operand: Operand) -> Register<'a> {
        let blocks = &self.blocks[operand.first_block as usize..][..BLOCKS];
        Register { blocks, mask: operand.step as usize * (BLOCKS - 1) }
    }
}

#[derive(Clone, Copy)]
struct Register<'a> {
    blocks: &'a [Block],
    mask: usize,
}

impl<'a> Register<'a> {
    #[inline(always)]
    fn block(self, index: usize) -> &'a Block {
        &self.blocks[index & self.mask & (BLOCKS - 1)]
    }
}

/// Spare lanes of the last block hold stale words, which do no harm.
#[inline(always)]
pub(super) fn run(instructions: &[Instruction], simd: Simd, file: File<'_>, buffers: &[&[u32]]) {
    let gather =
        |address: Address, index| Gather { buffer: buffers[address.buffer], address, indices: file.lanes(index) };
    for instruction in instructions {
        match *instruction {
            Instruction::Apply { op, to, ref arguments } => op.run(Operands { file, to, arguments }),
            Instruction::Fused { fusion, to, ref arguments } => fusion.run(Operands { file, to, arguments }),
            Instruction::Load { address, index, to } => gather(address, index).word(file.lanes(to)),
            Instruction::LoadRow { address, index, to: [x, y, z, w] } => {
                gather(address, index).rows(simd, [file.lanes(x), file.lanes(y), file.lanes(z), file.lanes(w)])
            }
        }
    }
}

struct Operands<'a> {
    file: File<'a>,
    to: Operand,
    arguments: &'a [Operand],
}

// `array::map` is not always inlined, and then loses the instruction set.
#[allow(clippy::needless_range_loop)]
impl Lanes for Operands<'_> {
    #[inline(always)]
    fn map<const N: usize, const K: usize>(self, lane: impl Fn([u32; N], [u32; K]) -> u32) {
        let to = self.file.open(Operand { step: 1, ..self.to });
        let (mut registers, mut constants) = ([to; N], [0; K]);
        for index in 0..N {
            registers[index] = self.file.open(self.arguments[index]);
        }
        for index in 0..K {
            constants[index] = self.file.blocks[self.arguments[N + index].first_block as usize][0].get();
        }
        for block in 0..self.file.width.min(BLOCKS) {
            let mut results = [0; BLOCK];
            let mut sources = [to.block(block); N];
            for index in 0..N {
                sources[index] = registers[index].block(block);
            }
            for at in 0..BLOCK {
                let mut arguments = [0; N];
                for index in 0..N {
                    arguments[index] = sources[index][at].get();
                }
                results[at] = lane(arguments, constants);
            }
            store(to.block(block), results);
        }
    }
}

#[inline(always)]
pub(super) fn load<const N: usize>(cells: &[Cell<u32>; N]) -> [u32; N] {
    std::array::from_fn(|lane| cells[lane].get())
}

#[inline(always)]
pub(super) fn store<const N: usize>(cells: &[Cell<u32>; N], words: [u32; N]) {
    for (cell, word) in cells.iter().zip(words) {
        cell.set(word);
    }
}

/// One bit for each lane of a block of truth values.
#[inline(always)]
pub(super) fn bits(block: &[u32; BLOCK]) -> u32 {
    let mut bits = 0;
    for (lane, truth) in block.iter().enumerate() {
        bits |= truth & 1 << lane;
    }
    bits
}
