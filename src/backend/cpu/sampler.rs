//! Samples stacks of bricks: each column's terrain heights once, then level after level.

use glam::{IVec3, Vec3};

use super::lower::Shader;
use super::routine::{Routine, Runner};
use super::simd::Simd;
use super::tape::LANES;
use crate::backend::{BRICK, Brick, Sample, Stack};
use crate::error::Result;
use crate::field::Program;

const SIDE: usize = BRICK as usize + 1;
const COLUMNS: usize = SIDE * SIDE;
/// How many levels of a stack, or how many stacks' columns, fill the lanes.
const LAYERS: usize = LANES / COLUMNS;
const SIGN: u32 = 1 << 15;

/// One word for each column of a stack, indexed by `z × 9 + x`.
type Layer = [u32; COLUMNS];

pub(super) struct Sampler {
    column: Routine,
    sample: Routine,
}

impl Sampler {
    pub fn compile(program: &Program, simd: Simd) -> Result<Self> {
        let shader = Shader::parse(program, include_str!("sample.wgsl"))?;
        let [column, sample] = ["column", "narrow_sample"].map(|name| Routine::compile(&shader, name, program, simd));
        Ok(Self { column: column?, sample: sample? })
    }

    pub fn bricks(&self, program: &Program, stacks: &[Stack]) -> Result<Vec<Brick>> {
        let (mut column, mut sample) = (self.column.start(program), self.sample.start(program));
        let (mut levels, mut found) = (Vec::new(), Vec::new());
        // For each stack, the arguments of `narrow_sample`: x, y, z and the heights.
        let mut arguments = vec![vec![[0; COLUMNS]; self.sample.layout.inputs.len()]; LAYERS];
        for stacks in stacks.chunks(LAYERS) {
            for (stack, arguments) in stacks.iter().zip(&mut arguments) {
                let diagonal: [Vec3; SIDE] =
                    std::array::from_fn(|step| point(program, stack, IVec3::new(step as i32, 0, step as i32)));
                arguments[0] = std::array::from_fn(|place| diagonal[place % SIDE].x.to_bits());
                arguments[1] = [diagonal[0].y.to_bits(); COLUMNS];
                arguments[2] = std::array::from_fn(|place| diagonal[place / SIDE].z.to_bits());
            }
            let feet: Vec<[Layer; 3]> = arguments.iter().map(|layers| [layers[0], layers[1], layers[2]]).collect();
            column.run(
                stacks.len() * COLUMNS,
                |axis, lanes| lanes.as_chunks_mut().0.iter_mut().zip(&feet).for_each(|(to, foot)| *to = foot[axis]),
                |height, lanes| {
                    lanes.as_chunks().0.iter().zip(&mut arguments).for_each(|(from, to)| to[3 + height] = *from);
                },
            )?;
            for (stack, arguments) in stacks.iter().zip(&arguments) {
                sample_levels(&mut sample, program, stack, arguments, &mut levels)?;
                let bricks = stack.origins().zip(levels.windows(SIDE).step_by(SIDE - 1));
                found.extend(bricks.filter(|(_, levels)| changes_sign(levels)).map(brick));
            }
        }
        column.finish();
        sample.finish();
        Ok(found)
    }
}

fn point(program: &Program, stack: &Stack, offset: IVec3) -> Vec3 {
    program.lattice.point((stack.origin + offset).min(stack.last))
}

fn sample_levels(
    sample: &mut Runner,
    program: &Program,
    stack: &Stack,
    arguments: &[Layer],
    levels: &mut Vec<Layer>,
) -> Result<()> {
    levels.clear();
    let count = stack.bricks as usize * (SIDE - 1) + 1;
    for first in (0..count).step_by(LAYERS) {
        let fill = |index: usize, lanes: &mut [u32]| {
            for (layer, rise) in lanes.as_chunks_mut().0.iter_mut().zip(first as i32..) {
                match index {
                    1 => *layer = [point(program, stack, IVec3::Y * rise).y.to_bits(); COLUMNS],
                    _ => *layer = arguments[index],
                }
            }
        };
        sample.run((count - first).min(LAYERS) * COLUMNS, fill, |_, lanes| levels.extend(lanes.as_chunks().0))?;
    }
    Ok(())
}

fn changes_sign(levels: &[Layer]) -> bool {
    let samples = levels.as_flattened();
    samples.iter().fold(0, |changes, sample| changes | (sample ^ samples[0])) & SIGN != 0
}

fn brick((origin, levels): (IVec3, &[Layer])) -> Brick {
    let mut samples = [[[Sample(0); SIDE + 1]; SIDE]; SIDE];
    for (place, column) in samples.as_flattened_mut().iter_mut().enumerate() {
        for (sample, level) in column.iter_mut().zip(&levels[..SIDE]) {
            *sample = Sample(level[place] as u16);
        }
    }
    Brick { origin, samples }
}
