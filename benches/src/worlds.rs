//! What a rebake costs beside a whole bake, and a large tile set beside a small one.

use std::fs;
use std::io::{BufRead, BufReader};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Args;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::timing::{self, Run};
use crate::{sphere_csv, tables};

const MOVES: usize = 15;
const METRES_MOVED: f32 = 0.3;
const DESERT_BOUNDS: &str = "[[-1024, -64, -1024], [1024, 192, 1024]]";
const LARGE_BOUNDS: &str = "[[-4096, -64, -4096], [4096, 192, 4096]]";

#[derive(Args)]
pub struct Worlds {
    /// The dunebake command to time
    #[arg(long, value_name = "PATH")]
    dunebake: PathBuf,
    /// The folder that holds the scenes
    #[arg(long = "scenes", value_name = "DIR", default_value = "scenes")]
    folder: PathBuf,
    /// dunebake's backends to time
    #[arg(long, value_delimiter = ',', default_value = "gpu,cpu")]
    backends: Vec<String>,
    /// How often to run each whole bake
    #[arg(long, value_name = "N", default_value = "3")]
    runs: NonZeroUsize,
    /// Leave out the 8 km desert
    #[arg(long)]
    only_rebakes: bool,
}

impl Worlds {
    pub fn run(&self) -> Result<()> {
        println!("{}", tables::machine(self.runs.get())?);
        let cases = self.backends.iter().flat_map(|backend| ["tiles/", "one.glb"].map(|output| (backend, output)));
        let rows = cases.map(|(backend, output)| self.rebakes(backend, output)).collect::<Result<Vec<_>>>()?;
        let headings = ["drift", "whole bake, processor s", "rebake: median", "mean", "greatest", "median wall s"];
        println!("{}\n", tables::table(headings.map(String::from).into(), rows.into_iter()));
        if !self.only_rebakes {
            let rows = self.backends.iter().map(|backend| self.deserts(backend)).collect::<Result<Vec<_>>>()?;
            let headings = ["desert", "s", "peak MiB"];
            println!("{}", tables::table(headings.map(String::from).into(), rows.into_iter().flatten()));
        }
        Ok(())
    }

    fn bake(&self, scene: &Path, output: &str, backend: &str) -> Command {
        let mut command = Command::new(&self.dunebake);
        command.arg("bake").arg(scene).arg("-o").arg(scene.with_file_name(output)).args(["--backend", backend]);
        command
    }

    /// The median of bakes from nothing, by one of their figures.
    fn clean(&self, mut bake: Command, output: &Path, figure: fn(&Run) -> f64) -> Result<Run> {
        let run = |_| {
            let _ = fs::remove_dir_all(output);
            timing::time(&mut bake)
        };
        let mut runs = (0..self.runs.get()).map(run).collect::<Result<Vec<_>>>()?;
        runs.sort_by(|a, b| figure(a).total_cmp(&figure(b)));
        Ok(runs[runs.len() / 2])
    }

    fn deserts(&self, backend: &str) -> Result<Vec<Vec<String>>> {
        let (folder, text) = (tempfile::tempdir()?, fs::read_to_string(self.folder.join("desert.toml"))?);
        ensure!(text.contains(DESERT_BOUNDS), "desert.toml has other bounds than {DESERT_BOUNDS}");
        let cases = [
            ("2 km", DESERT_BOUNDS, "--engine=web"),
            ("8 km", LARGE_BOUNDS, "--engine=web"),
            ("8 km, as a tree", LARGE_BOUNDS, "--3d-tiles"),
        ];
        let row = |(title, bounds, flag): (&str, &str, &str)| {
            let scene = folder.path().join("desert.toml");
            fs::write(&scene, text.replace(DESERT_BOUNDS, bounds))?;
            let mut bake = self.bake(&scene, "tiles/", backend);
            bake.arg(flag);
            let run = self.clean(bake, &folder.path().join("tiles"), |run| run.wall_seconds)?;
            Ok(vec![
                format!("{backend}, {title}"),
                format!("{:.2}", run.wall_seconds),
                (run.peak_bytes >> 20).to_string(),
            ])
        };
        cases.into_iter().map(row).collect()
    }

    fn rebakes(&self, backend: &str, output: &str) -> Result<Vec<String>> {
        let folder = tempfile::tempdir()?;
        let [scene, list] = ["drift.toml", "drift.csv"].map(|name| folder.path().join(name));
        let mut spheres = sphere_csv::read(&self.folder.join("drift.csv"))?;
        fs::copy(self.folder.join("drift.toml"), &scene)?;
        sphere_csv::write(&list, &spheres)?;
        let (bake, path) = (self.bake(&scene, output, backend), scene.with_file_name(output));
        let whole = self.clean(bake, &path, |run| run.processor_seconds)?.processor_seconds;

        let mut child = self.bake(&scene, output, backend).arg("--watch").stderr(Stdio::piped()).spawn()?;
        let (mut lines, pid) = (BufReader::new(child.stderr.take().context("no pipe")?).lines(), child.id());
        let mut when_idle = || {
            let last = lines
                .find(|line| !line.as_ref().is_ok_and(|it| !it.starts_with("watching") && !it.starts_with("error")));
            let last = last.context("dunebake has ended")??;
            ensure!(last.starts_with("watching"), "{last}");
            processor_seconds(pid)
        };
        let mut rng = fastrand::Rng::with_seed(1);
        let mut moves = || -> Result<Vec<[f64; 2]>> {
            let mut before = when_idle()?;
            let one = |_| {
                let (moved, start) = (rng.usize(..spheres.len()), std::time::Instant::now());
                spheres[moved][0] += METRES_MOVED;
                sphere_csv::write(&list, &spheres)?;
                let after = when_idle()?;
                Ok([(after - std::mem::replace(&mut before, after)) / whole, start.elapsed().as_secs_f64()])
            };
            (0..MOVES).map(one).collect()
        };
        let moves = moves();
        child.kill()?;
        child.wait()?;

        let moves = moves?;
        let [shares, waits] = [0, 1].map(|figure| {
            let mut all: Vec<f64> = moves.iter().map(|figures| figures[figure]).collect();
            all.sort_by(f64::total_cmp);
            all
        });
        let shares = [shares[MOVES / 2], shares.iter().sum::<f64>() / MOVES as f64, shares[MOVES - 1]];
        let cells = shares.map(|share| format!("{:.1}%", 100.0 * share));
        Ok([
            &[format!("{backend}, {output}"), format!("{whole:.1}")],
            &cells[..],
            &[format!("{:.3}", waits[MOVES / 2])],
        ]
        .concat())
    }
}

/// Of a process that is still running.
fn processor_seconds(pid: u32) -> Result<f64> {
    let (mut system, pid) = (System::new()?, Pid::from_u32(pid));
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing().with_cpu(),
    );
    Ok(system.process(pid).context("dunebake has ended")?.accumulated_cpu_time() as f64 / 1000.0)
}
