//! Keeps compiled routines from one job to the next. An edit among shapes that are data leaves them as they are.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::lower::Shader;
use super::routine::Routine;
use super::simd::Simd;
use crate::digest::short_hash;
use crate::error::Result;
use crate::field::Program;
use crate::lock;

/// Those of a bake, its collider and its textures. With fewer, each job would push out what the next one needs.
const KEPT: usize = 24;

pub(super) struct Routines {
    simd: Simd,
    /// By a hash of their text. The one that was used last comes first.
    kept: Mutex<VecDeque<(u64, Arc<Routine>)>>,
}

impl Routines {
    pub fn new(simd: Simd) -> Self {
        Self { simd, kept: Mutex::default() }
    }

    pub fn get(&self, program: &Program, kernel: &str, function: &str) -> Result<Arc<Routine>> {
        let text = short_hash((&program.wgsl, kernel, function, program.closures().collect::<Vec<_>>()));
        let kept = || lock(&self.kept);
        let take = |kept: &mut VecDeque<(u64, Arc<Routine>)>| {
            kept.remove(kept.iter().position(|(own, routine)| *own == text && routine.suits(program))?)
        };
        let known = take(&mut kept());
        let routine = match known {
            Some((_, routine)) => routine,
            None => Arc::new(Routine::compile(&Shader::parse(program, kernel)?, function, program, self.simd)?),
        };
        let mut kept = kept();
        kept.truncate(KEPT - 1);
        kept.push_front((text, Arc::clone(&routine)));
        Ok(routine)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::{Purpose, Target};
    use crate::{Scene, Shape};

    #[test]
    fn few_moves_among_many_shapes_compile_anything() {
        let (routines, rng) = (Routines::new(Simd::widest()), &mut fastrand::Rng::with_seed(1));
        let mut places = Vec::from_iter((0..400).map(|_| [30.0, 2.0, 30.0].map(|span| span * (rng.f32() - 0.5))));
        let mut routine_after_a_move = |shape: usize| {
            places[shape][0] += 0.3;
            let scene = Scene::new().voxel(0.1).bounds([-16.0, -4.0, -16.0], [16.0, 4.0, 16.0]);
            let scene = places.iter().fold(scene, |scene, &at| scene.shape(Shape::sphere(0.6).position(at).blend(0.2)));
            let program = Program::new(&scene, Purpose::Baking, Target::CPU, None).unwrap();
            routines.get(&program, include_str!("sample.wgsl"), "narrow_sample").unwrap()
        };
        let mut used = Vec::from_iter((0..10).map(&mut routine_after_a_move));
        used.dedup_by(|a, b| Arc::ptr_eq(a, b));
        assert!(used.len() <= 2, "{} routines were compiled", used.len());
    }
}
