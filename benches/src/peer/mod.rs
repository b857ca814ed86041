//! Other ways to mesh a scene.

mod chunk;
mod columns;
mod fidget;
mod plain;

use anyhow::{Result, bail};
use clap::ValueEnum;

use crate::field::Field;
use crate::mesh::Mesh;
use crate::scene::Scene;

/// fidget compiles every sphere into one expression, which is not meant for long lists.
const MOST_SPHERES_FOR_FIDGET: usize = 256;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Peer {
    /// A scalar field, culled chunks, fast-surface-nets and meshopt
    Plain,
    /// The plain pipeline, with a terrain's heights computed once a column
    Columns,
    /// fidget's JIT mesher
    Fidget,
}

impl Peer {
    pub fn suited_to(scene: &Scene) -> &'static [Self] {
        match &scene.field {
            Field::Ground(_) | Field::Boulders(_) => &[Self::Plain, Self::Columns],
            Field::Spheres(spheres) if spheres.list.len() <= MOST_SPHERES_FOR_FIDGET => &[Self::Plain, Self::Fidget],
            Field::Spheres(_) => &[Self::Plain],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Columns => "columns",
            Self::Fidget => "fidget",
        }
    }

    pub fn mesh(self, scene: &Scene) -> Result<Vec<Mesh>> {
        match (self, &scene.field) {
            (Self::Plain, field) => Ok(plain::mesh(field, &scene.bake)),
            (Self::Columns, Field::Ground(ground)) => Ok(columns::mesh(ground, None, &scene.bake)),
            (Self::Columns, Field::Boulders(all)) => Ok(columns::mesh(&all.ground, Some(all), &scene.bake)),
            (Self::Fidget, Field::Spheres(spheres)) => Ok(vec![fidget::mesh(spheres, &scene.bake)?]),
            _ => bail!("{} cannot mesh this kind of scene", self.name()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use glam::Vec3;

    use super::*;
    use crate::field::Spheres;

    #[test]
    fn heights_once_a_column_change_no_triangle() {
        for name in ["desert", "rocks"] {
            let mut scene = Scene::shipped(name);
            scene.bake.bounds = [Vec3::new(-16.0, -32.0, 0.0), Vec3::new(16.0, 32.0, 16.0)];
            let plain = Peer::Plain.mesh(&scene).unwrap();
            assert!(!plain.is_empty() && plain == Peer::Columns.mesh(&scene).unwrap(), "{name}");
        }
    }

    #[test]
    fn a_ball_comes_out_whole() {
        let mut scene = Scene::shipped("piles");
        scene.field = Field::Spheres(Spheres::new(&[[1.1, 0.2, -0.1, 1.5]], 0.25));
        scene.bake.bounds = [Vec3::new(-1.0, -2.0, -2.0), Vec3::new(3.0, 2.0, 2.0)];
        scene.bake.voxel = 1.0 / 16.0;
        for peer in Peer::suited_to(&scene) {
            let meshes = peer.mesh(&scene).unwrap();
            let finest = meshes.iter().filter(|mesh| mesh.level == 0).flat_map(Mesh::triangles);
            let volume: f32 = finest.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            let expected = 4.0 / 3.0 * PI * 1.5f32.powi(3);
            assert!((volume / expected - 1.0).abs() < 0.02, "{} encloses {volume}, not {expected}", peer.name());
        }
    }

    #[test]
    fn fidget_meshes_the_same_blend() {
        let mut scene = Scene::shipped("piles");
        scene.bake.voxel = 1.0 / 4.0;
        let mesh = Peer::Fidget.mesh(&scene).unwrap().remove(0);
        let total: f32 = mesh.positions.iter().map(|&vertex| scene.field.distance(vertex).abs()).sum();
        let mean = total / mesh.positions.len() as f32;
        assert!(mean < 0.02, "vertices lie {mean} from the surface");
    }
}
