//! Scenes that are made from one with a CSV of spheres.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glam::Vec3;

use crate::scene::Scene;
use crate::sphere_csv;

/// Copies along x and along z.
const TENFOLD: [u8; 2] = [5, 2];

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    SortedByX,
    /// Ten copies side by side, as one list in which they take turns.
    Tenfold,
}

impl Variant {
    pub fn name(self) -> &'static str {
        match self {
            Self::SortedByX => "sorted by x",
            Self::Tenfold => "ten times the spheres and the area",
        }
    }

    /// Writes the scene into `folder`, and returns its path.
    pub fn write(self, original: &Path, folder: &Path) -> Result<PathBuf> {
        let Scene { bake, sphere_file, .. } = Scene::load(original)?;
        let mut spheres = sphere_csv::read(&original.with_file_name(sphere_file.context("the scene has no CSV")?))?;
        let mut scene: toml::Value = toml::from_str(&fs::read_to_string(original)?)?;
        match self {
            Self::SortedByX => spheres.sort_by(|a, b| a[0].total_cmp(&b[0])),
            Self::Tenfold => {
                let shift = |x: u8, z: u8| bake.size() * Vec3::new(x.into(), 0.0, z.into());
                let shifts: Vec<Vec3> =
                    (0..TENFOLD[0]).flat_map(|x| (0..TENFOLD[1]).map(move |z| shift(x, z))).collect();
                let copies =
                    |&[x, y, z, radius]: &[f32; 4]| shifts.iter().map(move |by| [x + by.x, y, z + by.z, radius]);
                spheres = spheres.iter().flat_map(copies).collect();
                let bounds = [bake.bounds[0], bake.bounds[1] + shift(TENFOLD[0] - 1, TENFOLD[1] - 1)];
                scene["bake"]["bounds"] = toml::Value::try_from(bounds)?;
            }
        }
        scene["shape"][0]["file"] = "spheres.csv".into();
        sphere_csv::write(&folder.join("spheres.csv"), &spheres)?;
        let path = folder.join("variant.toml");
        fs::write(&path, toml::to_string(&scene)?)?;
        Ok(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_drift(variant: Variant) -> (Scene, Vec<[f32; 4]>) {
        let folder = tempfile::tempdir().unwrap();
        let path = variant.write(&Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes/drift.toml"), folder.path());
        (Scene::load(&path.unwrap()).unwrap(), sphere_csv::read(&folder.path().join("spheres.csv")).unwrap())
    }

    #[test]
    fn sorting_is_by_number_and_keeps_rows_whole() {
        let spheres = of_drift(Variant::SortedByX).1;
        assert!(spheres.len() == 10_000 && spheres.is_sorted_by_key(|sphere| sphere[0]));
        assert!(spheres.contains(&[-14.834, 0.099, -15.086, 0.789]));
    }

    #[test]
    fn the_last_of_ten_copies_is_like_the_original() {
        let ((tenfold, spheres), drift) = (of_drift(Variant::Tenfold), Scene::shipped("drift"));
        assert_eq!((spheres.len(), tenfold.bake.size()), (100_000, Vec3::new(320.0, 8.0, 128.0)));
        let point = Vec3::new(8.0, 0.5, 21.0);
        assert!(
            (tenfold.field.distance(point + Vec3::new(256.0, 0.0, 64.0)) - drift.field.distance(point)).abs() < 1e-4
        );
    }
}
