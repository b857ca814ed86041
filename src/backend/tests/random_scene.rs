//! Scenes of every shape and operator, from a seed.

use fastrand::Rng;
use glam::Vec3;

use super::{random_point, scene};
use crate::scene::{Dunes, Edges, Mandelbulb, Noise, Op, Placement, Road, Scene, Shape, Swing, Trail};

const RIPPLES: &str = "float sdf(vec3 p) { return length(p) - 1.5 + 0.2 * sin(2.0 * p.x) * cos(2.0 * p.z); }";

pub(super) fn random_scene(seed: u64) -> Scene {
    let rng = &mut Rng::with_seed(seed);
    let edges = if rng.bool() { Edges::Open } else { Edges::Capped };
    let solids: Vec<Shape> = (0..4).map(|_| placed(rng, 2)).collect();
    scene(solids.into_iter().chain(pressing(rng))).edges(edges).time(9.0 * rng.f32())
}

/// Many small shapes and copies, on a lattice that is fine enough for them to be pruned.
pub(super) fn crowd(seed: u64) -> Scene {
    let rng = &mut Rng::with_seed(seed);
    let ground = rng.bool().then(|| Shape::terrain(0.0, [Noise::new(3.0, 0.5)]));
    let shapes = Vec::from_iter((0..rng.u32(10..90)).flat_map(|index| small(rng, 2, index == 0)));
    let path = [-1.0, 0.0, 1.0].map(|x| (Vec3::X * x + random_point(rng, 0.2)).into());
    let road =
        Road::new(0.1 + 0.2 * rng.f32(), path).shoulder(0.03).grade(0.3 * rng.f32()).depth(0.1 + 0.2 * rng.f32());
    let road = rng.bool().then(|| Shape::road(road).material("rock").blend(0.2 * rng.f32()));
    let scene = scene(ground.into_iter().chain(shapes).chain(road)).voxel([0.01, 0.03][rng.usize(..2)]);
    scene.occlusion(if rng.bool() { 0.0 } else { 0.3 }).edges(if rng.u32(..4) == 0 {
        Edges::Capped
    } else {
        Edges::Open
    })
}

fn small(rng: &mut Rng, depth: u32, is_first: bool) -> Vec<Shape> {
    let mut shape = match rng.u32(..if depth > 0 { 16 } else { 10 }) {
        10..=12 => Shape::group((0..rng.u32(1..5)).flat_map(|index| small(rng, depth - 1, index == 0))),
        13 => Shape::variants((0..2).map(|_| small(rng, depth - 1, true).remove(0))),
        14 => {
            let [from, to] = [0, 1].map(|_| small(rng, depth - 1, true).remove(0));
            Shape::morph(from, to, 1.4 * rng.f32() - 0.2)
        }
        0 if rng.bool() => Shape::tube(
            (0..rng.u8(1..4))
                .map(|x| (Vec3::X * f32::from(x) + random_point(rng, 0.15)).extend(0.3 + 0.3 * rng.f32()).into()),
        ),
        1 if rng.u32(..3) == 0 => {
            let (offset, count) = (random_point(rng, 1.0), rng.u32(1..4));
            Shape::mesh((0..count).map(|_| [(); 3].map(|()| (offset + random_point(rng, 1.0)).into()))).unwrap()
        }
        _ => self::shape(rng, 0),
    };
    if matches!(shape.kind.name(), "plane" | "terrain" | "dunes" | "heightmap" | "code") {
        shape = Shape::group([shape, Shape::sphere(1.5).op(Op::Intersect).blend(0.3 * rng.f32())]);
    }
    let op = match rng.u32(..if depth == 2 { 7 } else { 8 }) {
        0 if !is_first => Op::Paint,
        0..5 => Op::Add,
        5 | 6 => Op::Subtract,
        _ => Op::Intersect,
    };
    let (scale, spread) = if depth == 2 { (0.1 + 0.2 * rng.f32(), 3.5) } else { (0.4 + rng.f32(), 1.0) };
    let is_rough = shape.kind.is_displaceable() && rng.u32(..4) == 0;
    let shape = moved(shape.displace(is_rough.then(|| Noise::new(0.8, 0.3 * rng.f32()))), rng);
    let (scale, place) = (shape.scale.map(|it| it * scale), |rng: &mut Rng| random_point(rng, spread).into());
    let shape = shape.scale(scale).position(place(rng)).op(op).blend([0.0, 0.05, 0.2, 0.8][rng.usize(..4)]);
    let shape =
        match rng.u32(..12) {
            0 => shape.repeat(rng.u32(2..9), random_point(rng, 0.3).into(), 50.0 * rng.f32()),
            1 => shape.mirror([rng.bool(), rng.bool(), true]),
            2 => shape.copies((0..3).map(|_| {
                Placement::at(place(rng)).rotation(random_point(rng, 90.0).into()).scale([size(rng), 1.0, -0.7])
            })),
            _ => shape,
        };
    let shape = if rng.u32(..3) == 0 { shape.material(["rock", "sand"][rng.usize(..2)]) } else { shape };
    let press = pressing(rng)
        .filter(|_| !is_first && rng.u32(..8) == 0)
        .map(|press| press.scale([0.2; 3]).position(place(rng)));
    press.into_iter().chain([shape]).collect()
}

fn placed(rng: &mut Rng, depth: u32) -> Shape {
    let op = [Op::Add, Op::Add, Op::Add, Op::Subtract, Op::Subtract, Op::Intersect][rng.usize(..6)];
    let shape = shape(rng, depth).op(op).blend(rng.f32() * f32::from(rng.bool()));
    let is_rough = shape.kind.is_displaceable() && rng.u32(..5) == 0;
    let bumps =
        Noise::stretched_3d([size(rng), 0.7, 2.0], 0.3 * rng.f32() - 0.1).octaves(2).warp(0.3 * f32::from(rng.bool()));
    moved(shape.displace(is_rough.then_some(bumps)), rng)
}

fn pressing(rng: &mut Rng) -> Option<Shape> {
    let path: Vec<_> = (0..rng.u32(1..6)).map(|_| random_point(rng, 3.0)).collect();
    let shape = match rng.u32(..4) {
        0 => Shape::trail(Trail::new(size(rng), path.into_iter().map(Into::into))),
        1 => Shape::trail(Trail::from_above(size(rng), path.into_iter().map(|point| [point.x, point.z]))),
        2 => Shape::imprint(5, pixels(rng), [4.0, 3.0], rng.f32() - 0.3),
        _ => return None,
    };
    Some(moved(shape, rng))
}

fn moved(shape: Shape, rng: &mut Rng) -> Shape {
    let shape = shape.position(random_point(rng, 1.0).into());
    match rng.u32(..4) {
        0 => shape.rotation(random_point(rng, 180.0).into()),
        1 => shape.rotation([0.0, 360.0 * rng.f32(), 0.0]),
        2 => shape.scale([size(rng), -size(rng), size(rng)]),
        _ => shape,
    }
}

fn shape(rng: &mut Rng, depth: u32) -> Shape {
    match rng.u32(..if depth > 0 { 19 } else { 15 }) {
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
        8 => Shape::capsule(0.3, size(rng)),
        9 => Shape::rounded_cylinder(size(rng), size(rng), 0.3 * rng.f32()),
        10 => Shape::truncated_cone(size(rng), size(rng), rng.f32()),
        11 => Shape::ellipsoid([size(rng), size(rng) / 2.0, size(rng)]),
        12 => {
            let dunes = Dunes::new(3.0, 0.3 * size(rng)).wind(360.0 * rng.f32()).sinuosity(rng.f32()).seed(rng.u32(..));
            Shape::dunes(dunes, [Noise::new(5.0, 0.5).warp(1.0)])
        }
        13 => Shape::heightmap(7, pixels(rng), [6.0, 5.0], size(rng)),
        14 => Shape::mandelbulb(Mandelbulb::default().power(Swing::new(3.0, 8.0, 4.0)).iterations(2)),
        15 | 16 => Shape::group([placed(rng, depth - 1), placed(rng, depth - 1)]),
        _ => Shape::morph(shape(rng, depth - 1), shape(rng, depth - 1), rng.f32()),
    }
}

fn pixels(rng: &mut Rng) -> [f32; 35] {
    std::array::from_fn(|_| rng.f32())
}

fn size(rng: &mut Rng) -> f32 {
    0.6 + 1.4 * rng.f32()
}
