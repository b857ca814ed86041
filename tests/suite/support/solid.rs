//! Meshes welded by position, and checks on them that share no code with the baker.

use std::collections::{BTreeMap, HashMap};

use dunebake::{Baked, Mesh};
use glam::{DVec3, Vec3};

pub struct Solid {
    pub points: Vec<DVec3>,
    pub triangles: Vec<[usize; 3]>,
}

impl Solid {
    pub fn level(baked: &Baked, level: usize) -> Self {
        Self::weld(baked.tiles().iter().map(|tile| &tile.levels[level]))
    }

    pub fn weld<'a>(meshes: impl Iterator<Item = &'a Mesh>) -> Self {
        let (mut points, mut triangles, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        for mesh in meshes {
            let mut number = |index: u32| {
                let position = mesh.positions[index as usize];
                *numbers.entry(position.map(|x| (x + 0.0).to_bits())).or_insert_with(|| {
                    points.push(Vec3::from(position).as_dvec3());
                    points.len() - 1
                })
            };
            triangles.extend(mesh.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(&mut number)));
        }
        Self { points, triangles }
    }

    pub fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.points[index]))
    }

    /// Panics unless this is an oriented manifold with no flat triangle and no crossing, open only on the sides of
    /// the box. Returns its Euler characteristic.
    #[track_caller]
    pub fn check(&self, walls: Option<[[f32; 3]; 2]>) -> i64 {
        assert!(self.corners().all(|[a, b, c]| (b - a).cross(c - a) != DVec3::ZERO), "a triangle has no area");
        assert_eq!(self.crossing(), None, "two triangles cross");
        // For each vertex, which neighbour follows which.
        let mut fans = vec![BTreeMap::new(); self.points.len()];
        for &[a, b, c] in &self.triangles {
            for [hub, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
                assert!(fans[hub].insert(from, to).is_none(), "an edge is doubled at {}", self.points[hub]);
            }
        }
        let mut open_edges = 0;
        for (hub, fan) in fans.iter().enumerate() {
            let open = fan.keys().copied().find(|&end| !fans[end].contains_key(&hub));
            let first = open.or(fan.keys().next().copied());
            let turns = std::iter::successors(first, |end| fan.get(end).copied().filter(|&next| Some(next) != first));
            let reached = turns.take(fan.len() + 2).count();
            assert_eq!(reached, fan.len() + usize::from(open.is_some()), "two sheets touch at {}", self.points[hub]);
            if let Some(end) = open {
                let on = |wall| [hub, end].map(|end| self.points[end].cmpeq(Vec3::from(wall).as_dvec3()));
                let is_on_wall = walls.into_iter().flatten().map(on).any(|[a, b]| (a & b).any());
                assert!(is_on_wall, "there is a hole at {}", self.points[hub]);
                open_edges += 1;
            }
        }
        let edges = (3 * self.triangles.len() + open_edges) / 2;
        (self.points.len() + self.triangles.len()) as i64 - edges as i64
    }

    /// Where an edge passes through a triangle that has neither of its ends, or a triangle lies folded on its neighbour.
    fn crossing(&self) -> Option<DVec3> {
        let boxed = |(triangle, [a, b, c]): (&[usize; 3], [DVec3; 3])| (a.min(b).min(c), a.max(b).max(c), *triangle);
        let mut all = Vec::from_iter(self.triangles.iter().zip(self.corners()).map(boxed));
        all.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let volume = |[a, b, c, d]: [DVec3; 4]| (b - a).cross(c - a).dot(d - a);
        let meets = |ours: [usize; 3], theirs: [usize; 3]| {
            let [a, b, c] = theirs.map(|index| self.points[index]);
            (0..3).map(|at| [ours[at], ours[(at + 1) % 3], ours[(at + 2) % 3]]).find_map(|corners| {
                let [p, q, r] = corners.map(|index| self.points[index]);
                let is_met = match corners.map(|index| theirs.contains(&index)) {
                    [true, true, _] => {
                        volume([a, b, c, r]) == 0.0 && (q - p).cross(r - p).dot((b - a).cross(c - a)) < 0.0
                    }
                    [false, false, _] => {
                        let turns = [[a, b], [b, c], [c, a]].map(|[from, to]| volume([p, q, from, to]));
                        let ends = volume([a, b, c, p]) * volume([a, b, c, q]);
                        ends < -1e-30 && (turns.iter().all(|&it| it > 1e-15) || turns.iter().all(|&it| it < -1e-15))
                    }
                    _ => false,
                };
                is_met.then_some(p)
            })
        };
        all.iter().enumerate().find_map(|(at, &(low, high, ours))| {
            let near = all[at + 1..].iter().take_while(|other| other.0.x <= high.x);
            near.filter(|other| other.0.cmple(high).all() && low.cmple(other.1).all())
                .find_map(|other| meets(ours, other.2).or_else(|| meets(other.2, ours)))
        })
    }

    /// How many connected parts it has.
    pub fn pieces(&self) -> usize {
        let mut parents = Vec::from_iter(0..self.points.len());
        for triangle in &self.triangles {
            let roots = triangle.map(|mut at| {
                while parents[at] != at {
                    at = parents[at];
                }
                at
            });
            let least = roots.into_iter().fold(usize::MAX, usize::min);
            roots.into_iter().for_each(|root| parents[root] = least);
        }
        parents.iter().enumerate().filter(|&(at, &parent)| at == parent).count()
    }

    pub fn least_height(&self) -> f64 {
        let height =
            |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).length() / a.distance(b).max(b.distance(c)).max(c.distance(a));
        self.corners().map(height).fold(f64::MAX, f64::min)
    }

    pub fn volume(&self) -> f64 {
        self.corners().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    /// A grid of points on each triangle.
    pub fn samples(&self) -> impl Iterator<Item = DVec3> {
        let grid = (0..=6).flat_map(|u| (0..=6 - u).map(move |v| (f64::from(u) / 6.0, f64::from(v) / 6.0)));
        self.corners().flat_map(move |[a, b, c]| grid.clone().map(move |(u, v)| a + (b - a) * u + (c - a) * v))
    }

    pub fn distance_to(&self, point: DVec3) -> f64 {
        let to_triangle = |[a, b, c]: [DVec3; 3]| {
            let (normal, edges) = ((b - a).cross(c - a).normalize(), [[a, b], [b, c], [c, a]]);
            if edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) >= 0.0) {
                return normal.dot(point - a).abs();
            }
            let to_edge = |[from, to]: [DVec3; 2]| {
                let share = (point - from).dot(to - from) / from.distance_squared(to);
                point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
            };
            edges.map(to_edge).into_iter().fold(f64::MAX, f64::min)
        };
        self.corners().map(to_triangle).fold(f64::MAX, f64::min)
    }
}
