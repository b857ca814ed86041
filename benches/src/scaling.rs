//! How time and memory grow with the number of shapes, and what shapes far outside the bounds cost.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::{Args, ValueEnum};
use fastrand::Rng;

use crate::timing::{self, Run};
use crate::{sphere_csv, tables};

const FAR_SHAPES: usize = 200;
/// To the square metre, as in `rocks`.
const BOULDER_DENSITY: f32 = 2000.0 / (256.0 * 256.0);
const DRIFT_SIDE: f32 = 64.0;
/// Bakes are repeated up to this often, while they have taken less than this many seconds together.
const RUNS: usize = 5;
const PATIENCE: f64 = 6.0;

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Far,
    Boulders,
    Spheres,
    Trail,
}

#[derive(Args)]
pub struct Scaling {
    /// Which tables to make
    #[arg(value_enum, default_values = ["far", "boulders", "spheres", "trail"])]
    parts: Vec<Part>,
    /// The dunebake command to time
    #[arg(long, value_name = "PATH")]
    dunebake: PathBuf,
    /// The folder that holds the scenes
    #[arg(long = "scenes", value_name = "DIR", default_value = "scenes")]
    folder: PathBuf,
    /// dunebake's backend
    #[arg(long, default_value = "gpu")]
    backend: String,
    /// Leave out 100,000 boulders and a million spheres
    #[arg(long)]
    quick: bool,
}

impl Scaling {
    pub fn run(&self) -> Result<()> {
        println!("{}", tables::machine(RUNS)?);
        let folder = tempfile::tempdir()?;
        let scene = folder.path().join("scene.toml");
        let table = |headings: &[&str], rows: Vec<Vec<String>>| {
            println!("{}\n", tables::table(headings.iter().copied().map(String::from).collect(), rows.into_iter()));
        };
        let headings = |what| [what, "s", "times as long", "peak MiB", "times as much"];
        for part in &self.parts {
            match part {
                Part::Far => {
                    let rows = ["piles", "desert", "rocks"].into_iter().map(|name| self.with_far_shapes(name, &scene));
                    table(&["scene", "s", "with 200 far shapes", "times as long"], rows.collect::<Result<_>>()?);
                }
                Part::Boulders => table(&headings("boulders"), self.series(1000, &scene, boulders)?),
                Part::Spheres => {
                    let drift = sphere_csv::read(&self.folder.join("drift.csv"))?;
                    let text = |count| drifts(&drift, count / drift.len(), folder.path());
                    table(&headings("spheres"), self.series(drift.len(), &scene, text)?);
                }
                Part::Trail => {
                    table(
                        &headings("points of a trail"),
                        self.series_of(&[800, 8000], &scene, |count| Ok(trail(count)))?,
                    );
                }
            }
        }
        Ok(())
    }

    fn with_far_shapes(&self, name: &str, scene: &Path) -> Result<Vec<String>> {
        let plain = fs::read_to_string(self.folder.join(format!("{name}.toml")))?;
        let mut crowded: toml::Value = toml::from_str(&plain)?;
        let far = (0..FAR_SHAPES).map(|at| {
            let kind = ["type = 'box'\nsize = 3", "type = 'torus'\nradius = 2\ntube = 1"][at % 2];
            toml::from_str(&format!("{kind}\nblend = 0.5\nposition = [{}, 0, 20000]", 10 * at))
        });
        let far = far.collect::<Result<Vec<toml::Value>, _>>()?;
        crowded["shape"].as_array_mut().into_iter().for_each(|shapes| shapes.extend(far.clone()));
        let [plain, crowded] = [self.time(scene, &plain)?, self.time(scene, &toml::to_string(&crowded)?)?];
        let [plain, crowded] = [plain.wall_seconds, crowded.wall_seconds];
        Ok([name.into()].into_iter().chain([plain, crowded, crowded / plain].map(|it| format!("{it:.2}"))).collect())
    }

    fn series(&self, first: usize, scene: &Path, text: impl Fn(usize) -> Result<String>) -> Result<Vec<Vec<String>>> {
        self.series_of(&[first, 10 * first, 100 * first][..if self.quick { 2 } else { 3 }], scene, text)
    }

    fn series_of(
        &self,
        counts: &[usize],
        scene: &Path,
        text: impl Fn(usize) -> Result<String>,
    ) -> Result<Vec<Vec<String>>> {
        let (mut rows, mut before) = (Vec::new(), None::<[f64; 2]>);
        for &count in counts {
            let run = self.time(scene, &text(count)?)?;
            let figures @ [seconds, memory] = [run.wall_seconds, (run.peak_bytes >> 20) as f64];
            let growth = |at: usize| before.map_or(String::new(), |before| format!("{:.1}", figures[at] / before[at]));
            rows.push(vec![count.to_string(), format!("{seconds:.2}"), growth(0), memory.to_string(), growth(1)]);
            before = Some(figures);
        }
        Ok(rows)
    }

    /// The median of bakes into an empty folder of tiles.
    fn time(&self, scene: &Path, text: &str) -> Result<Run> {
        fs::write(scene, text)?;
        let (tiles, mut runs) = (scene.with_file_name("tiles/"), Vec::<Run>::new());
        while runs.len() < RUNS && runs.iter().map(|run| run.wall_seconds).sum::<f64>() < PATIENCE {
            let mut bake = Command::new(&self.dunebake);
            runs.push(timing::time(
                bake.arg("bake").arg(scene).arg("-o").arg(&tiles).args(["--backend", &self.backend]),
            )?);
            fs::remove_dir_all(&tiles)?;
        }
        runs.sort_by(|a, b| a.wall_seconds.total_cmp(&b.wall_seconds));
        Ok(runs[runs.len() / 2])
    }
}

fn settings(voxel: f32, tolerance: f32, tile: f32, half_side: f32, [low, high]: [f32; 2]) -> String {
    let bounds = [[-half_side, low, -half_side], [half_side, high, half_side]];
    format!("[bake]\nvoxel = {voxel}\ntolerance = {tolerance}\nlods = 4\ntile = {tile}\nbounds = {bounds:?}\n")
}

/// Like `rocks`. The ground is one of the shapes.
fn boulders(count: usize) -> Result<String> {
    let (half, mut rng) = ((count as f32 / BOULDER_DENSITY).sqrt() / 2.0, Rng::with_seed(1));
    let mut text = settings(0.125, 0.03, 32.0, half, [-8.0, 12.0]);
    text += "[[shape]]\ntype = 'terrain'\nnoise = [{ wavelength = 40, amplitude = 2, octaves = 2 }]\n";
    let mut within = |low: f32, high: f32| low + (high - low) * rng.f32();
    for seed in 1..count {
        let size = [within(1.5, 4.0), within(3.0, 5.0), within(1.5, 4.0)];
        let position = [within(-half, half), 0.0, within(-half, half)];
        let rotation = [within(-20.0, 20.0), within(0.0, 90.0), within(-20.0, 20.0)];
        writeln!(text, "[[shape]]\ntype = 'box'\nround = 0.4\nblend = 0.5\nmaterial = 'rock'\nsize = {size:?}")?;
        writeln!(text, "position = {position:?}\nrotation = {rotation:?}")?;
        writeln!(text, "displace = [{{ wavelength = 2, amplitude = 0.25, seed = {seed} }}]")?;
    }
    Ok(text)
}

/// Copies of `drift` side by side, as one list.
fn drifts(drift: &[[f32; 4]], copies: usize, folder: &Path) -> Result<String> {
    let rows = (1..=copies.isqrt()).rfind(|&rows| copies.is_multiple_of(rows)).unwrap_or(1);
    let corner = |columns: usize, rows: usize| [columns, rows].map(|count| DRIFT_SIDE * count as f32);
    let spheres = (0..copies).flat_map(|copy| {
        let [right, ahead] = corner(copy / rows, copy % rows);
        drift.iter().map(move |&[x, y, z, radius]| [x + right, y, z + ahead, radius])
    });
    sphere_csv::write(&folder.join("spheres.csv"), &Vec::from_iter(spheres))?;
    let (low, [x, z]) = (-DRIFT_SIDE / 2.0, corner(copies / rows, rows));
    let bounds = [[low, -4.0, low], [low + x, 4.0, low + z]];
    Ok(format!(
        "[bake]\nvoxel = 0.03125\ntolerance = 0.005\nlods = 4\ntile = 8\nbounds = {bounds:?}\n\
         [[shape]]\ntype = 'metaballs'\nblend = 0.25\nfile = 'spheres.csv'\n"
    ))
}

/// One spiral on rolling ground, through more or fewer points.
fn trail(points: usize) -> String {
    let point = |at: usize| {
        let share = (at as f32 / points as f32).sqrt();
        let (sine, cosine) = (100.0 * share).sin_cos();
        [120.0 * share * cosine, 120.0 * share * sine]
    };
    settings(0.25, 0.04, 32.0, 128.0, [-8.0, 8.0])
        + "[[shape]]\ntype = 'terrain'\nnoise = [{ wavelength = 40, amplitude = 2, octaves = 2 }]\n"
        + &format!("[[shape]]\ntype = 'trail'\nradius = 1.5\npath = {:?}\n", Vec::from_iter((1..=points).map(point)))
}
