//! Runs a tape on up to [`LANES`] jobs at once.
//!
//! Lanes are never masked. Those that leave a region are taken out, and the last lanes move into
//! the gaps, so a loop costs what its lanes need rather than what the slowest of them needs.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};

use super::instructions::{self, File};
use super::simd::Simd;
use super::tape::{BLOCK, BLOCKS, Exit, Instruction, LANES, Operand, Step, Tape};
use crate::error::Result;
use crate::field::Program;

const ENDLESS: &str = "has a loop that does not end: one sample took 100,000 turns or ten million operations";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block([u32; BLOCK]);

/// The memory that one thread needs to run one tape.
pub(super) struct Machine {
    simd: Simd,
    file: Vec<Block>,
    leaving: Vec<u16>,
    staying: Vec<u16>,
}

/// The lanes that are still in a region.
struct Crowd {
    width: usize,
    /// Which lane each is outside the region, once some have left.
    homes: Option<[u16; LANES]>,
}

type Mask = [u32; BLOCKS];

impl Machine {
    pub fn new(tape: &Tape, simd: Simd) -> Self {
        // A constant is opened as if it were as long as a register.
        let mut file = vec![Block::zeroed(); tape.blocks + BLOCKS];
        for &(word, operand) in &tape.constants {
            file[operand.block(0)] = Block([word; BLOCK]);
        }
        Self { simd, file, leaving: Vec::new(), staying: Vec::new() }
    }

    pub fn register(&mut self, register: Operand, width: usize) -> &mut [u32] {
        &mut bytemuck::cast_slice_mut(&mut self.file)[register.word(0)..][..width]
    }

    pub fn run(&mut self, tape: &Tape, width: usize, program: &Program, buffers: &[&[u32]]) -> Result<()> {
        self.steps(&tape.steps, &mut Crowd { width, homes: None }, program, buffers)
    }

    fn steps(&mut self, steps: &[Step], crowd: &mut Crowd, program: &Program, buffers: &[&[u32]]) -> Result<()> {
        for step in steps {
            match step {
                _ if crowd.width == 0 => break,
                Step::Straight(list) => self.straight(list, crowd.width, buffers),
                Step::Region { steps, restart } => {
                    let mut inside = Crowd { width: crowd.width, homes: None };
                    self.steps(&steps[..*restart], &mut inside, program, buffers)?;
                    while inside.width > 0 {
                        self.steps(&steps[*restart..], &mut inside, program, buffers)?;
                    }
                }
                Step::Exit(exit) => self.exit(exit, crowd),
                &Step::GiveUp { when, shader } => {
                    if self.mask(when, false, crowd.width) != Mask::default() {
                        return Err(program.too_large(Some(shader), ENDLESS));
                    }
                }
                &Step::Call { when, shader, point, to } => program.with_closure(shader, |distance| {
                    let words: &mut [u32] = bytemuck::cast_slice_mut(&mut self.file);
                    for lane in 0..crowd.width {
                        let at = point.map(|axis| f32::from_bits(words[axis.word(lane)]));
                        words[to.word(lane)] = if words[when.word(lane)] == 0 { 0 } else { distance(at).to_bits() };
                    }
                })?,
            }
        }
        Ok(())
    }

    fn straight(&mut self, list: &[Instruction], width: usize, buffers: &[&[u32]]) {
        let words = Cell::from_mut(bytemuck::cast_slice_mut(&mut self.file)).as_slice_of_cells();
        let file = File { blocks: words.as_chunks().0, width: width.div_ceil(BLOCK) };
        self.simd.run(
            #[inline(always)]
            || instructions::run(list, self.simd, file, buffers),
        );
    }

    fn mask(&self, test: Operand, is_negated: bool, width: usize) -> Mask {
        self.simd.run(
            #[inline(always)]
            || {
                let mut mask = Mask::default();
                for (block, bits) in mask.iter_mut().enumerate().take(width.div_ceil(BLOCK)) {
                    let holding = instructions::bits(&self.file[test.block(block)].0);
                    *bits = if is_negated { !holding } else { holding } & lanes_below(width, block);
                }
                mask
            },
        )
    }

    fn exit(&mut self, exit: &Exit, crowd: &mut Crowd) {
        let mask = self.mask(exit.test, exit.is_negated, crowd.width);
        if mask == Mask::default() {
            return;
        }
        let width = crowd.width;
        crowd.width -= mask.iter().map(|bits| bits.count_ones() as usize).sum::<usize>();
        if crowd.homes.is_none() {
            // The lanes that stay will write over this when they leave.
            for &(from, to) in &exit.results {
                for block in 0..width.div_ceil(BLOCK) {
                    self.file[to.block(block)] = self.file[from.block(block)];
                }
            }
            if crowd.width == 0 {
                return;
            }
        }

        list_lanes(&mut self.leaving, |block| mask[block]);
        let words: &mut [u32] = bytemuck::cast_slice_mut(&mut self.file);
        if let Some(homes) = &crowd.homes {
            for &(from, to) in &exit.results {
                for &lane in &self.leaving {
                    words[to.word(homes[usize::from(lane)].into())] = words[from.word(lane.into())];
                }
            }
        }

        // There are as many gaps before the new end as there are lanes that stay behind it.
        list_lanes(&mut self.staying, |block| {
            !mask[block] & lanes_below(width, block) & !lanes_below(crowd.width, block)
        });
        let homes = crowd.homes.get_or_insert_with(|| std::array::from_fn(|lane| lane as u16));
        fill_gaps(homes, &self.leaving, &self.staying);
        for register in &exit.live {
            fill_gaps(&mut words[register.word(0)..], &self.leaving, &self.staying);
        }
    }
}

/// The bits of a block's lanes that lie below `width`.
#[inline(always)]
fn lanes_below(width: usize, block: usize) -> u32 {
    ((1_u64 << width.saturating_sub(block * BLOCK).min(BLOCK)) - 1) as u32
}

fn list_lanes(lanes: &mut Vec<u16>, bits_of: impl Fn(usize) -> u32) {
    lanes.clear();
    for block in 0..BLOCKS {
        let mut bits = bits_of(block);
        lanes.extend((0..bits.count_ones()).map(|_| {
            let lane = block * BLOCK + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            lane as u16
        }));
    }
}

fn fill_gaps<T: Copy>(lanes: &mut [T], gaps: &[u16], fillers: &[u16]) {
    for (&gap, &filler) in gaps.iter().zip(fillers) {
        lanes[usize::from(gap)] = lanes[usize::from(filler)];
    }
}
