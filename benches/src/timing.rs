//! What a whole child process costs.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Run {
    pub wall_seconds: f64,
    pub processor_seconds: f64,
    pub peak_bytes: u64,
}

pub fn time(command: &mut Command) -> Result<Run> {
    // A pipe could fill up and stall the child.
    let mut complaints = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(complaints.try_clone()?);

    let start = Instant::now();
    let child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let ended = child.wait4()?;
    let wall_seconds = start.elapsed().as_secs_f64();

    if !ended.status.success() {
        let mut text = Vec::new();
        complaints.rewind()?;
        complaints.read_to_end(&mut text)?;
        bail!("{}\n{}", ended.status, String::from_utf8_lossy(&text).trim_end());
    }
    let usage = ended.rusage;
    Ok(Run { wall_seconds, processor_seconds: (usage.utime + usage.stime).as_secs_f64(), peak_bytes: usage.maxrss })
}
