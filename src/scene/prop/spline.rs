//! A dense mesh's distance as an octree of B-spline bricks, in which a sample costs the same however many triangles there are.
//!
//! Each level halves the cells of the one before, and adds what that still lacks at their centres, as in Lee, Wolberg and
//! Shin, "Scattered Data Interpolation with Multilevel B-Splines" (1997). It goes on only where that was too much, as in
//! Frisken et al., "Adaptively Sampled Distance Fields" (2000). Every brick that a correction reaches is kept, so neither the
//! value nor the gradient jumps between bricks.

use glam::{IVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::brick::{self, Brick, PerCell, points};
use super::tree::Tree;

/// The root's half side, in radii of the mesh. Beyond it the distance grows as from a point, which from here is off by under 1%.
const REACH: f32 = 8.0;
/// By how much the search for the nearest triangle may miss, in allowed errors and in cells. With none, points that are about
/// as far from much of the mesh take far longer. With more, its noise would be refined.
const SEARCH_SLACK: [f32; 2] = [0.125, 0.03];
/// In allowed errors. Only a vertex gets smaller cells corrected: elsewhere that would make small cliffs, which doubled the
/// slope of a scanned bust. At 4, sharp edges were missed by half as much again as allowed.
const FINEST_CELL: f32 = 2.0;
/// Float32 could not tell the cells of a deeper level apart.
const MOST_LEVELS: usize = 18;

/// How closely a distance must be known.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Precision {
    pub error: f32,
    /// Beyond this distance, the error may grow in proportion.
    pub near: f32,
}

pub(crate) struct Spline {
    /// Of the root, whose centre is that of the mesh's bounds.
    pub half_side: f32,
    /// The root, and then level after level.
    pub nodes: Vec<Node>,
    /// A bound on the gradient's length, beyond the root too.
    pub slope: f32,
}

pub(crate) struct Node {
    pub brick: Brick,
    /// Among the nodes, or zero where this one's brick holds. X runs fastest.
    pub octants: [u32; 8],
}

/// A brick that is to be held against the triangles.
struct Trial {
    /// Among the bricks of its level.
    key: IVec3,
    brick: Brick,
    /// The mesh's vertices within it, in its coordinates.
    vertices: Vec<Vec3>,
}

type Corrections = FxHashMap<IVec3, PerCell>;

struct Fitter<'a> {
    solid: &'a Tree,
    skin: &'a Tree,
    precision: Precision,
    centre: Vec3,
    half_side: f32,
}

impl Precision {
    fn allowed(self, distance: f32) -> f32 {
        self.error * (distance.abs() / self.near).max(1.0)
    }
}

impl Spline {
    /// None if that takes samples in more than so many bricks.
    pub(super) fn fit([solid, skin]: [&Tree; 2], precision: Precision, most_bricks: usize) -> Option<Self> {
        let [low, high] = solid.bounds;
        let (centre, half_side) = (low.midpoint(high), REACH * (low.distance(high) / 2.0).max(precision.near));
        let fitter = Fitter { solid, skin, precision, centre, half_side };
        // The root's points are all far outside.
        let root = Brick::of(|point| skin.nearest(centre + point * half_side, 0, 0.0).distance);
        let levels = fitter.corrections(&root, most_bricks)?;
        let (nodes, slope) = octree(root, &levels);
        Some(Self { half_side, nodes, slope: libm::hypotf(slope / half_side, 1.0) })
    }
}

impl Fitter<'_> {
    /// For each level below the root.
    fn corrections(&self, root: &Brick, mut bricks_left: usize) -> Option<Vec<Corrections>> {
        let distinct =
            FxHashSet::from_iter(self.skin.triangles.iter().flatten().map(|it| it.to_array().map(f32::to_bits)));
        let vertices = distinct.iter().map(|it| (Vec3::from(it.map(f32::from_bits)) - self.centre) / self.half_side);
        let root = Trial { key: IVec3::ZERO, brick: root.clone(), vertices: vertices.collect() };
        let (mut trials, mut levels) = (root.split([true; 8]), Vec::new());
        while !trials.is_empty() {
            bricks_left = bricks_left.checked_sub(trials.len()).filter(|_| levels.len() < MOST_LEVELS)?;
            let failed = trials.into_par_iter().filter_map(|trial| {
                let (residuals, misses) = self.measure(&trial, levels.len() + 1);
                misses.contains(&true).then_some(((trial.key, residuals), (trial, misses)))
            });
            let (level, failed): (Corrections, Vec<_>) = failed.unzip();
            let split = |(trial, misses): (Trial, _)| {
                Trial { brick: corrected(trial.brick, trial.key, &level), ..trial }.split(misses)
            };
            trials = failed.into_par_iter().flat_map_iter(split).collect();
            levels.push(level);
        }
        Some(levels)
    }

    /// What a brick lacks at its cells' centres, and the octants in which that, or its value at a vertex, is too much.
    fn measure(&self, Trial { key, brick, vertices }: &Trial, level: usize) -> (PerCell, [bool; 8]) {
        let half = self.half_side / (1 << level) as f32;
        let (centre, cell_side) = (self.centre + (2 * key + 1 - (1 << level)).as_vec3() * half, half / 2.0);
        let (mut leaf, mut misses, mut known) = (0, [false; 8], Vec::<(Vec3, f32)>::with_capacity(64));
        let residuals = brick::cells().map(|cell| {
            let (point, guess) = (centre + cell * half, brick.value(cell));
            let slack = (SEARCH_SLACK[0] * self.precision.allowed(guess)).min(SEARCH_SLACK[1] * cell_side);
            let nearest = self.skin.nearest(point, leaf, slack);
            // Two points whose empty balls overlap lie on the same side, which mostly spares a ray.
            let radius = nearest.distance - 3.0 * SEARCH_SLACK[1] * cell_side;
            let beside = known.iter().rfind(|(other, value)| value.abs() + radius > point.distance(*other));
            let is_inside = beside.map_or_else(|| self.solid.winding(point) != 0, |&(_, value)| value < 0.0);
            let value = if is_inside { -nearest.distance } else { nearest.distance };
            leaf = nearest.leaf;
            known.push((point, value));

            let allowed = self.precision.allowed(value);
            misses[octant_of(cell)] |= (value - guess).abs() > allowed && cell_side > FINEST_CELL * allowed;
            value - guess
        });
        for &vertex in vertices {
            let is_missed = &mut misses[octant_of(vertex)];
            *is_missed = *is_missed || brick.value(vertex).abs() > self.precision.error;
        }
        (residuals, misses)
    }
}

impl Trial {
    fn split(&self, is_wanted: [bool; 8]) -> Vec<Self> {
        let part = |(number, octant): (usize, IVec3)| {
            let own = self.vertices.iter().filter(|&&vertex| octant_of(vertex) == number);
            let vertices = own.map(|vertex| 2.0 * vertex - (2 * octant - 1).as_vec3()).collect();
            Self { key: 2 * self.key + octant, brick: self.brick.octant(octant), vertices }
        };
        octants().enumerate().filter(|&(number, _)| is_wanted[number]).map(part).collect()
    }
}

fn octants() -> impl Iterator<Item = IVec3> {
    points(IVec3::ZERO, IVec3::ONE)
}

fn octant_of(point: Vec3) -> usize {
    point.cmpgt(Vec3::ZERO).bitmask() as usize
}

fn around(key: IVec3) -> impl Iterator<Item = IVec3> {
    points(key - 1, key + 1)
}

fn corrected(mut brick: Brick, key: IVec3, level: &Corrections) -> Brick {
    for (other, amounts) in around(key).filter_map(|other| Some((other, level.get(&other)?))) {
        brick.add(other - key, amounts);
    }
    brick
}

/// The bricks that a correction reaches and those above them, and their steepest slope in the root's coordinates.
fn octree(root: Brick, levels: &[Corrections]) -> (Vec<Node>, f32) {
    let mut kept = vec![FxHashSet::default(); levels.len() + 1];
    for (depth, level) in levels.iter().enumerate().rev() {
        let parents = kept[depth + 1].iter().map(|key: &IVec3| key >> 1);
        kept[depth] = level.keys().flat_map(|&key| around(key)).chain(parents).collect();
    }
    let mut slope = root.slope();
    let (mut nodes, mut keys) = (vec![Node { brick: root, octants: [0; 8] }], vec![IVec3::ZERO]);
    for (depth, (level, kept)) in (1..).zip(levels.iter().zip(kept)) {
        let (first, mut children) = (nodes.len(), Vec::new());
        for (parent, key) in (first - keys.len()..).zip(&keys) {
            for (number, octant) in octants().enumerate().filter(|(_, octant)| kept.contains(&(2 * key + octant))) {
                nodes[parent].octants[number] = (first + children.len()) as u32;
                children.push((parent, 2 * key + octant));
            }
        }
        let node = |&(parent, key): &(usize, IVec3)| {
            let brick = corrected(nodes[parent].brick.octant(key & 1), key, level);
            (brick.slope(), Node { brick, octants: [0; 8] })
        };
        let (slopes, made): (Vec<f32>, Vec<Node>) = children.par_iter().map(node).unzip();
        slope = slope.max(slopes.into_iter().fold(0.0, f32::max) * (1 << depth) as f32);
        nodes.extend(made);
        keys = children.into_iter().map(|(_, key)| key).collect();
    }
    (nodes, slope)
}
