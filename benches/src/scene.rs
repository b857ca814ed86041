//! The part of dunebake's scene format that the peers implement. They refuse the rest.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;
use serde::Deserialize;

use crate::field::{Boulders, Field, Ground, RoughBox, Spheres, Terrain};
use crate::sphere_csv;

pub struct Scene {
    pub bake: Bake,
    pub field: Field,
    /// The CSV that holds the spheres, as the scene names it.
    pub sphere_file: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bake {
    pub voxel: f32,
    pub tolerance: f32,
    pub lods: usize,
    pub bounds: [Vec3; 2],
    /// The peers' tiles are their chunks.
    #[serde(default, rename = "tile")]
    _tile: serde::de::IgnoredAny,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SceneFile {
    bake: Bake,
    shape: Vec<Shape>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", deny_unknown_fields)]
enum Shape {
    Metaballs {
        blend: f32,
        #[serde(default)]
        spheres: Vec<[f32; 4]>,
        file: Option<PathBuf>,
    },
    Terrain(Terrain),
    Box(RoughBox),
}

impl Scene {
    pub fn load(path: &Path) -> Result<Self> {
        Self::read(path).with_context(|| format!("cannot load {}", path.display()))
    }

    /// `None`, with the reason on standard error, for a scene that only dunebake can bake.
    pub fn for_peers(path: &Path) -> Option<Self> {
        Self::load(path).inspect_err(|error| eprintln!("no peer: {}", error.root_cause().to_string().trim())).ok()
    }

    fn read(path: &Path) -> Result<Self> {
        let SceneFile { bake, shape } = toml::from_str(&fs::read_to_string(path)?)?;
        ensure!(
            bake.voxel > 0.0 && bake.tolerance > 0.0 && bake.lods > 0,
            "voxel, tolerance and lods must be positive"
        );
        ensure!(bake.size().min_element() > 0.0, "the bounds are empty");

        if let [Shape::Metaballs { blend, spheres, file }] = shape.as_slice() {
            let spheres = match file {
                Some(file) => sphere_csv::read(&path.with_file_name(file))?,
                None => spheres.clone(),
            };
            return Ok(Self { bake, field: Field::Spheres(Spheres::new(&spheres, *blend)), sphere_file: file.clone() });
        }
        let (mut terrains, mut boxes) = (Vec::new(), Vec::new());
        for shape in shape {
            match shape {
                Shape::Terrain(terrain) if boxes.is_empty() => terrains.push(terrain),
                Shape::Box(rough) if !terrains.is_empty() => boxes.push(rough),
                _ => bail!("the peers mesh either one list of metaballs, or terrains and then rough boxes"),
            }
        }
        let ground = Ground::new(&terrains);
        let field =
            if boxes.is_empty() { Field::Ground(ground) } else { Field::Boulders(Boulders::new(ground, &boxes)) };
        Ok(Self { bake, field, sphere_file: None })
    }

    #[cfg(test)]
    pub fn shipped(name: &str) -> Self {
        Self::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("scenes/{name}.toml"))).unwrap()
    }
}

impl Bake {
    pub fn size(&self) -> Vec3 {
        self.bounds[1] - self.bounds[0]
    }

    pub fn tolerance_of(&self, level: usize) -> f32 {
        self.tolerance * 4f32.powi(level as i32)
    }
}
