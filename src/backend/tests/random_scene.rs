//! Scenes of every shape and operator, from a seed.

use fastrand::Rng;

use super::{random_point, scene};
use crate::scene::{Edges, Noise, Op, Scene, Shape};

const RIPPLES: &str = "float sdf(vec3 p) { return length(p) - 1.5 + 0.2 * sin(2.0 * p.x) * cos(2.0 * p.z); }";

pub(super) fn random_scene(seed: u64) -> Scene {
    let rng = &mut Rng::with_seed(seed);
    let edges = if rng.bool() { Edges::Open } else { Edges::Capped };
    scene((0..4).map(|_| placed(rng, 2))).edges(edges)
}

fn placed(rng: &mut Rng, depth: u32) -> Shape {
    let op = [Op::Add, Op::Add, Op::Add, Op::Subtract, Op::Subtract, Op::Intersect][rng.usize(..6)];
    let shape =
        shape(rng, depth).op(op).blend(rng.f32() * f32::from(rng.bool())).position(random_point(rng, 1.0).into());
    match rng.u32(..4) {
        0 => shape.rotation(random_point(rng, 180.0).into()),
        1 => shape.rotation([0.0, 360.0 * rng.f32(), 0.0]),
        2 => shape.scale([size(rng), -size(rng), size(rng)]),
        _ => shape,
    }
}

fn shape(rng: &mut Rng, depth: u32) -> Shape {
    match rng.u32(..if depth > 0 { 10 } else { 8 }) {
        0 => Shape::sphere(size(rng)),
        1 => Shape::plane(),
        2 => Shape::rounded_cuboid([size(rng), size(rng), size(rng)], 0.25 * rng.f32()),
        3 => Shape::box_frame([2.0 * size(rng); 3], 0.4),
        4 => Shape::torus(size(rng), 0.4),
        5 => Shape::metaballs((0..rng.u32(1..60)).map(|_| random_point(rng, 2.0).extend(size(rng) / 2.0).into())),
        6 => {
            let hills = Noise::new(3.0 * size(rng), size(rng)).octaves(rng.u32(1..4)).seed(rng.u32(..1000));
            Shape::terrain(rng.f32(), [hills, Noise::stretched([size(rng), 4.0], 0.2).ridged()])
        }
        7 => Shape::glsl(RIPPLES, Some(1.6)),
        8 => Shape::group([placed(rng, depth - 1), placed(rng, depth - 1)]),
        _ => Shape::morph(shape(rng, depth - 1), shape(rng, depth - 1), rng.f32()),
    }
}

fn size(rng: &mut Rng) -> f32 {
    0.6 + 1.4 * rng.f32()
}
