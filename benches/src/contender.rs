//! Runs dunebake or a peer on one scene, several times, and gathers what it cost and made.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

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

/// One contender's runs on one scene.
pub struct Series<'a> {
    pub contender: Contender<'a>,
    scene: PathBuf,
    folder: TempDir,
    runs: Vec<Run>,
}

impl<'a> Series<'a> {
    pub fn new(contender: Contender<'a>, scene: &Path) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let scene = match contender {
            Contender::Dunebake { variant: Some(variant), .. } => variant.write(scene, folder.path())?,
            _ => scene.to_owned(),
        };
        Ok(Self { contender, scene, folder, runs: Vec::new() })
    }

    /// Adds a run, unless the first was a long one.
    pub fn run(&mut self) -> Result<()> {
        match self.runs.first() {
            Some(first) if first.wall_seconds > LONG_SECONDS => return Ok(()),
            // No run should pay for freeing the file of the one before.
            Some(_) => fs::remove_file(self.output())?,
            None => {}
        }
        let mut command = self.contender.command(&self.scene, &self.output(), &self.report_file(self.runs.len()))?;
        self.runs.push(timing::time(&mut command)?);
        Ok(())
    }

    /// There must have been a run.
    pub fn outcome(&self) -> Result<Outcome<'a>> {
        let (contender, folder, count) = (self.contender, self.folder.path(), self.runs.len());
        let mut timed = Vec::from_iter(self.runs.iter().copied().zip(0..));
        timed.sort_by(|a, b| a.0.wall_seconds.total_cmp(&b.0.wall_seconds));
        let (median, median_run) = timed[count / 2];

        let report = match contender {
            Contender::Dunebake { .. } => {
                read_report(&self.report_file(median_run)).context("cannot read the bake's report")?
            }
            Contender::Peer(_) => measure_apart(&self.scene, &self.output())?,
        };
        let wall_range = [0, count - 1].map(|rank| timed[rank].0.wall_seconds);
        let file_bytes = fs::metadata(self.output())?.len();
        let bake = |scene: &Path| contender.command(scene, &folder.join("floor.glb"), &self.report_file(count));
        let has_floor = matches!(contender, Contender::Dunebake { variant: None, .. });
        let floor = has_floor.then(|| Floor::measure(bake, file_bytes, folder, count)).transpose()?;
        Ok(Outcome { contender, median, wall_range, file_bytes, report, floor })
    }

    fn output(&self) -> PathBuf {
        self.folder.path().join(if let Contender::Peer(_) = self.contender { "out.mesh" } else { "out.glb" })
    }

    fn report_file(&self, run: usize) -> PathBuf {
        self.folder.path().join(format!("{run}.json"))
    }
}

impl Contender<'_> {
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
