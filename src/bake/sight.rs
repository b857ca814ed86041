//! Notes where a tile's bake looks at the field.

use std::sync::{Mutex, PoisonError};

use glam::Vec3;

use super::Field;
use crate::backend::{Ball, Brick, Evaluator, Job, Kernel, Paint, Probe, Project, Stack};
use crate::error::Result;
use crate::field::Lattice;

const NOTHING: [Vec3; 2] = [Vec3::INFINITY, Vec3::NEG_INFINITY];

/// The box around all points that were asked about. Culling and bricks are left out: they follow from the tile.
pub(super) struct Sight(Mutex<[Vec3; 2]>);

/// A field's evaluator, which tells a sight of each question.
pub(super) struct Watched<'a> {
    pub field: &'a Field,
    pub sight: Option<&'a Sight>,
}

impl Sight {
    pub fn new() -> Self {
        Self(Mutex::new(NOTHING))
    }

    /// In whole voxels, with one to spare for gradients.
    pub fn into_voxels(self, lattice: &Lattice) -> Option<[[i32; 3]; 2]> {
        let [low, high] = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let corners = [(low / lattice.voxel).floor() - 1.0, (high / lattice.voxel).ceil() + 1.0];
        low.cmple(high).all().then(|| corners.map(|corner| corner.as_ivec3().into()))
    }

    /// `around` gives a box, and how far from it the kernel has looked.
    fn note<J: Job>(&self, jobs: &[u8], answers: &[u8], around: impl Fn(&J, &J::Answer) -> ([Vec3; 2], f32)) {
        let join = |[low, high]: [Vec3; 2], [min, max]: [Vec3; 2]| [low.min(min), high.max(max)];
        let pairs = bytemuck::cast_slice(jobs).iter().zip(bytemuck::cast_slice(answers));
        let boxes = pairs.map(|(job, answer)| around(job, answer)).map(|([min, max], roam)| [min - roam, max + roam]);
        let all = boxes.fold(NOTHING, join);
        let mut seen = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *seen = join(*seen, all);
    }
}

impl Evaluator for Watched<'_> {
    fn warm_up(&self) -> Result<()> {
        self.field.evaluator.warm_up()
    }

    fn answer(&self, kernel: Kernel, jobs: &[u8], answers: &mut [u8]) -> Result<()> {
        self.field.evaluator.answer(kernel, jobs, answers)?;
        let (Some(sight), program) = (self.sight, &self.field.program) else { return Ok(()) };
        match kernel {
            Kernel::Range => sight.note(jobs, answers, |&Ball { centre, radius }, _| {
                (if radius == 0.0 { [centre; 2] } else { NOTHING }, 0.0)
            }),
            Kernel::Project => sight.note(jobs, answers, |job: &Project, foot| ([job.start; 2], foot.roam)),
            Kernel::Probe => sight.note(jobs, answers, |&Probe { corners: [a, b, c], tolerance }, gap| {
                ([a.min(b).min(c), a.max(b).max(c)], gap.roam(tolerance, program.lattice.voxel))
            }),
            Kernel::Paint => sight.note(jobs, answers, |job: &Paint, _| ([job.position; 2], program.look.roam)),
            Kernel::Trace => sight.note(jobs, answers, |_: &crate::backend::Trace, _| (program.lattice.walls, 0.0)),
        }
        Ok(())
    }

    fn bricks(&self, stacks: &[Stack]) -> Result<Vec<Brick>> {
        self.field.evaluator.bricks(stacks)
    }
}
