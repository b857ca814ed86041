//! Runs a tape on up to [`LANES`] jobs at once.
//!
//! Lanes are never masked. Those that leave a region are taken out, and the last lanes move into
//! the gaps, so a loop costs what its lanes need rather than what the slowest of them needs.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};

use super::instructions::{self, File};
use super::lanes::{LaneList, Mask, lanes_below};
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
    leaving: LaneList,
    staying: LaneList,
}

/// The lanes that are still in a region.
struct Crowd {
    width: usize,
    /// Which lane each is outside the region, once some have left.
    homes: Option<[u8; LANES]>,
}

impl Machine {
    pub fn new(tape: &Tape, simd: Simd) -> Self {
        // A constant is opened as if it were as long as a register.
        let mut file = vec![Block::zeroed(); tape.blocks + BLOCKS];
        for &(word, operand) in &tape.constants {
            file[operand.block(0)] = Block([word; BLOCK]);
        }
        Self { simd, file, leaving: LaneList::EMPTY, staying: LaneList::EMPTY }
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
                Step::Exit(exit) => self.simd.run(
                    #[inline(always)]
                    || self.exit(exit, crowd),
                ),
                &Step::GiveUp { when, shader } => {
                    if self.mask(when, false, crowd.width).1 > 0 {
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

    /// The lanes in which a test holds, and how many they are.
    #[inline(always)]
    fn mask(&self, test: Operand, is_negated: bool, width: usize) -> (Mask, usize) {
        let (mut mask, mut count) = (Mask::default(), 0);
        for (block, bits) in mask.iter_mut().enumerate().take(width.div_ceil(BLOCK)) {
            let holding = instructions::bits(&self.file[test.block(block)].0);
            *bits = if is_negated { !holding } else { holding } & lanes_below(width, block);
            count += bits.count_ones() as usize;
        }
        (mask, count)
    }

    #[inline(always)]
    fn exit(&mut self, exit: &Exit, crowd: &mut Crowd) {
        let (width, blocks) = (crowd.width, crowd.width.div_ceil(BLOCK));
        let (mask, count) = self.mask(exit.test, exit.is_negated, width);
        if count == 0 {
            return;
        }
        crowd.width -= count;
        if crowd.homes.is_none() {
            // The lanes that stay will write over this when they leave.
            for &(from, to) in &exit.results {
                for block in 0..blocks {
                    self.file[to.block(block)] = self.file[from.block(block)];
                }
            }
            if crowd.width == 0 {
                return;
            }
        }

        let leaving = self.leaving.of(0..blocks, |block| mask[block]);
        let words = Cell::from_mut(bytemuck::cast_slice_mut(&mut self.file)).as_slice_of_cells();
        let open = |register: Operand| -> &[Cell<u32>] { &words[register.word(0)..][..LANES] };
        if let Some(homes) = &crowd.homes {
            for &(from, to) in &exit.results {
                let (reach, from, to) = (if from.step == 0 { 0 } else { u8::MAX }, open(from), open(to));
                for &lane in leaving {
                    to[usize::from(homes[usize::from(lane)])].set(from[usize::from(lane & reach)].get());
                }
            }
        }

        // There are as many gaps before the new end as there are lanes that stay behind it.
        let staying = self.staying.of(crowd.width / BLOCK..blocks, |block| {
            !mask[block] & lanes_below(width, block) & !lanes_below(crowd.width, block)
        });
        let homes = crowd.homes.get_or_insert_with(|| std::array::from_fn(|lane| lane as u8));
        if !staying.is_empty() {
            fill_gaps(Cell::from_mut(&mut homes[..]).as_slice_of_cells(), leaving, staying);
            for &register in &exit.live {
                fill_gaps(open(register), leaving, staying);
            }
        }
    }
}

#[inline(always)]
fn fill_gaps<T: Copy>(lanes: &[Cell<T>], gaps: &[u8], fillers: &[u8]) {
    for (&gap, &filler) in gaps.iter().zip(fillers) {
        lanes[usize::from(gap)].set(lanes[usize::from(filler)].get());
    }
}
