//! Which of a scene's shapes make the surface at a point.

use glam::{Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::sampler;
use crate::backend::Ball;
use crate::error::Result;
use crate::field::{Lattice, Program};
use crate::scene::{Kind, Op, Scene, Shape};

/// A shape whose own surface is near a point.
pub(crate) struct Near {
    /// Its place among [`Scene::all_shapes`].
    pub ordinal: usize,
    pub distance: f32,
    #[cfg_attr(not(feature = "preview"), expect(dead_code))]
    pub is_inside: bool,
    /// Which, of a list.
    #[cfg_attr(not(feature = "preview"), expect(dead_code))]
    pub sphere: Option<usize>,
}

/// Of the shapes that can matter there and are `wanted`, the nearest first. The program must be the scene's.
pub(crate) fn nearest_shapes(
    scene: &Scene,
    program: &Program,
    point: Vec3,
    is_wanted: impl Fn(usize, &Shape) -> bool + Sync,
) -> Result<Vec<Near>> {
    let shapes = scene.all_shapes();
    let copies = program.copies_at(point).into_par_iter().filter_map(|(ordinal, local, unit)| {
        // These cannot be sampled without the shapes before them, but for a drift that has been settled.
        let is_alone =
            |shape: &Shape| !shape.kind.presses() && (!shape.kind.follows_ground() || shape.kind.image().is_some());
        let shape = shapes.get(ordinal).filter(|shape| is_alone(shape) && is_wanted(ordinal, shape))?;
        let found = match &shape.kind {
            Kind::Metaballs { spheres, .. } => Ok(nearest_sphere(spheres, local)),
            _ => own_distance(shape, local, scene, &program.lattice).map(|distance| (distance, None)),
        };
        Some(found.map(|(distance, sphere)| Near {
            ordinal,
            distance: distance.abs() * unit,
            is_inside: distance < 0.0,
            sphere,
        }))
    });
    let mut found = copies.collect::<Result<Vec<_>>>()?;
    found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    Ok(found)
}

fn nearest_sphere(spheres: &[[f32; 4]], point: Vec3) -> (f32, Option<usize>) {
    let distances = spheres.iter().map(|&sphere| Vec4::from(sphere)).map(|it| point.distance(it.xyz()) - it.w);
    distances.zip((0..).map(Some)).min_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).unwrap_or((f32::INFINITY, None))
}

/// Runs the shape's own WGSL, at a point of its own space.
fn own_distance(shape: &Shape, point: Vec3, whole: &Scene, lattice: &Lattice) -> Result<f32> {
    let unplaced = Shape { copies: Default::default(), op: Op::Add, ..shape.clone() }
        .position([0.0; 3])
        .rotation([0.0; 3])
        .scale([1.0; 3]);
    let [min, max] = lattice.walls;
    let scene = whole.materials_alone().time(whole.settings.time);
    let scene = scene.voxel(lattice.voxel).tolerance(lattice.voxel).bounds(min.into(), max.into());
    let ranges = sampler(&scene.shape(unplaced))?.ask(&[Ball { centre: point, radius: 0.0 }])?;
    Ok(ranges.first().map_or(f32::INFINITY, |range| range.least))
}
