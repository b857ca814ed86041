//! What a bake would take if meshing were free.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use crate::timing;

const NEXT_TO_NOTHING: &str = "[bake]\nvoxel = 0.25\n\n[[shape]]\ntype = \"sphere\"\nradius = 1\n";

/// In seconds, each the median of the runs.
#[derive(Clone, Copy)]
pub struct Floor {
    /// A whole bake of one small ball: mostly starting the device, and stopping it.
    pub start: f64,
    /// Writing as many bytes as the real bake's file has.
    pub write: f64,
}

impl Floor {
    pub fn measure(
        bake: impl Fn(&Path) -> Result<Command>,
        file_bytes: u64,
        folder: &Path,
        runs: usize,
    ) -> Result<Self> {
        let median = |seconds: &dyn Fn(usize) -> Result<f64>| -> Result<f64> {
            let mut all = (0..runs).map(seconds).collect::<Result<Vec<f64>>>()?;
            all.sort_by(f64::total_cmp);
            Ok(all[runs / 2])
        };
        let scene = folder.join("floor.toml");
        fs::write(&scene, NEXT_TO_NOTHING)?;
        let write = |run: usize| {
            // In blocks, because this process's peak memory would count towards its children's.
            let (block, start) = (vec![1_u8; 1 << 20], Instant::now());
            let mut file = fs::File::create(folder.join(format!("floor{run}")))?;
            for written in (0..file_bytes).step_by(block.len()) {
                file.write_all(&block[..block.len().min((file_bytes - written) as usize)])?;
            }
            Ok(start.elapsed().as_secs_f64())
        };
        Ok(Self { start: median(&|_| Ok(timing::time(&mut bake(&scene)?)?.wall_seconds))?, write: median(&write)? })
    }
}
