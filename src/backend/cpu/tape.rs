//! What the machine runs: instructions on wide registers, and regions around them.

use super::fusions::{self, Fusion};
use super::graph::Address;
use super::op::{ARITY, Op};

/// Lanes in a block, which is the least that an instruction works on.
pub(super) const BLOCK: usize = 32;
/// Lanes in a register: enough to hide the cost of decoding, few enough to stay in the first cache.
pub(super) const LANES: usize = 256;
pub(super) const BLOCKS: usize = LANES / BLOCK;

/// A register, or a constant, which is a single block that stands for all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Operand {
    pub first_block: u32,
    /// One for a register, zero for a constant.
    pub step: u32,
}

impl Operand {
    #[inline(always)]
    pub fn block(self, index: usize) -> usize {
        self.first_block as usize + index * self.step as usize
    }

    /// Where a lane lies among all the words of the register file.
    #[inline(always)]
    pub fn word(self, lane: usize) -> usize {
        self.first_block as usize * BLOCK + lane * self.step as usize
    }
}

#[derive(Debug)]
pub(super) enum Instruction {
    Apply { op: Op, to: Operand, arguments: [Operand; ARITY] },
    Fused { fusion: Fusion, to: Operand, arguments: [Operand; fusions::ARITY] },
    Load { address: Address, index: Operand, to: Operand },
    LoadRow { address: Address, index: Operand, to: [Operand; 4] },
}

#[derive(Debug)]
pub(super) enum Step {
    Straight(Vec<Instruction>),
    /// After the last step, the lanes that are left go on from step `restart`.
    Region {
        steps: Vec<Step>,
        restart: usize,
    },
    Exit(Exit),
    GiveUp {
        when: Operand,
        shader: u32,
    },
    Call {
        when: Operand,
        shader: u32,
        point: [Operand; 3],
        to: Operand,
    },
}

/// Takes lanes out of the innermost region.
#[derive(Debug)]
pub(super) struct Exit {
    pub test: Operand,
    /// Whether the lanes that leave are those where the test fails.
    pub is_negated: bool,
    /// From inside the region, to a register outside it.
    pub results: Vec<(Operand, Operand)>,
    /// The registers that the remaining lanes still need.
    pub live: Vec<Operand>,
}

pub(super) struct Tape {
    pub steps: Vec<Step>,
    /// `None` for one that is never read.
    pub inputs: Vec<Option<Operand>>,
    pub outputs: Vec<Operand>,
    pub constants: Vec<(u32, Operand)>,
    /// The size of the register file.
    pub blocks: usize,
}
