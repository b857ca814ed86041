//! Runs dunebake or a peer on one scene, several times, and gathers what it cost and made.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fmt};

use anyhow::{Context, Result, ensure};

use crate::floor::Floor;
use crate::peer::Peer;
use crate::report::Report;
use crate::timing::{self, Run};
use crate::variant::Variant;

/// A bake that takes longer is not repeated.
pub const LONG_SECONDS: f64 = 30.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Contender<'a> {
    Dunebake { program: &'a Path, backend: &'a str, variant: Option<Variant> },
    Peer(Peer),
}

pub struct Outcome<'a> {
    pub contender: Contender<'a>,
    /// The run of median wall time, which `report` describes too.
    pub median: Run,
    pub wall_range: [f64; 2],
    pub file_bytes: u64,
    pub report: Report,
    pub floor: Option<Floor>,
}

impl<'a> Contender<'a> {
    pub fn run(self, scene: &Path, runs: usize) -> Result<Outcome<'a>> {
        let folder = tempfile::tempdir()?;
        let scene = match self {
            Self::Dunebake { variant: Some(variant), .. } => &variant.write(scene, folder.path())?,
            _ => scene,
        };
        let output = folder.path().join(if let Self::Peer(_) = self { "out.mesh" } else { "out.glb" });
        let report_file = |run: usize| folder.path().join(format!("{run}.json"));

        let mut timed = Vec::new();
        for run in 0..runs {
            // No run should pay for freeing the file of the one before.
            if run > 0 {
                fs::remove_file(&output)?;
            }
            timed.push((timing::time(&mut self.command(scene, &output, &report_file(run))?)?, run));
            if timed[0].0.wall_seconds > LONG_SECONDS {
                break;
            }
        }
        timed.sort_by(|a, b| a.0.wall_seconds.total_cmp(&b.0.wall_seconds));
        let (median, median_run) = timed[timed.len() / 2];

        let report = match self {
            Self::Dunebake { .. } => read_report(&report_file(median_run)).context("cannot read the bake's report")?,
            Self::Peer(_) => measure_apart(scene, &output)?,
        };
        let wall_range = [0, timed.len() - 1].map(|rank| timed[rank].0.wall_seconds);
        let file_bytes = fs::metadata(&output)?.len();
        let bake = |scene: &Path| self.command(scene, &folder.path().join("floor.glb"), &report_file(runs));
        let has_floor = matches!(self, Self::Dunebake { variant: None, .. });
        let floor = has_floor.then(|| Floor::measure(bake, file_bytes, folder.path(), runs)).transpose()?;
        Ok(Outcome { contender: self, median, wall_range, file_bytes, report, floor })
    }

    pub fn command(self, scene: &Path, output: &Path, report: &Path) -> Result<Command> {
        let mut command;
        match self {
            Self::Dunebake { program, backend, .. } => {
                command = Command::new(program);
                command.arg("bake").arg(scene).arg("-o").arg(output);
                command.args(["--backend", backend, "--report"]).arg(report);
            }
            Self::Peer(peer) => {
                command = Command::new(env::current_exe()?);
                command.args(["peer", peer.name()]).args([scene, output]);
            }
        }
        Ok(command)
    }
}

impl fmt::Display for Contender<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dunebake { backend, variant: None, .. } => write!(f, "dunebake {backend}"),
            Self::Dunebake { backend, variant: Some(variant), .. } => {
                write!(f, "dunebake {backend}, {}", variant.name())
            }
            Self::Peer(peer) => f.write_str(peer.name()),
        }
    }
}

pub fn read_report(path: &Path) -> Result<Report> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

/// Linux counts a parent's peak memory towards its children's, so this process never loads a mesh itself.
fn measure_apart(scene: &Path, meshes: &Path) -> Result<Report> {
    let ended =
        Command::new(env::current_exe()?).arg("measure").args([scene, meshes]).stderr(Stdio::inherit()).output()?;
    ensure!(ended.status.success(), "cannot measure the meshes: {}", ended.status);
    Ok(Report { levels: serde_json::from_slice(&ended.stdout)?, ..Report::default() })
}
