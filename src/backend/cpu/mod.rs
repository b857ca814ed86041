//! The backend that needs no GPU. It runs the scene's own WGSL, so it knows no shape and no kernel.
//!
//! ```text
//! WGSL ──▶ lower ──▶ graph ──▶ fuse ──▶ registers ──▶ tape ──▶ machine
//! ```
//!
//! Lowering inlines every call, splits vectors into scalars, and folds the scene's numbers in. The
//! machine then runs each instruction on hundreds of jobs before it decodes the next. A lane's
//! result depends on its own job alone, and on no choice of instruction set.

mod evaluator;
mod fuse;
mod fusions;
mod gather;
mod graph;
mod instructions;
mod lanes;
mod lower;
mod machine;
mod maths;
mod op;
pub(super) mod outline;
mod registers;
mod routine;
mod routines;
mod sampler;
mod simd;
mod simplify;
mod tape;

use std::sync::Arc;

use routines::Routines;
use simd::Simd;

use super::{Adapter, Device, Evaluator};
use crate::error::Result;
use crate::field::{Program, Target};

pub(super) struct Cpu {
    adapter: Adapter,
    routines: Arc<Routines>,
}

impl Cpu {
    pub fn open() -> Self {
        Self::with(Simd::widest())
    }

    /// One for each instruction set that this processor has.
    #[cfg(test)]
    pub fn of_every_width() -> impl Iterator<Item = Self> {
        Simd::available().map(Self::with)
    }

    fn with(simd: Simd) -> Self {
        let adapter = Adapter {
            name: format!("CPU with {} lanes", simd.name()),
            api: "cpu".into(),
            driver: concat!("dunebake ", env!("CARGO_PKG_VERSION")).into(),
            is_hardware: false,
            largest_buffer: Target::CPU.largest_buffer,
        };
        Self { adapter, routines: Arc::new(Routines::new(simd)) }
    }
}

impl Device for Cpu {
    fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    fn load(self: Arc<Self>, program: Arc<Program>) -> Result<Box<dyn Evaluator>> {
        Ok(Box::new(evaluator::CpuField::new(program, Arc::clone(&self.routines))))
    }
}
