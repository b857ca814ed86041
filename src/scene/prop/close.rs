//! Closes a mesh's holes, so that its winding number is whole everywhere.
//!
//! Across a flat hole, the generalised winding number of Jacobson, Kavan and Sorkine-Hornung, "Robust Inside-Outside
//! Segmentation using Generalized Winding Numbers" (2013), is a half just where the lid goes.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::Triangle;

/// Vertices are one if they are in the same place.
type Key = [u32; 3];

/// The faces so far, each by its corners in any order. A face's back, as two-sided exports have it, would cancel its front.
/// Where a second face did belong, a lid takes its place.
#[derive(Default)]
pub(super) struct Faces(FxHashSet<u64>);

impl Faces {
    pub(super) fn is_new(&mut self, corners: &[Vec3]) -> bool {
        let hash = |&corner: &Vec3| xxh3_64(bytemuck::bytes_of(&key(corner)));
        self.0.insert(corners.iter().map(hash).fold(0, u64::wrapping_add))
    }
}

fn key(corner: Vec3) -> Key {
    (corner + 0.0).to_array().map(f32::to_bits)
}

/// Along every edge, as many of its triangles run one way as the other.
pub(super) fn closed(mut triangles: Vec<Triangle>) -> Vec<Triangle> {
    let mut faces = Faces::default();
    triangles.retain(|corners @ &[a, b, c]| a != b && b != c && c != a && faces.is_new(corners));
    rims(&triangles).iter().for_each(|rim| fill(rim, &mut triangles));
    triangles
}

/// Appends triangles whose border is exactly this polygon.
pub(super) fn fill(polygon: &[Vec3], triangles: &mut Vec<Triangle>) {
    if let &[a, b, c] = polygon {
        return triangles.push([a, b, c]);
    }
    let sides = || polygon.iter().zip(polygon.iter().cycle().skip(1));
    let area: DVec3 = sides().map(|(a, b)| (a - polygon[0]).as_dvec3().cross((b - polygon[0]).as_dvec3())).sum();
    let (across, along) = area.normalize_or(DVec3::Y).any_orthonormal_pair();
    let flat = Vec::from_iter(polygon.iter().map(|it| [across, along].map(|axis| axis.dot(it.as_dvec3()))));
    let mut indices = Vec::<usize>::new();
    earcut::Earcut::new().earcut(flat, &[], &mut indices);
    let facing =
        |[a, b, c]: Triangle| if (b - a).cross(c - a).as_dvec3().dot(area) < 0.0 { [a, c, b] } else { [a, b, c] };
    let ears = Vec::from_iter(indices.as_chunks().0.iter().map(|ear: &[usize; 3]| facing(ear.map(|at| polygon[at]))));

    // Ear clipping skips vertices on a line, and parts of a polygon that crosses itself. A fan takes what it has left.
    let inward = sides().map(|(&a, &b)| [b, a]);
    for rest in loops(ears.iter().flat_map(|&ear| edges(ear)).chain(inward)) {
        triangles.extend(rest.windows(2).skip(1).map(|side| [rest[0], side[0], side[1]]));
    }
    triangles.extend(ears);
}

fn rims(triangles: &[Triangle]) -> Vec<Vec<Vec3>> {
    loops(triangles.iter().flat_map(|&corners| edges(corners)))
}

fn edges([a, b, c]: Triangle) -> [[Vec3; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// Simple loops that run against each edge which no other runs against.
fn loops(edges: impl Iterator<Item = [Vec3; 2]>) -> Vec<Vec<Vec3>> {
    let mut balance = FxHashMap::<[Key; 2], i32>::default();
    for [a, b] in edges.map(|edge| edge.map(key)).filter(|[a, b]| a != b) {
        let edge = [a.min(b), a.max(b)];
        let count = balance.remove(&edge).unwrap_or(0) + if a < b { 1 } else { -1 };
        balance.extend((count != 0).then_some((edge, count)));
    }
    let mut onward = BTreeMap::<Key, Vec<Key>>::new();
    for ([a, b], count) in balance {
        let (from, to) = if count > 0 { (b, a) } else { (a, b) };
        onward.entry(from).or_default().extend(std::iter::repeat_n(to, count.unsigned_abs() as usize));
    }
    onward.values_mut().for_each(|ends| ends.sort_unstable());

    let mut found = Vec::new();
    for start in Vec::from_iter(onward.keys().copied()) {
        let (mut walk, mut places, mut here) = (vec![start], FxHashMap::from_iter([(start, 0)]), start);
        while let Some(next) = onward.get_mut(&here).and_then(Vec::pop) {
            if let Some(&first) = places.get(&next) {
                found.push(Vec::from_iter(walk[first..].iter().map(|key| Vec3::from(key.map(f32::from_bits)))));
                walk.drain(first..).for_each(|left| _ = places.remove(&left));
            }
            places.insert(next, walk.len());
            walk.push(next);
            here = next;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_soup_of_triangles_comes_out_closed() {
        let mut rng = fastrand::Rng::with_seed(16);
        for _ in 0..300 {
            let mut corner = || Vec3::from([(); 3].map(|()| rng.i8(-1..2).into()));
            let soup = Vec::from_iter((0..20).map(|_| [(); 3].map(|()| corner())));
            assert!(!rims(&soup).is_empty() && rims(&closed(soup)).is_empty());
        }
    }

    #[test]
    fn the_lid_of_a_hollow_outline_stays_within_it() {
        let outline = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3], [0, 2]];
        let mut lid = Vec::new();
        fill(&outline.map(|[x, z]: [i8; 2]| Vec3::new(x.into(), 1.0, z.into())), &mut lid);
        let areas = lid.iter().map(|&[a, b, c]| (b - a).cross(c - a).y / 2.0);
        assert_eq!((areas.clone().sum::<f32>(), areas.map(f32::abs).sum::<f32>()), (-7.0, 7.0));
    }
}
