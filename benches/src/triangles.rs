//! How many triangles the plain pipeline needs for the error of dunebake's level 0, with both measured alike.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::accuracy::{self, SAMPLES_PER_LEVEL};
use crate::contender::{Contender, read_report};
use crate::field::Field;
use crate::mesh::Mesh;
use crate::peer::Peer;
use crate::report::Level;
use crate::scene::Scene;
use crate::{glb, tables, timing};

/// The plain pipeline's tolerance is halved at most this often.
const HALVINGS: i32 = 3;

#[derive(Args)]
pub struct Triangles {
    /// The dunebake command to compare
    #[arg(long, value_name = "PATH")]
    dunebake: PathBuf,
    /// Its backend
    #[arg(long, default_value = "gpu")]
    backend: String,
    /// The folder that holds the scenes
    #[arg(long = "scenes", value_name = "DIR", default_value = "scenes")]
    folder: PathBuf,
    /// The plain pipeline's voxels, as shares of the scene's
    #[arg(long, value_delimiter = ',', default_value = "1")]
    voxels: Vec<f32>,
    /// Scenes of that folder, without `.toml`
    #[arg(value_name = "SCENE", default_values = ["piles", "drift", "desert"])]
    names: Vec<String>,
}

impl Triangles {
    pub fn run(&self) -> Result<()> {
        ensure!(self.voxels.iter().all(|&share| share > 0.0), "--voxels must be positive");
        self.names.iter().try_for_each(|name| self.compare(name).map(|table| println!("## {name}\n\n{table}")))
    }

    fn compare(&self, name: &str) -> Result<String> {
        let (path, folder) = (self.folder.join(format!("{name}.toml")), tempfile::tempdir()?);
        let (output, report) = (folder.path().join("out.glb"), folder.path().join("report.json"));
        let dunebake = Contender::Dunebake { program: &self.dunebake, backend: &self.backend, variant: None };
        timing::time(&mut dunebake.command(&path, &output, &report)?)?;
        let scene = Scene::load(&path)?;
        let measure = |meshes: &[Mesh]| accuracy::measure(&scene, meshes, SAMPLES_PER_LEVEL).pop().context("no mesh");
        let ours = measure(&glb::finest_level(&output)?)?;
        let stated = read_report(&report)?.levels.into_iter().next().context("the report has no level")?;
        ensure!(stated.triangles == ours.triangles, "the file does not hold the triangles that the report states");

        let row = |name: String, voxel: f32, tolerance: f32, level: &Level| {
            let share = format!("{:.0}%", 100.0 * ours.triangles as f64 / level.triangles as f64);
            vec![
                name,
                voxel.to_string(),
                tolerance.to_string(),
                level.triangles.to_string(),
                format!("{:.5}", level.error),
                share,
            ]
        };
        let mut rows = vec![row(dunebake.to_string(), scene.bake.voxel, scene.bake.tolerance, &ours)];
        // Heights once a column give the same triangles sooner.
        let peer = if let Field::Ground(_) = scene.field { Peer::Columns } else { Peer::Plain };
        for share in &self.voxels {
            for halvings in 0..=HALVINGS {
                let mut finer = Scene::load(&path)?;
                (finer.bake.voxel, finer.bake.lods) = (scene.bake.voxel * share, 1);
                finer.bake.tolerance /= 2f32.powi(halvings);
                let theirs = measure(&peer.mesh(&finer)?)?;
                rows.push(row("plain".into(), finer.bake.voxel, finer.bake.tolerance, &theirs));
                if theirs.error <= ours.error {
                    break;
                }
            }
        }
        let headings = ["", "voxel m", "tolerance m", "triangles", "error m", "dunebake's share"];
        let table = tables::table(headings.map(String::from).into(), rows.into_iter());
        Ok(format!("{table}\nBy its own denser measure, both ways, dunebake's error is {:.5} m.\n", stated.error))
    }
}
