//! One WGSL function of a scene, compiled and ready for any thread to run.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::lower::{self, Layout, Shader};
use super::machine::Machine;
use super::simd::Simd;
use super::tape::Tape;
use super::{fuse, registers};
use crate::error::Result;
use crate::field::Program;
use crate::lock;

pub(super) struct Routine {
    tape: Tape,
    /// The shader's own constant arrays, which come after the scene's buffers.
    arrays: Vec<u32>,
    pub layout: Layout,
    /// The words of the buffers that were folded into the tape.
    folded: BTreeMap<(usize, usize), u32>,
    simd: Simd,
    idle: Mutex<Vec<Machine>>,
}

impl Routine {
    pub fn compile(shader: &Shader, function: &str, program: &Program, simd: Simd) -> Result<Self> {
        let lower::Lowered { mut graph, outputs, arrays, layout, folded } = lower::lower(shader, function, program)?;
        fuse::fuse(&mut graph, &outputs);
        let tape = registers::allocate(&graph, layout.inputs.len(), &outputs)
            .ok_or_else(|| lower::cannot_run(program, "a `continuing` block that reads a skipped `let`"))?;
        Ok(Self { tape, arrays, layout, folded, simd, idle: Mutex::default() })
    }

    /// Whether a program with the same text would compile to this very tape.
    pub fn suits(&self, program: &Program) -> bool {
        let buffers = program.buffers();
        self.folded.iter().all(|(&(buffer, at), &word)| buffers[buffer].get(at).copied().unwrap_or(0) == word)
    }

    pub fn start<'a>(&'a self, program: &'a Program) -> Runner<'a> {
        let reused = lock(&self.idle).pop();
        Runner { routine: self, program, machine: reused.unwrap_or_else(|| Machine::new(&self.tape, self.simd)) }
    }
}

/// A routine in the hands of one thread.
pub(super) struct Runner<'a> {
    routine: &'a Routine,
    program: &'a Program,
    machine: Machine,
}

impl Runner<'_> {
    /// Runs `width` lanes. `fill` is given each scalar of the arguments by its index, and `take` each of the result.
    pub fn run(
        &mut self,
        width: usize,
        mut fill: impl FnMut(usize, &mut [u32]),
        mut take: impl FnMut(usize, &[u32]),
    ) -> Result<()> {
        let Routine { tape, arrays, layout, .. } = self.routine;
        for (index, input) in tape.inputs.iter().enumerate() {
            if let &Some(register) = input {
                fill(index, self.machine.register(register, width));
            }
        }
        let [numbers, tables, cells, pixels] = self.program.buffers();
        let buffers = [numbers, tables, cells, pixels, arrays];
        self.machine.run(tape, width, self.program, &buffers)?;

        let (results, not_a_number) = tape.outputs.split_at(layout.outputs.len());
        if let &[shader, x, y, z] = not_a_number
            && let Some(lane) = self.machine.register(shader, width).iter().position(|&shader| shader != 0)
        {
            let [shader, x, y, z] = [shader, x, y, z].map(|register| self.machine.register(register, width)[lane]);
            return Err(self.program.not_a_number(shader, [x, y, z].map(f32::from_bits)));
        }
        for (index, &register) in results.iter().enumerate() {
            take(index, self.machine.register(register, width));
        }
        Ok(())
    }

    /// Keeps the machine for the next to start.
    pub fn finish(self) {
        lock(&self.routine.idle).push(self.machine);
    }
}
