//! Notes where a tile's bake looks at the field, and how great the values are that it meets.

use std::sync::{Mutex, PoisonError};

use glam::Vec3;

use super::Field;
use super::tally::Tally;
use crate::backend::{Ball, Brick, Evaluator, Inspect, Job, Kernel, Paint, Probe, Project, Root, Stack, Trace};
use crate::error::Result;
use crate::field::Lattice;
use crate::lock;

const NOTHING: Seen = ([Vec3::INFINITY, Vec3::NEG_INFINITY], 0.0);

/// A box, and the greatest size of a value in it.
type Seen = ([Vec3; 2], f32);

/// Of all points that were asked about. Culling is left out, since it changes no mesh.
pub(super) struct Sight(Mutex<Seen>);

/// A field's evaluator, which tells a sight and a tally of each question.
pub(super) struct Watched<'a> {
    pub field: &'a Field,
    pub sight: Option<&'a Sight>,
    pub tally: &'a Tally,
}

impl Sight {
    pub fn new() -> Self {
        Self(Mutex::new(NOTHING))
    }

    /// In whole voxels, with one to spare for gradients.
    pub fn into_voxels_and_level(self, lattice: &Lattice) -> (Option<[[i32; 3]; 2]>, f32) {
        let ([low, high], level) = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let corners = [(low / lattice.voxel).floor() - 1.0, (high / lattice.voxel).ceil() + 1.0];
        // Samples are rounded toward zero, and a tile with no surface still has signs.
        let level = (1.01 * level).clamp(lattice.voxel, 1e29);
        (low.cmple(high).all().then(|| corners.map(|corner| corner.as_ivec3().into())), level)
    }

    /// `around` gives a box, how far from it the kernel has looked, and the greatest value that it met.
    fn note<J: Job>(&self, jobs: &[u8], answers: &[u8], around: impl Fn(&J, &J::Answer) -> ([Vec3; 2], [f32; 2])) {
        let pairs = bytemuck::cast_slice(jobs).iter().zip(bytemuck::cast_slice(answers));
        self.add(
            pairs
                .map(|(job, answer)| around(job, answer))
                .map(|([min, max], [roam, level])| ([min - roam, max + roam], level)),
        );
    }

    fn add(&self, sights: impl Iterator<Item = Seen>) {
        let join = |([low, high], a): Seen, ([min, max], b): Seen| ([low.min(min), high.max(max)], a.max(b));
        let all = sights.fold(NOTHING, join);
        let mut seen = lock(&self.0);
        *seen = join(*seen, all);
    }
}

impl Evaluator for Watched<'_> {
    fn warm_up(&self) -> Result<()> {
        self.field.evaluator.warm_up()
    }

    fn answer(&self, kernel: Kernel, jobs: &[u8], answers: &mut [u8]) -> Result<()> {
        self.field.evaluator.answer(kernel, jobs, answers)?;
        self.tally.trip(0, jobs.len() / kernel.sizes().0);
        let (Some(sight), program) = (self.sight, &self.field.program) else { return Ok(()) };
        match kernel {
            Kernel::Range => sight.note(jobs, answers, |&Ball { centre, radius }, range| {
                if radius == 0.0 { ([centre; 2], [0.0, range.least.abs()]) } else { (NOTHING.0, [0.0; 2]) }
            }),
            Kernel::Inspect => {
                sight.note(jobs, answers, |job: &Inspect, it| ([job.point; 2], [2.0 * job.hairline, it.level]))
            }
            Kernel::Root => sight.note(jobs, answers, |&Root { start, inside, outside, .. }, hit| {
                ([start.min(inside).min(outside), start.max(inside).max(outside)], [0.0, hit.level])
            }),
            Kernel::Project => sight.note(jobs, answers, |job: &Project, foot| ([job.start; 2], foot.roam_and_level())),
            Kernel::Probe => sight.note(jobs, answers, |&Probe { corners: [a, b, c], tolerance, .. }, gap| {
                ([a.min(b).min(c), a.max(b).max(c)], [gap.roam(tolerance, program.lattice.voxel), gap.level()])
            }),
            Kernel::Paint => sight.note(jobs, answers, |&Paint { position, normal, .. }, coat| {
                (program.look.seen_from(position, normal), [0.0, coat.level])
            }),
            Kernel::Trace => sight.note(jobs, answers, |_: &Trace, _| (program.lattice.walls, [0.0, f32::INFINITY])),
        }
        Ok(())
    }

    fn bricks(&self, stacks: &[Stack]) -> Result<Vec<Brick>> {
        let bricks = self.field.evaluator.bricks(stacks)?;
        self.tally.trip(stacks.iter().map(|stack| stack.samples()).sum(), 0);
        self.sight.inspect(|sight| sight.add(bricks.iter().map(|brick| (NOTHING.0, brick.greatest_size()))));
        Ok(bricks)
    }
}
