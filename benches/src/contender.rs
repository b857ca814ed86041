//! Runs dunebake or a peer on one scene, several times, and gathers what it cost and made.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt};

use anyhow::{Context, Result, ensure};

use crate::peer::Peer;
use crate::report::Report;
use crate::scene::Scene;
use crate::sphere_csv;
use crate::timing::{self, Run};

#[derive(Clone, Copy, PartialEq)]
pub enum Contender<'a> {
    Dunebake { program: &'a Path, backend: &'a str, sorted: bool },
    Peer(Peer),
}

pub struct Outcome<'a> {
    pub contender: Contender<'a>,
    /// The run of median wall time, which `report` describes too.
    pub median: Run,
    pub wall_range: [f64; 2],
    pub file_bytes: u64,
    pub report: Report,
}

impl<'a> Contender<'a> {
    pub fn run(self, scene: &Path, runs: usize) -> Result<Outcome<'a>> {
        let folder = tempfile::tempdir()?;
        let scene = match self {
            Self::Dunebake { sorted: true, .. } => &sorted_copy(scene, folder.path())?,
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
        }
        timed.sort_by(|a, b| a.0.wall_seconds.total_cmp(&b.0.wall_seconds));
        let (median, median_run) = timed[runs / 2];

        let report = match self {
            Self::Dunebake { .. } => read_report(&report_file(median_run)).context("cannot read the bake's report")?,
            Self::Peer(_) => measure_apart(scene, &output)?,
        };
        let wall_range = [0, runs - 1].map(|rank| timed[rank].0.wall_seconds);
        Ok(Outcome { contender: self, median, wall_range, file_bytes: fs::metadata(&output)?.len(), report })
    }

    fn command(self, scene: &Path, output: &Path, report: &Path) -> Result<Command> {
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
            Self::Dunebake { backend, sorted: false, .. } => write!(f, "dunebake {backend}"),
            Self::Dunebake { backend, sorted: true, .. } => write!(f, "dunebake {backend}, sorted by x"),
            Self::Peer(peer) => f.write_str(peer.name()),
        }
    }
}

fn sorted_copy(scene: &Path, folder: &Path) -> Result<PathBuf> {
    let spheres = Scene::load(scene)?.sphere_file.context("the scene has no CSV to sort")?;
    // Any other path could lead the copy out of `folder`, and onto the original.
    ensure!(spheres.file_name() == Some(spheres.as_os_str()), "the CSV to sort must lie beside its scene");
    sphere_csv::copy_sorted_by_x(&scene.with_file_name(&spheres), &folder.join(&spheres))?;
    let copy = folder.join("sorted.toml");
    fs::copy(scene, &copy)?;
    Ok(copy)
}

fn read_report(path: &Path) -> Result<Report> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

/// Linux counts a parent's peak memory towards its children's, so this process never loads a mesh itself.
fn measure_apart(scene: &Path, meshes: &Path) -> Result<Report> {
    let ended =
        Command::new(env::current_exe()?).arg("measure").args([scene, meshes]).stderr(Stdio::inherit()).output()?;
    ensure!(ended.status.success(), "cannot measure the meshes: {}", ended.status);
    Ok(Report { levels: serde_json::from_slice(&ended.stdout)?, ..Report::default() })
}
