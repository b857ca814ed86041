//! Samples again, at half the step, wherever there is doubt.
//!
//! Whether a cube at a seam is split depends on that cube alone, so both tiles split it alike.

use glam::{IVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::bricks::Bricks;
use super::doubt::{Corner, Doubt, Suspects, doubt};
use super::{Cube, HAIRLINE, offset};
use crate::backend::{Inspect, Inspection};
use crate::error::Result;
use crate::mesh::context::Context;
use crate::mesh::sparse::SparseGrid;
use crate::mesh::tile::{FINE, Tile};
use crate::parallel::{self, PART};

const DEPTH: u32 = FINE.ilog2();
/// The cosine between faces that are parallel but for the gradient's rounding.
const PARALLEL: f32 = 0.99999;
/// Three halvings, and some more rounds to follow what they find into the cubes beside them.
const MOST_ROUNDS: usize = 8;
/// The budget of samples: for any tile, and for each of its bricks. A thin wall takes about 20,000 for each. A fractal
/// would take all that it is given, so a field that may be one gets about as many as its bricks had.
const SAMPLES_FOR_ANY: usize = 1 << 18;
const SAMPLES_PER_BRICK: [usize; 2] = [200, 20_000];
const MOST_SAMPLES: usize = 1 << 24;

/// A cube, with the numbers of its corners.
pub(super) type Sampled = (Cube, [u32; 8]);

#[derive(Default)]
pub(super) struct Refinement {
    pub split: FxHashSet<Cube>,
    /// The voxels among those.
    pub voxels: Vec<Cube>,
    /// Those that are finer than a voxel.
    pub leaves: Vec<Sampled>,
    pub corners: Vec<Corner>,
    pub unresolved: Vec<Vec3>,
    pub has_touching_faces: bool,
    /// One for each step, from the finest to a voxel. A point is in the coarsest that has it.
    numbers: [SparseGrid; DEPTH as usize + 1],
    /// Points that have a number, but no answer yet.
    waiting: Vec<IVec3>,
}

pub(super) fn refine(context: &Context<'_>, bricks: &Bricks<'_>) -> Result<Refinement> {
    let (tile, mut it) = (&context.tile, Refinement::default());
    let budget = (SAMPLES_FOR_ANY + bricks.all.len() * SAMPLES_PER_BRICK[usize::from(context.program.is_exact())])
        .min(MOST_SAMPLES);
    // A cube needs room for a vertex between its faces.
    let is_divisible =
        |cube: &Cube| cube.size > 1 && cube.size as f32 * tile.lattice.voxel >= 8.0 * FINE as f32 * tile.margin;

    let found = Suspects::among(bricks);
    let sampled = |cube: Cube| (cube, std::array::from_fn(|corner| it.number(cube.origin + offset(corner) * FINE)));
    let mut pending: Vec<Sampled> = found.cells.into_iter().map(sampled).collect();
    let mut shallow = Vec::from_iter(found.corners.into_iter().map(|(cube, point)| (cube, it.number(point))));
    let (mut parents, mut surprises) = (Vec::new(), Vec::<(IVec3, i32)>::new());
    for round in 0.. {
        it.sample(context)?;
        let surprising = |some: &[_]| some.iter().flat_map(|&(cube, points)| it.surprises(cube, points)).collect();
        surprises.extend(parallel::in_parts(&std::mem::take(&mut parents), PART / 8, surprising));
        let mut chosen = parallel::filter_map(&pending, |&(cube, corners)| {
            let doubt = is_divisible(&cube).then(|| doubt(tile, cube, corners.map(|at| &it.corners[at as usize])))?;
            (doubt != Doubt::None).then_some((cube, doubt))
        });
        let is_closed = |corner: &Corner| !corner.is_true() && !corner.is_steep();
        let closed = shallow.drain(..).filter(|(cube, at)| is_divisible(cube) && is_closed(&it.corners[*at as usize]));
        chosen.extend(closed.map(|(cube, _)| (cube, Doubt::Thin)));
        it.has_touching_faces |= chosen.extract_if(.., |&mut (_, doubt)| doubt == Doubt::Touching).count() > 0;
        surprises.retain(|&(point, size)| {
            let hiding = it.hiding(point, size).filter(|&cube| may_follow(bricks, cube));
            let before = chosen.len();
            chosen.extend(hiding.map(|cube| (cube, Doubt::Crease)));
            chosen.len() > before && round < MOST_ROUNDS
        });
        it.leaves.extend(pending.drain(..).filter(|(cube, _)| cube.size < FINE));

        if it.corners.len() + 12 * chosen.len() > budget || round >= MOST_ROUNDS {
            let left = chosen.extract_if(.., |(cube, _)| !tile.touches_seam(cube.corners()));
            let thin = left.filter(|&(_, doubt)| doubt == Doubt::Thin && round < MOST_ROUNDS);
            it.unresolved.extend(thin.map(|(cube, _)| tile.sample(cube.origin)));
            surprises.clear();
        }
        chosen.retain(|&(cube, _)| it.split.insert(cube));
        if chosen.is_empty() {
            break;
        }
        for (cube, _) in chosen {
            let points: [u32; 27] = std::array::from_fn(|at| it.number(cube.origin + third(at) * (cube.size / 2)));
            pending.extend(children(cube, points).filter(|&(child, _)| touches(tile, child)));
            it.voxels.extend((cube.size == FINE).then_some(cube));
            parents.push((cube, points));
        }
    }
    it.leaves.retain(|(cube, _)| !it.split.contains(cube));
    it.agree_with(bricks);
    Ok(it)
}

/// One of the 27 points of a cube that is halved, in halves of its side.
fn third(at: usize) -> IVec3 {
    IVec3::new(at as i32 % 3, at as i32 / 3 % 3, at as i32 / 9)
}

fn children(cube: Cube, points: [u32; 27]) -> impl Iterator<Item = Sampled> {
    let point = move |place: IVec3| points[place.dot(IVec3::new(1, 3, 9)) as usize];
    (0..8).map(offset).map(move |place| {
        let child = Cube { origin: cube.origin + place * (cube.size / 2), size: cube.size / 2 };
        (child, std::array::from_fn(|corner| point(place + offset(corner))))
    })
}

fn touches(tile: &Tile<'_>, cube: Cube) -> bool {
    let [low, high] = cube.corners();
    (low.cmple(tile.region.last * FINE) & high.cmpge(tile.region.first * FINE)).all()
}

/// Whether a cube may be split for its neighbour's sake.
fn may_follow(bricks: &Bricks<'_>, cube: Cube) -> bool {
    let tile = bricks.tile;
    tile.region.holds(cube.cell()) && !tile.touches_seam(cube.corners()) && bricks.holding(cube.cell()).is_some()
}

/// Such a hairline is kept, since it cannot fray and the bricks have found all of it. All of its samples must agree on that.
fn holds_a_lattice_plane(tile: &Tile<'_>, point: IVec3, plane: &Inspection) -> bool {
    let axis = plane.normal.abs().max_position();
    let nearest = tile.sample((point + FINE / 2) & -FINE) - tile.sample(point);
    let depth = (plane.distance + plane.normal[axis] * nearest[axis]) * plane.distance.signum();
    plane.normal[axis].abs().min(-plane.facing) > PARALLEL && (0.0..=plane.thickness).contains(&depth)
}

impl Refinement {
    #[inline]
    fn number(&mut self, point: IVec3) -> u32 {
        let shift = (point.x | point.y | point.z | FINE).trailing_zeros();
        self.numbers[shift as usize].get_or_insert_with(point >> shift, || {
            self.waiting.push(point);
            (self.corners.len() + self.waiting.len() - 1) as u32
        })
    }

    fn sample(&mut self, context: &Context<'_>) -> Result<()> {
        let (step, hairline) = (context.tile.fine_step(), HAIRLINE * context.voxel());
        let tile = &context.tile;
        let planes =
            context.ask(&parallel::map(&self.waiting, |&at| Inspect { point: tile.sample(at), step, hairline }))?;
        self.corners.par_extend(self.waiting.par_drain(..).zip(planes).with_min_len(PART).map(|(point, plane)| {
            let is_closed = plane.thickness > 0.0 && !holds_a_lattice_plane(tile, point, &plane);
            Corner { plane, is_inside: (plane.distance <= 0.0) != is_closed }
        }));
        Ok(())
    }

    /// The middles of a cube's edges and faces whose sign none of their corners has, each with the cube's size.
    fn surprises(&self, cube: Cube, points: [u32; 27]) -> Vec<(IVec3, i32)> {
        let is_inside = |place: IVec3| self.corners[points[place.dot(IVec3::new(1, 3, 9)) as usize] as usize].is_inside;
        let is_surprise = |place: &IVec3| {
            let mut corners = (0..8).map(|corner| IVec3::select(place.cmpeq(IVec3::ONE), 2 * offset(corner), *place));
            *place != IVec3::ONE && corners.all(|corner| is_inside(corner) != is_inside(*place))
        };
        (0..27).map(third).filter(is_surprise).map(|place| (cube.origin + place * (cube.size / 2), cube.size)).collect()
    }

    /// The leaves of this size or more that touch a point.
    fn hiding(&self, point: IVec3, size: i32) -> impl Iterator<Item = Cube> {
        (0..8).map(move |corner| self.leaf_at(point - offset(corner))).filter(move |leaf| leaf.size >= size)
    }

    /// The voxel, or the finer leaf, that holds a cell of the fine lattice.
    pub fn leaf_at(&self, fine: IVec3) -> Cube {
        let mut cube = Cube::holding(fine, FINE);
        while self.split.contains(&cube) {
            cube = Cube::holding(fine, cube.size / 2);
        }
        cube
    }

    /// Gives each sample that a whole voxel shares the sign that this has from its brick.
    fn agree_with(&mut self, bricks: &Bricks<'_>) {
        for voxel in &self.voxels {
            for corner in (0..8).map(offset) {
                let point = voxel.origin + corner * FINE;
                let is_shared = || (0..8).any(|at| !self.split.contains(&Cube::holding(point - offset(at), FINE)));
                let number = self.numbers[DEPTH as usize].get(voxel.cell() + corner);
                let (Some(sample), Some(number)) = (bricks.sample(voxel.cell(), corner), number) else { continue };
                if self.corners[number as usize].is_inside != sample.is_inside() && is_shared() {
                    self.corners[number as usize].is_inside = sample.is_inside();
                }
            }
        }
    }
}
