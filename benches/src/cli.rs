//! Times whole dunebake bakes against other ways to mesh the same scenes. The README gives the method.

mod accuracy;
mod contender;
mod field;
mod floor;
mod frames;
mod glb;
mod mesh;
mod peer;
mod props;
mod report;
mod scaling;
mod scene;
mod sphere_csv;
mod tables;
mod timing;
mod triangles;
mod variant;
mod worlds;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, Subcommand};

use crate::contender::{Contender, Series};
use crate::peer::Peer;
use crate::scene::Scene;
use crate::variant::Variant;

/// Times whole dunebake bakes against other ways to mesh the same scenes, and prints Markdown tables
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    step: Option<Step>,
    #[command(flatten)]
    comparison: Option<Comparison>,
}

#[derive(Args)]
struct Comparison {
    /// The dunebake command to time
    #[arg(long, value_name = "PATH")]
    dunebake: PathBuf,
    /// The folder that holds the scenes
    #[arg(long = "scenes", value_name = "DIR", default_value = "scenes")]
    folder: PathBuf,
    /// How often to run each bake
    #[arg(long, value_name = "N", default_value = "3")]
    runs: NonZeroUsize,
    /// dunebake's backends to time
    #[arg(long, value_delimiter = ',', default_value = "gpu,cpu")]
    backends: Vec<String>,
    /// Time dunebake alone
    #[arg(long)]
    no_peers: bool,
    /// Leave out the sorted and the tenfold copy of a sphere list
    #[arg(long)]
    no_variants: bool,
    /// Scenes of that folder, without `.toml`
    #[arg(value_name = "SCENE", default_values = ["piles", "drift", "desert", "rocks", "level"])]
    names: Vec<String>,
}

#[derive(Subcommand)]
enum Step {
    /// Time the preview's raymarched frames
    Frames(frames::Frames),
    /// Count the triangles that the plain pipeline needs for the error of dunebake's level 0
    Triangles(triangles::Triangles),
    /// Time rebakes of `drift`, and tile sets of 2 and 8 km of desert
    Worlds(worlds::Worlds),
    /// Time ever more boulders, spheres and points of a trail, and shapes far outside the bounds
    Scaling(scaling::Scaling),
    /// Time 100 copies of a mesh of 100,000 triangles against as many displaced boxes
    Props(props::Props),
    /// Mesh a scene with one peer
    Peer { peer: Peer, scene: PathBuf, output: PathBuf },
    /// Print the triangles and the error of each level that a peer wrote, as JSON
    Measure { scene: PathBuf, meshes: PathBuf },
}

fn main() -> Result<()> {
    let Cli { step, comparison } = Cli::parse();
    match step {
        Some(Step::Frames(frames)) => frames.run(),
        Some(Step::Triangles(triangles)) => triangles.run(),
        Some(Step::Scaling(scaling)) => scaling.run(),
        Some(Step::Props(props)) => props.run(),
        Some(Step::Worlds(worlds)) => worlds.run(),
        Some(Step::Peer { peer, scene, output }) => mesh::write(&output, &peer.mesh(&Scene::load(&scene)?)?),
        Some(Step::Measure { scene, meshes }) => {
            let levels = accuracy::measure(&Scene::load(&scene)?, &mesh::read(&meshes)?, accuracy::SAMPLES_PER_LEVEL);
            println!("{}", serde_json::to_string(&levels)?);
            Ok(())
        }
        None => comparison.context("--dunebake is required")?.run(),
    }
}

impl Comparison {
    /// Prints each scene as it ends and goes on past a failure, so that a long run is never all lost.
    fn run(&self) -> Result<()> {
        println!("{}", tables::machine(self.runs.get())?);
        println!("A bake of over {} s runs once.\n", contender::LONG_SECONDS);

        let mut failed = Vec::new();
        for name in &self.names {
            let scene = Scene::for_peers(&self.path_of(name));
            let mut fail = |contender: Contender<'_>, error: &anyhow::Error| {
                eprintln!("failed: {error:#}");
                failed.push(format!("{name}: {contender}"));
            };
            let start = |it| Series::new(it, &self.path_of(name)).inspect_err(|error| fail(it, error)).ok();
            let mut all = Vec::from_iter(self.contenders(scene.as_ref()).into_iter().filter_map(start));
            // They take turns, so that a change in the machine's load meets them all.
            for _ in 0..self.runs.get() {
                all.retain_mut(|series| {
                    eprintln!("{name}: {}", series.contender);
                    series.run().inspect_err(|error| fail(series.contender, error)).is_ok()
                });
            }
            let outcomes = all.iter().filter_map(|it| it.outcome().inspect_err(|error| fail(it.contender, error)).ok());
            let outcomes = Vec::from_iter(outcomes);
            println!("{}", tables::scene(name, &outcomes));
        }
        ensure!(failed.is_empty(), "these failed, and are not in the tables:\n{}", failed.join("\n"));
        Ok(())
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.toml"))
    }

    fn contenders(&self, scene: Option<&Scene>) -> Vec<Contender<'_>> {
        let mut contenders = Vec::new();
        for (index, backend) in self.backends.iter().enumerate() {
            let dunebake = |variant| Contender::Dunebake { program: &self.dunebake, backend, variant };
            contenders.push(dunebake(None));
            if !self.no_variants && scene.is_some_and(|scene| scene.sphere_file.is_some()) {
                contenders.push(dunebake(Some(Variant::SortedByX)));
                contenders.extend((index == 0).then(|| dunebake(Some(Variant::Tenfold))));
            }
        }
        if let Some(scene) = scene.filter(|_| !self.no_peers) {
            contenders.extend(Peer::suited_to(scene).iter().copied().map(Contender::Peer));
        }
        contenders
    }
}
