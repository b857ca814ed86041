//! Checks on shapes whose field is the only reference.

use dunebake::{Baker, Scene, Shape};
use glam::Vec3;

use super::{Solid, assert_mentions, bakers};

pub fn distances(baker: &Baker, shapes: impl IntoIterator<Item = Shape>, points: &[[f32; 3]]) -> Vec<f32> {
    let scene = shapes.into_iter().fold(Scene::new().bounds([-64.0; 3], [64.0; 3]), Scene::shape);
    baker.field(&scene).unwrap().distances(points).unwrap()
}

/// Of ground whose field is the height above it.
pub fn heights(baker: &Baker, shapes: impl IntoIterator<Item = Shape>, places: &[[f32; 2]]) -> Vec<f32> {
    let points: Vec<_> = places.iter().map(|&[x, z]| [x, 0.0, z]).collect();
    distances(baker, shapes, &points).into_iter().map(|distance| -distance).collect()
}

/// On every backend: a manifold with this Euler characteristic, within its tolerance by the bake's word and the field's.
#[track_caller]
pub fn assert_bakes(scene: &Scene, euler: i64) {
    for baker in bakers() {
        let (baked, field) = (baker.bake(scene).unwrap(), baker.field(scene).unwrap());
        let (solid, report) = (Solid::level(&baked, 0), &baked.report().levels[0]);
        assert_eq!(solid.check(Some(field.bounds()).filter(|_| euler == 1)), euler);
        assert!(report.error <= report.tolerance, "{report:?}");

        // The surface is near a point where the field is small. A steep field need only take both signs near it.
        let points: Vec<[f32; 3]> = solid.samples().step_by(5).map(|point| point.as_vec3().into()).collect();
        let (normals, near) = (field.normals(&points).unwrap(), 1.1 * report.tolerance);
        let [inner, here, outer] = [-near, 0.0, near].map(|step| {
            let moved = |(&point, &normal)| (Vec3::from(point) + Vec3::from(normal) * step).into();
            field.distances(&points.iter().zip(&normals).map(moved).collect::<Vec<_>>()).unwrap()
        });
        for (at, point) in points.iter().enumerate() {
            assert!(here[at].abs() <= near || (inner[at] < 0.0 && outer[at] > 0.0), "{point:?} is off the surface");
        }
    }
}

#[track_caller]
pub fn assert_refused(scene: &str, parts: &[&str]) {
    assert_mentions(Scene::from_toml(scene).err().unwrap_or_else(|| panic!("this was read:\n{scene}")), parts);
}
