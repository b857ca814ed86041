//! The sweeps keep the topology and stay near the surface, however it is cut.

use fastrand::Rng;
use glam::Vec3;

use super::{census, chunk, sag};
use crate::mesh::geometry::{agreement, triangle_distance_squared};
use crate::mesh::surface::{Hold, Surface, Triangle, Vertex, edges};
use crate::mesh::tile::Sides;

const SIDE: u32 = 24;

/// Cells with random diagonals. `name` gives the vertex at a corner.
fn grid(rng: &mut Rng, vertices: Vec<Vertex>, name: impl Fn(u32, u32) -> u32) -> Surface {
    let cells = (0..SIDE).flat_map(|u| (0..SIDE).map(move |v| (u, v)));
    let halves = cells.flat_map(|(u, v)| {
        let [a, b, c, d] = [name(u, v), name(u, v + 1), name(u + 1, v + 1), name(u + 1, v)];
        if rng.bool() { [[a, b, c], [a, c, d]] } else { [[b, c, d], [b, d, a]] }
    });
    Surface { vertices, triangles: halves.collect() }
}

/// Waves across a tile, whose corners are held.
fn waves(rng: &mut Rng) -> Surface {
    let (height, wave) = (rng.f32(), Vec3::new(rng.f32(), 0.0, rng.f32()) * 0.3);
    let vertex = |index: u32| {
        let (u, v) = (index / (SIDE + 1), index % (SIDE + 1));
        let side = |axis, at| if at % SIDE == 0 { Sides::one(axis, at == SIDE) } else { Sides::NONE };
        let (sides, foot) = (side(0, u).with(side(2, v)), Vec3::new(u as f32, 0.0, v as f32));
        let (sine, cosine) = libm::sincosf(wave.dot(foot));
        Vertex {
            normal: (Vec3::Y - wave * height * cosine).normalize(),
            hold: if sides.count() > 1 { Hold::Always } else { Hold::Free },
            ..Vertex::at(foot + Vec3::Y * height * sine, sides)
        }
    };
    grid(rng, (0..(SIDE + 1).pow(2)).map(vertex).collect(), |u, v| u * (SIDE + 1) + v)
}

fn ring(rng: &mut Rng) -> Surface {
    let thickness = 0.05 + rng.f32();
    let vertex = |index: u32| {
        let turn = |step: u32| libm::sincosf(step as f32 * std::f32::consts::TAU / SIDE as f32);
        let [(z, x), (up, out)] = [index / SIDE, index % SIDE].map(turn);
        let normal = Vec3::new(x * out, up, z * out);
        Vertex { normal, ..Vertex::at(Vec3::new(x, 0.0, z) * 3.0 + normal * thickness, Sides::NONE) }
    };
    grid(rng, (0..SIDE * SIDE).map(vertex).collect(), |u, v| u % SIDE * SIDE + v % SIDE)
}

fn swept(surface: &Surface, chunk_size: usize, limit: f32) -> Vec<Triangle> {
    sag::thin(&chunk::cut(surface, chunk_size), limit)
}

#[test]
fn sweeps_keep_the_topology_and_the_held_vertices_at_any_limit() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let mut surface = if seed % 2 == 0 { waves(rng) } else { ring(rng) };
        for _ in 0..rng.u32(..8) {
            surface.vertices[rng.usize(..(SIDE * SIDE) as usize)].hold = Hold::ThisLevel;
        }
        let thinned = swept(&surface, rng.usize(300..2000), [0.01, 0.1, 1.0, 1e30][rng.usize(..4)]);
        assert!(census::is_same_topology(&surface, &thinned), "seed {seed}");
        let mut held = (0..).zip(&surface.vertices).filter(|(_, vertex)| vertex.hold != Hold::Free);
        assert!(held.all(|(index, _)| thinned.as_flattened().contains(&index)), "seed {seed}");
        let faces_out = |triangle: &Triangle| agreement(triangle.map(|end| surface.vertex(end))) > 0.0;
        assert!(thinned.iter().all(faces_out), "seed {seed}");

        let all: Vec<[u32; 2]> = thinned.iter().copied().flat_map(edges).collect();
        let is_in_a_side = |&[a, b]: &[u32; 2]| surface.vertex(a).sides.meets(surface.vertex(b).sides);
        assert!(all.iter().all(|&[a, b]| !is_in_a_side(&[a, b]) || !all.contains(&[b, a])), "seed {seed} has a chord");
    }
}

#[test]
fn sweeps_remove_most_vertices_and_stay_near_them() {
    for seed in 0..20 {
        let (surface, limit) = (waves(&mut Rng::with_seed(seed)), 0.1);
        let thinned = swept(&surface, usize::MAX, limit);
        assert!(thinned.len() * 3 < surface.triangles.len(), "seed {seed} has {} left", thinned.len());
        for vertex in &surface.vertices {
            let squares = thinned.iter().map(|&it| triangle_distance_squared(vertex.position, surface.corners(it)));
            let distance = squares.fold(f32::MAX, f32::min).sqrt();
            assert!(distance < 2.0 * limit, "seed {seed} strays by {distance}");
        }
    }
}
