//! Questions about a field, on every backend.

use dunebake::{Field, Ray, Scene, Shape};
use glam::Vec3;

use crate::support::{assert_mentions, bakers, cpu};

/// A ball of radius 1 that floats 1 m above the ground.
fn scene() -> Scene {
    let scene = Scene::new().voxel(0.125).bounds([-4.0, -1.0, -4.0], [4.0, 7.5, 4.0]);
    scene.shape(Shape::plane()).shape(Shape::sphere(1.0).position([0.0, 2.0, 0.0]))
}

fn fields() -> impl Iterator<Item = Field> {
    bakers().map(|baker| baker.field(&scene()).unwrap())
}

#[track_caller]
fn assert_near(found: impl Into<Vec3>, expected: [f32; 3]) {
    let found = found.into();
    assert!(found.abs_diff_eq(expected.into(), 0.005), "{found} is not {expected:?}");
}

#[test]
fn distances_and_normals() {
    let points = [[3.0, -0.5, 0.0], [0.0, 2.0, 0.25], [-1.5, 2.0, 0.0]];
    for field in fields() {
        assert_near(Vec3::from_slice(&field.distances(&points).unwrap()), [-0.5, -0.75, 0.5]);
        let normals = field.normals(&points).unwrap();
        [Vec3::Y, Vec3::Z, Vec3::NEG_X].iter().zip(normals).for_each(|(&axis, found)| assert_near(found, axis.into()));
        assert!(field.distances(&[]).unwrap().is_empty());
    }
}

#[test]
fn rays_stop_where_they_enter_the_solid() {
    let at_ball = Ray::new([-100.0, 2.0, 0.0], [5.0, 0.0, 0.0]);
    let from_within = Ray::new([0.0, 2.0, 0.0], [0.0, -1.0, 0.0]);
    let rays = [at_ball, from_within, at_ball.reach(98.0), Ray::new([2.0, 1.0, 0.0], [0.0, 1.0, 0.0])];
    for field in fields() {
        let hits = field.cast_rays(&rays).unwrap();
        let [Some(ball), Some(ground), None, None] = hits[..] else { panic!("{hits:?}") };
        assert_near(ball.position, [-1.0, 2.0, 0.0]);
        assert_near(ball.normal, [-1.0, 0.0, 0.0]);
        assert_near([ball.distance, ground.distance, ground.position[1]], [99.0, 2.0, 0.0]);
    }
}

#[test]
fn ground_heights_are_the_highest_within_the_bounds() {
    for field in fields() {
        let heights = field.ground_heights(&[[0.0, 0.0], [0.6, 0.0], [3.0, 3.0], [9.0, 0.0]]).unwrap();
        let [Some(top), Some(flank), Some(ground), None] = heights[..] else { panic!("{heights:?}") };
        assert_near([top, flank, ground], [3.0, 2.8, 0.0]);
    }
}

#[test]
fn chunks_hold_the_fields_samples() {
    for field in fields() {
        let chunks: Vec<_> = field.chunks().map(Result::unwrap).collect();
        assert_eq!(
            chunks.iter().map(|chunk| chunk.size.map(|n| n - 1).iter().product::<usize>()).sum::<usize>(),
            64 * 68 * 64
        );
        for chunk in &chunks {
            let [width, height, _] = chunk.size;
            for (index, value) in chunk.values.iter().enumerate().step_by(101) {
                let offset =
                    Vec3::from([index % width, index / width % height, index / width / height].map(|n| n as f32));
                let p = (glam::IVec3::from(chunk.first).as_vec3() + offset) * 0.125;
                assert!((value - p.y.min(p.distance(2.0 * Vec3::Y) - 1.0)).abs() < 1e-5, "{value} at {p}");
            }
        }
        let is_crossed = |values: &[f32]| values.iter().any(|&v| v < 0.0) && values.iter().any(|&v| v >= 0.0);
        let crossed: Vec<_> = chunks.into_iter().filter(|chunk| is_crossed(&chunk.values)).collect();
        let found: Vec<_> = field.surface_chunks().map(Result::unwrap).collect();
        assert!(found.len() == crossed.len() && crossed.iter().all(|chunk| found.contains(chunk)));
    }
}

#[test]
fn a_senseless_question_is_refused() {
    let field = cpu().field(&scene()).unwrap();
    assert_mentions(field.distances(&[[0.0; 3], [f32::NAN; 3]]).unwrap_err(), &["point 1"]);
    assert_mentions(field.cast_rays(&[Ray::new([0.0; 3], [0.0; 3])]).unwrap_err(), &["ray 0", "no direction"]);
}
