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
