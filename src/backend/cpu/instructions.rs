//! Runs instructions block by block, in loops that the compiler turns into SIMD.

use bytemuck::{Pod, Zeroable, cast};

use super::graph::Address;
use super::op::{ARITY, Lanes, Word};
use super::tape::{BLOCK, BLOCKS, Instruction, Operand};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block(pub [u32; BLOCK]);

/// Where rows lie between being fetched and being split into four registers.
pub(super) type Rows = [[[u32; 4]; BLOCK]; BLOCKS];

/// Runs on the first `blocks` of each register. Spare lanes hold stale words, which do no harm.
#[inline(always)]
pub(super) fn run(
    instructions: &[Instruction],
    file: &mut [Block],
    blocks: usize,
    buffers: &[&[u32]],
    rows: &mut Rows,
) {
    for instruction in instructions {
        match *instruction {
            Instruction::Apply { op, to, ref arguments } => op.run(Registers { file, blocks, to, arguments }),
            Instruction::Load { address, index, to } => {
                let buffer = buffers[address.buffer];
                for block in 0..blocks {
                    let indices = file[index.block(block)].0;
                    for (word, index) in file[to.block(block)].0.iter_mut().zip(indices) {
                        *word = buffer.get(address.word(index)).copied().unwrap_or(0);
                    }
                }
            }
            Instruction::LoadRow { address, index, to } => {
                load_rows(buffers[address.buffer], address, index, to, file, &mut rows[..blocks]);
            }
        }
    }
}

/// In two passes, because a wide load stalls on narrow stores that are still under way.
#[inline(always)]
fn load_rows(
    buffer: &[u32],
    address: Address,
    index: Operand,
    to: [Operand; 4],
    file: &mut [Block],
    rows: &mut [[[u32; 4]; BLOCK]],
) {
    for (block, rows) in rows.iter_mut().enumerate() {
        for (row, &index) in rows.iter_mut().zip(&file[index.block(block)].0) {
            let first = address.word(index);
            *row = buffer.get(first..).and_then(<[u32]>::first_chunk).copied().unwrap_or_default();
        }
    }
    for (block, rows) in rows.iter().enumerate() {
        let mut parts = [Block::zeroed(); 4];
        for (lane, row) in rows.iter().enumerate() {
            for part in 0..4 {
                parts[part].0[lane] = row[part];
            }
        }
        for part in 0..4 {
            file[to[part].block(block)] = parts[part];
        }
    }
}

struct Registers<'a> {
    file: &'a mut [Block],
    blocks: usize,
    to: Operand,
    arguments: &'a [Operand; ARITY],
}

impl Lanes for Registers<'_> {
    #[inline(always)]
    fn map<T: Word, R: Word, const N: usize>(self, lane: impl Fn([T; N]) -> R) {
        let operands = *self.arguments;
        for block in 0..self.blocks {
            let mut sources = [&self.file[operands[0].block(block)]; N];
            for index in 1..N {
                sources[index] = &self.file[operands[index].block(block)];
            }
            let mut results = Block::zeroed();
            for at in 0..BLOCK {
                let mut arguments = [T::zeroed(); N];
                for index in 0..N {
                    arguments[index] = cast(sources[index].0[at]);
                }
                results.0[at] = cast(lane(arguments));
            }
            self.file[self.to.first_block as usize + block] = results;
        }
    }
}

/// One bit for each lane of a block of truth values.
#[inline(always)]
pub(super) fn bits(block: &Block) -> u32 {
    let mut bits = 0;
    for (lane, truth) in block.0.iter().enumerate() {
        bits |= truth & 1 << lane;
    }
    bits
}
