//! What a scatter of dense meshes costs beside one of displaced boxes.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Args;
use fastrand::Rng;
use glam::Vec3;

use crate::tables;
use crate::timing::{self, Run};

const RUNS: usize = 5;
/// Along each side of the cube that a prop is blown up from, for 101,568 triangles.
const QUADS: usize = 92;
const WAVES_PER_OCTAVE: usize = 6;
const SCENE: &str = "[bake]\nvoxel = 0.25\ntile = 16\nbounds = [[-32, -3, -32], [32, 4, 32]]\n\
                     [[shape]]\ntype = 'plane'\n\
                     [[shape]]\nblend = 0.2\nscatter = { count = 100, spacing = 4 }\n";

#[derive(Args)]
pub struct Props {
    /// The dunebake command to time
    #[arg(long, value_name = "PATH")]
    dunebake: PathBuf,
    /// dunebake's backends to time
    #[arg(long, value_delimiter = ',', default_value = "gpu,cpu")]
    backends: Vec<String>,
}

impl Props {
    pub fn run(&self) -> Result<()> {
        println!("{}", tables::machine(RUNS)?);
        let (folder, mut rows) = (tempfile::tempdir()?, Vec::new());
        let scene = folder.path().join("scene.toml");
        for octaves in [2, 5] {
            fs::write(folder.path().join("prop.obj"), prop(octaves)?)?;
            let bumps = format!("displace = [{{ wavelength = 1.5, amplitude = 0.12, octaves = {octaves} }}]");
            for backend in &self.backends {
                let boxes = self.time(&scene, &format!("type = 'box'\nsize = 1.8\nround = 0.4\n{bumps}"), backend)?;
                let props = self.time(&scene, "type = 'mesh'\nfile = 'prop.obj'", backend)?;
                let figures = |of: fn(Run) -> f64| [of(boxes), of(props), of(props) / of(boxes)];
                let figures = [figures(|run| run.wall_seconds), figures(|run| run.processor_seconds)].concat();
                let cells = figures.into_iter().map(|figure| format!("{figure:.2}"));
                rows.push([format!("{backend}, {octaves} octaves")].into_iter().chain(cells).collect());
            }
        }
        let headings =
            ["100 copies", "boxes, s", "props, s", "times as long", "boxes, processor s", "props", "times as much"];
        println!("{}", tables::table(headings.map(String::from).into(), rows.into_iter()));
        Ok(())
    }

    /// The median of bakes that scatter this shape.
    fn time(&self, scene: &Path, shape: &str, backend: &str) -> Result<Run> {
        fs::write(scene, [SCENE, shape].concat())?;
        let run = |_| {
            let mut bake = Command::new(&self.dunebake);
            bake.arg("bake").arg(scene).arg("-o").arg(scene.with_extension("glb")).args(["--backend", backend]);
            timing::time(&mut bake)
        };
        let mut runs = (0..RUNS).map(run).collect::<Result<Vec<_>>>()?;
        runs.sort_by(|a, b| a.wall_seconds.total_cmp(&b.wall_seconds));
        Ok(runs[RUNS / 2])
    }
}

/// As OBJ, a ball of about the boxes' area, roughened by plane waves of their wavelengths.
fn prop(octaves: usize) -> Result<String> {
    let mut rng = Rng::with_seed(1);
    let waves = Vec::from_iter((0..octaves * WAVES_PER_OCTAVE).map(|at| {
        let (size, way) = (0.5_f32.powi((at / WAVES_PER_OCTAVE) as i32), Vec3::from([(); 3].map(|()| rng.f32() - 0.5)));
        (way.normalize() * std::f32::consts::TAU / (1.5 * size), 7.0 * rng.f32(), 0.02 * size)
    }));
    let mut text = String::new();
    for face in 0..6 {
        let side = if face < 3 { 1.0 } else { -1.0 };
        let [out, u, v] = [Vec3::AXES[face % 3] * side, Vec3::AXES[(face + 1) % 3] * side, Vec3::AXES[(face + 2) % 3]];
        let along = |step: usize| (2.0 * step as f32 - QUADS as f32) / QUADS as f32;
        for (row, column) in (0..=QUADS).flat_map(|row| (0..=QUADS).map(move |column| (row, column))) {
            let way = (out + u * along(column) + v * along(row)).normalize();
            let bumps = waves.iter().map(|(wave, phase, height)| height * (wave.dot(1.1 * way) + phase).sin());
            let Vec3 { x, y, z } = way * (1.1 + bumps.sum::<f32>());
            writeln!(text, "v {x:.6} {y:.6} {z:.6}")?;
            if row > 0 && column > 0 {
                let [below, below_left] = [QUADS + 2, QUADS + 3];
                writeln!(text, "f -{below_left} -{below} -1\nf -{below_left} -1 -2")?;
            }
        }
    }
    Ok(text)
}
