//! One field on the CPU: its routines, and how questions are shared among threads.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::routine::Routine;
use super::routines::Routines;
use super::sampler::Sampler;
use super::tape::LANES;
use crate::backend::{Brick, Evaluator, Kernel, Stack};
use crate::error::{Error, Result};
use crate::field::Program;
use crate::parallel::joined;

/// With fewer, a machine's registers would travel between the cores' caches for longer than they work. Probes take so much
/// longer that one register of them is a task.
const JOBS_PER_TASK: usize = 4 * LANES;
const STACKS_PER_TASK: usize = 48;

pub(super) struct CpuField {
    program: Arc<Program>,
    routines: Arc<Routines>,
    sampler: OnceLock<Sampler>,
    kernels: [OnceLock<Arc<Routine>>; Kernel::ALL.len()],
}

impl CpuField {
    pub fn new(program: Arc<Program>, routines: Arc<Routines>) -> Self {
        Self { program, routines, sampler: OnceLock::new(), kernels: Default::default() }
    }

    fn sampler(&self) -> Result<&Sampler> {
        cached(&self.sampler, || Sampler::new(&self.program, &self.routines))
    }

    fn kernel(&self, kernel: Kernel) -> Result<&Arc<Routine>> {
        cached(&self.kernels[kernel as usize], || {
            self.routines.get(&self.program, &kernel.source(&self.program), "answer")
        })
    }

    fn answer_in_turn(&self, routine: &Routine, kernel: Kernel, jobs: &[u8], answers: &mut [u8]) -> Result<()> {
        let (job_size, answer_size) = kernel.sizes();
        let mut runner = routine.start(&self.program);
        for (jobs, answers) in jobs.chunks(LANES * job_size).zip(answers.chunks_mut(LANES * answer_size)) {
            let fill = |index: usize, lanes: &mut [u32]| {
                let word = routine.layout.inputs[index] as usize;
                for (lane, job) in lanes.iter_mut().zip(jobs.chunks_exact(job_size)) {
                    *lane = u32::from_ne_bytes(job.as_chunks().0[word]);
                }
            };
            let take = |index: usize, lanes: &[u32]| {
                let word = routine.layout.outputs[index] as usize;
                for (lane, answer) in lanes.iter().zip(answers.chunks_exact_mut(answer_size)) {
                    answer.as_chunks_mut().0[word] = lane.to_ne_bytes();
                }
            };
            runner.run(jobs.len() / job_size, fill, take)?;
        }
        runner.finish();
        Ok(())
    }
}

impl Evaluator for CpuField {
    fn warm_up(&self) -> Result<()> {
        let compile = || Kernel::OF_A_BAKE.into_par_iter().try_for_each(|kernel| self.kernel(kernel).map(drop));
        let (sampler, kernels) = rayon::join(|| self.sampler(), compile);
        sampler.and(kernels)
    }

    fn answer(&self, kernel: Kernel, jobs: &[u8], answers: &mut [u8]) -> Result<()> {
        let routine = self.kernel(kernel)?;
        let (job_size, answer_size) = kernel.sizes();
        let each = if kernel == Kernel::Probe { LANES } else { JOBS_PER_TASK };
        let tasks = jobs.par_chunks(each * job_size).zip(answers.par_chunks_mut(each * answer_size));
        let failure = tasks.find_map_first(|(jobs, answers)| self.answer_in_turn(routine, kernel, jobs, answers).err());
        failure.map_or(Ok(()), Err)
    }

    fn bricks(&self, stacks: &[Stack]) -> Result<Vec<Brick>> {
        let sampler = self.sampler()?;
        let mut found: Vec<Vec<Brick>> = stacks.chunks(STACKS_PER_TASK).map(|_| Vec::new()).collect();
        let failure = stacks.par_chunks(STACKS_PER_TASK).zip(&mut found).find_map_first(|(stacks, found)| {
            sampler.bricks(&self.program, stacks).map(|bricks| *found = bricks).err()
        });
        failure.map_or_else(|| Ok(joined(found)), Err::<_, Error>)
    }
}

fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}
