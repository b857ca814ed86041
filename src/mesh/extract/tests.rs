//! The net is a manifold whatever the samples.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::IVec3;

use super::{net, turns};
use crate::backend::{BRICK, Brick, Sample, outline};
use crate::field::{Lattice, Region};
use crate::mesh::surface::Surface;
use crate::mesh::tile::Tile;
use crate::scene::Scene;

/// Of a tile with this many cells.
fn surface(size: IVec3, value: impl Fn(IVec3) -> f32) -> Surface {
    let lattice =
        Lattice::new(&Scene::new().voxel(1.0).tolerance(9.0).bounds([0.0; 3], size.as_vec3().into())).unwrap();
    let brick = |block: Region| {
        let sample = |x, y, z| value((block.first + IVec3::new(x as i32, y as i32, z as i32)).min(size));
        let column = |x, z| std::array::from_fn(|y| Sample((sample(x, y.min(8), z).to_bits() >> 16) as u16));
        let samples = std::array::from_fn(|z| std::array::from_fn(|x| column(x, z)));
        Brick { origin: block.first, outline: outline(&samples, block.size().as_uvec3(), turns(&lattice)), samples }
    };
    let bricks: Vec<Brick> = lattice.region.blocks(BRICK).map(brick).collect();
    net(&Tile::new(&lattice, lattice.region), &bricks).surface
}

/// Each vertex has one fan of triangles, which is closed unless it lies on a side of the tile.
fn is_manifold(surface: &Surface) -> bool {
    let mut fans = vec![BTreeMap::new(); surface.vertices.len()];
    let mut wedges = surface.triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
    let has_single_edges = wedges.all(|[hub, from, to]| from != to && fans[hub as usize].insert(from, to).is_none());
    let is_one_fan = |(fan, vertex): (&BTreeMap<u32, u32>, &crate::mesh::surface::Vertex)| {
        let open = fan.keys().copied().find(|start| !fan.values().any(|end| end == start));
        let first = open.or(fan.keys().next().copied());
        let turns = std::iter::successors(first, |end| fan.get(end).copied().filter(|&next| Some(next) != first));
        let reached = turns.take(fan.len() + 2).count();
        reached >= 3 && reached == fan.len() + usize::from(open.is_some()) && open.is_some() == vertex.sides.any()
    };
    has_single_edges && fans.iter().zip(&surface.vertices).all(is_one_fan)
}

#[test]
fn all_4096_patterns_of_two_cells() {
    let rng = &mut Rng::with_seed(1);
    for pattern in 1..4096 {
        let axis = pattern % 3;
        let cells = IVec3::ONE + IVec3::AXES[axis];
        // Equal sizes tie every ambiguous face, and random ones decide it either way.
        for spread in [0.0, 1.0, 1.0] {
            let sizes: [f32; 12] = std::array::from_fn(|_| 0.1 + spread * rng.f32());
            let value = |place: IVec3| {
                let bit = (place[axis] * 4 + place[(axis + 1) % 3] * 2 + place[(axis + 2) % 3]) as usize;
                if pattern >> bit & 1 == 1 { -sizes[bit] } else { sizes[bit] }
            };
            let is_within = |place: IVec3| place.cmpge(IVec3::ZERO).all() && place.cmple(cells).all();
            let in_air = surface(cells + 2, |place| if is_within(place - 1) { value(place - 1) } else { 1.0 });
            assert!(!in_air.triangles.is_empty() && is_manifold(&in_air), "{pattern:012b} in the air");
            assert!(is_manifold(&surface(cells, value)), "{pattern:012b} as a tile of its own");
        }
    }
}

#[test]
fn merged_blocks_beside_noise() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let slope = glam::Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5;
        let noise: Vec<f32> = (0..4096).map(|_| if rng.u32(..60) == 0 { 4.0 * rng.f32() - 2.0 } else { 0.0 }).collect();
        let value = |p: IVec3| slope.dot(p.as_vec3() - 9.3) + noise[p.dot(IVec3::new(1, 23, 541)) as usize % 4096];
        assert!(is_manifold(&surface(IVec3::new(19, 20, 17), value)), "seed {seed}");
    }
}
