//! Samples stacks of bricks: each column's terrain heights once, then brick after brick.
//!
//! The eight samples of a brick's column are neighbouring lanes, because they mostly share a sphere
//! list. The ninth is the first of the brick above, and the stack's top layer comes last.

use std::sync::Arc;

use glam::{IVec3, Vec3};

use super::outline::outline;
use super::routine::{Routine, Runner};
use super::routines::Routines;
use super::tape::LANES;
use crate::backend::{BRICK, Brick, Sample, Stack};
use crate::error::Result;
use crate::field::Program;

const RISE: usize = BRICK as usize;
const SIDE: usize = RISE + 1;
const COLUMNS: usize = SIDE * SIDE;
/// How many stacks' columns fill the lanes.
const STACKS_AT_ONCE: usize = LANES / COLUMNS;
const SIGN: u32 = 1 << 15;
/// Among the arguments of `narrow_sample`, which are x, y, z and then the heights.
const Y: usize = 1;
const FIRST_HEIGHT: usize = 3;

/// One word for each column of a stack, indexed by `z × 9 + x`.
type Layer = [u32; COLUMNS];

pub(super) struct Sampler {
    column: Arc<Routine>,
    sample: Arc<Routine>,
}

impl Sampler {
    pub fn new(program: &Program, routines: &Routines) -> Result<Self> {
        let get = |name| routines.get(program, include_str!("sample.wgsl"), name);
        let (column, sample) = rayon::join(|| get("column"), || get("narrow_sample"));
        Ok(Self { column: column?, sample: sample? })
    }

    pub fn bricks(&self, program: &Program, stacks: &[Stack]) -> Result<Vec<Brick>> {
        let (mut column, mut sample) = (self.column.start(program), self.sample.start(program));
        let (mut samples, mut found) = (Vec::new(), Vec::new());
        let mut arguments = vec![vec![[0; COLUMNS]; self.sample.layout.inputs.len()]; STACKS_AT_ONCE];
        for stacks in stacks.chunks(STACKS_AT_ONCE) {
            find_arguments(&mut column, program, stacks, &mut arguments)?;
            for (stack, arguments) in stacks.iter().zip(&arguments) {
                sample_stack(&mut sample, program, stack, arguments, &mut samples)?;
                collect_near(stack, &samples, Sample::of(program.lattice.near()), &mut found);
            }
        }
        column.finish();
        sample.finish();
        Ok(found)
    }
}

fn point(program: &Program, stack: &Stack, offset: IVec3) -> Vec3 {
    program.lattice.sample((stack.origin + offset).min(stack.last), stack.seams)
}

/// Those of each stack's top layer.
fn find_arguments(column: &mut Runner, program: &Program, stacks: &[Stack], all: &mut [Vec<Layer>]) -> Result<()> {
    let mut points = [[[0; COLUMNS]; STACKS_AT_ONCE]; 3];
    for (index, (stack, arguments)) in stacks.iter().zip(&mut *all).enumerate() {
        let diagonal: [Vec3; SIDE] = std::array::from_fn(|step| {
            point(program, stack, IVec3::new(step as i32, stack.bricks as i32 * BRICK, step as i32))
        });
        arguments[0].as_chunks_mut().0.fill(diagonal.map(|point| point.x.to_bits()));
        arguments[Y].fill(diagonal[0].y.to_bits());
        arguments[2].copy_from_slice(diagonal.map(|point| [point.z.to_bits(); SIDE]).as_flattened());
        points.iter_mut().zip(&*arguments).for_each(|(axis, layer)| axis[index] = *layer);
    }
    column.run(
        stacks.len() * COLUMNS,
        |axis, lanes| lanes.copy_from_slice(&points[axis].as_flattened()[..lanes.len()]),
        |height, lanes| {
            lanes.as_chunks().0.iter().zip(&mut *all).for_each(|(from, to)| to[FIRST_HEIGHT + height] = *from)
        },
    )
}

fn sample_stack(
    sample: &mut Runner,
    program: &Program,
    stack: &Stack,
    arguments: &[Layer],
    samples: &mut Vec<u32>,
) -> Result<()> {
    let levels_from = |origin: IVec3| -> [u32; RISE] {
        std::array::from_fn(|rise| point(program, stack, origin - stack.origin + IVec3::Y * rise as i32).y.to_bits())
    };
    let levels: Vec<_> = stack.origins().map(levels_from).collect();
    let below_top = levels.len() * COLUMNS * RISE;
    samples.clear();
    for first in (0..below_top + COLUMNS).step_by(LANES) {
        let fill = |index: usize, lanes: &mut [u32]| {
            let (below, top) = lanes.split_at_mut(below_top.saturating_sub(first).min(lanes.len()));
            top.copy_from_slice(&arguments[index][first.saturating_sub(below_top)..][..top.len()]);
            // At most two bricks meet in a batch.
            let (brick, place) = (first / RISE / COLUMNS, first / RISE % COLUMNS);
            let groups = below.as_chunks_mut::<RISE>().0;
            let (lower, upper) = groups.split_at_mut(groups.len().min(COLUMNS - place));
            for (groups, brick, place) in [(lower, brick, place), (upper, brick + 1, 0)] {
                match levels.get(brick) {
                    Some(&level) if index == Y => groups.fill(level),
                    _ => groups.iter_mut().zip(&arguments[index][place..]).for_each(|(to, &word)| *to = [word; RISE]),
                }
            }
        };
        sample.run((below_top + COLUMNS - first).min(LANES), fill, |_, lanes| samples.extend_from_slice(lanes))?;
    }
    Ok(())
}

fn collect_near(stack: &Stack, samples: &[u32], near: Sample, found: &mut Vec<Brick>) {
    let (below, top) = samples.split_at(samples.len() - COLUMNS);
    let bricks: &[[[u32; RISE]; COLUMNS]] = below.as_chunks().0.as_chunks().0;
    for (index, (origin, columns)) in stack.origins().zip(bricks).enumerate() {
        let lid: Layer = match bricks.get(index + 1) {
            Some(above) => std::array::from_fn(|place| above[place][0]),
            None => std::array::from_fn(|place| top[place]),
        };
        // A size under the near one borrows from the sign's bit.
        let change = |sample: &u32| (sample ^ lid[0]) | (sample & !SIGN).wrapping_sub(near.0.into());
        let changes = |samples: &[u32]| samples.iter().fold(0, |changes, sample| changes | change(sample));
        if (changes(columns.as_flattened()) | changes(&lid)) & SIGN == 0 {
            continue;
        }
        let mut samples = [[[Sample(0); SIDE + 1]; SIDE]; SIDE];
        for ((to, column), lid) in samples.as_flattened_mut().iter_mut().zip(columns).zip(lid) {
            to[..RISE].copy_from_slice(&column.map(|word| Sample(word as u16)));
            to[RISE] = Sample(lid as u16);
        }
        found.push(Brick { origin, outline: outline(&samples, stack.cells(origin), stack.turns), samples });
    }
}
