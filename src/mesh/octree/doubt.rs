//! Tells where the samples may have missed something: a crease, or a gap or a wall between them.
//!
//! A brick's own samples point out the suspects, and the field's tangent planes at their corners decide.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::bricks::Bricks;
use super::kink::{KINK, Padded};
use super::{Cube, HAIRLINE, offset};
use crate::backend::{BRICK, Brick, Inspection, Sample};
use crate::mesh::tile::{FINE, Tile};
use crate::parallel;

/// A wall of a quarter voxel between two samples leaves a slope of at most 0.75, where an open face has 1.
const SLACK_SLOPE: f32 = 0.8;
/// In voxels. A face at a round number is nearer than this to a sample. With more, most cells of a seam would be suspects.
const FAINT: f32 = 0.06;
/// The cosine between two normals of a cube. A milder crease is inserted safely into a coarse net.
const CREASE: f32 = 0.6;
/// Normals that face each other more than this belong to a gap, a wall or a knife edge. Less would take in right angles.
const OPPOSED: f32 = -0.3;
/// In voxels. A lower ledge is within the usual tolerance however it is meshed.
const LEDGE: f32 = 0.12;
/// No exact shape is steeper. Where every corner is, the detail is one shape's own noise, and refining would never end.
const EXACT_SLOPE: f32 = 1.1;
/// In voxels. A wall of a quarter voxel reaches 0.125 below zero, and faces that only touch reach nothing.
const SHALLOW: f32 = 0.08;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    None,
    /// The field touches zero without crossing it, as between two boxes.
    Touching,
    Crease,
    Thin,
}

/// A point that was sampled again.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub plane: Inspection,
    /// Hairlines are closed, so this may differ from the field's sign.
    pub is_inside: bool,
}

impl Corner {
    pub fn is_true(&self) -> bool {
        self.is_inside == (self.plane.distance <= 0.0)
    }

    pub fn is_steep(&self) -> bool {
        self.plane.slope > EXACT_SLOPE
    }
}

/// What is worth a closer look.
#[derive(Default)]
pub(super) struct Suspects {
    pub cells: Vec<Cube>,
    /// The other cells of seams, with each corner that is shallow enough to lie in a hairline, which they would not show.
    pub corners: Vec<(Cube, IVec3)>,
}

impl Suspects {
    pub fn among(bricks: &Bricks<'_>) -> Self {
        let parts = bricks.all.par_chunks(parallel::BRICKS).map(|some| {
            let (mut found, mut values) = (Self::default(), Padded::new());
            some.iter().for_each(|brick| suspects(bricks, brick, &mut values, &mut found));
            (found.cells, found.corners)
        });
        let (cells, corners) = parts.unzip();
        Self { cells: parallel::joined(cells), corners: parallel::joined(corners) }
    }
}

fn suspects(bricks: &Bricks<'_>, brick: &Brick, values: &mut Padded, found: &mut Suspects) {
    let tile = bricks.tile;
    let size = (tile.sampled.last - brick.origin).min(IVec3::splat(BRICK));
    let shallow = Sample::of(HAIRLINE / 2.0 * tile.lattice.voxel).size();
    let is_at_seam = tile.touches_seam([brick.origin * FINE, (brick.origin + size) * FINE]);
    values.fill(bricks, brick, size);
    let [close, kinked] = values.close_and_kinked(size, Sample::of(tile.lattice.near()).into());
    if !is_at_seam && kinked == [[0; 9]; 9] {
        return;
    }
    for z in 0..size.z as usize {
        for x in 0..size.x as usize {
            let cells = |bits: &[[u16; 9]; 9]| {
                let around = bits[z][x] | bits[z][x + 1] | bits[z + 1][x] | bits[z + 1][x + 1];
                (around | around >> 1) & ((1 << size.y) - 1)
            };
            let (kinked, mut bits) = (cells(&kinked), cells(if is_at_seam { &close } else { &kinked }));
            while bits != 0 {
                let place = IVec3::new(x as i32, bits.trailing_zeros() as i32, z as i32);
                bits &= bits - 1;
                let cube = Cube::voxel(brick.origin + place);
                // The neighbour's bricks are not ours, so at a seam a cell's own samples must decide.
                let is_shared = is_at_seam && tile.touches_seam(cube.corners());
                if if is_shared { is_warped(tile, brick, place) } else { kinked >> place.y & 1 != 0 } {
                    found.cells.push(cube);
                } else if is_shared {
                    let corners = (0..8).map(offset).filter(|&corner| brick.sample(place + corner).size() <= shallow);
                    found.corners.extend(corners.map(|corner| (cube, cube.origin + corner * FINE)));
                }
            }
        }
    }
}

/// Whether a cell's own samples are unlike those of a flat face.
fn is_warped(tile: &Tile<'_>, brick: &Brick, place: IVec3) -> bool {
    let [low, high] = Cube::voxel(brick.origin + place).corners().map(|corner| tile.sample(corner));
    let values: [f32; 8] = std::array::from_fn(|corner| brick.sample(place + offset(corner)).into());
    let slopes =
        |corner: usize| Vec3::from([1, 2, 4].map(|bit| values[corner | bit] - values[corner & !bit])) / (high - low);
    let mean = (slopes(0) + slopes(3) + slopes(5) + slopes(6)) / 4.0;
    // Where a box stands on the ground, only the sign of a sample that is all but zero tells it from the ground alone.
    let is_faint = |sign: f32| values.iter().any(|it| (0.0..FAINT * tile.lattice.voxel).contains(&(sign * it)));
    (is_faint(1.0) && is_faint(-1.0))
        || mean.length() < SLACK_SLOPE
        || [0, 3, 5, 6].into_iter().any(|corner| slopes(corner).distance(mean) > KINK * mean.length())
}

pub(super) fn doubt(tile: &Tile<'_>, cube: Cube, corners: [&Corner; 8]) -> Doubt {
    let voxel = tile.lattice.voxel;
    let side = cube.size as f32 / FINE as f32 * voxel;
    let is_crossed = corners.iter().any(|corner| corner.is_inside != corners[0].is_inside);
    if corners.iter().all(|corner| corner.is_steep()) {
        return Doubt::None;
    } else if (is_crossed || cube.size == FINE) && !corners.iter().all(|corner| corner.is_true()) {
        return Doubt::Thin;
    }
    // A cell at a seam or a wall is no cube.
    let sides = tile.sample(cube.corners()[1]) - tile.sample(cube.origin);
    // The planes that pass near, by their normals and their values in the middle.
    let near = (0..8).filter(|&at| corners[at].is_true() && corners[at].plane.distance.abs() < 1.8 * side);
    let planes = smallvec::SmallVec::<[(Vec3, f32); 8]>::from_iter(near.clone().map(|at| {
        let Inspection { normal, distance, .. } = corners[at].plane;
        (normal, distance + normal.dot((0.5 - offset(at).as_vec3()) * sides))
    }));
    let cosines = planes.iter().enumerate().flat_map(|(at, a)| planes[..at].iter().map(|b| a.0.dot(b.0)));
    let least = cosines.fold(1.0, f32::min);
    // On either side of a ledge the planes are parallel, but not the same.
    let [low, high] = [f32::min, f32::max].map(|pick| planes.iter().map(|plane| plane.1).reduce(pick).unwrap_or(0.0));
    let is_ledge = high - low > LEDGE * voxel + (2.0 - 2.0 * least).max(0.0).sqrt() * side / 2.0;

    if (least > CREASE && !is_ledge) || near.into_iter().all(|at| corners[at].is_steep()) {
        return Doubt::None;
    }
    let sign = if corners[0].is_inside { -1.0 } else { 1.0 };
    let dips = |normal: Vec3, value: f32| sign * value - normal.abs().dot(sides) / 2.0 < -SHALLOW * voxel;
    let is_hairline =
        |a: &(Vec3, f32)| planes.iter().any(|b| a.0.dot(b.0) < -0.9 && !dips(a.0.midpoint(b.0), a.1.midpoint(b.1)));
    match is_crossed || planes.iter().any(|plane| dips(plane.0, plane.1) && !is_hairline(plane)) {
        true if least < OPPOSED => Doubt::Thin,
        // Finer samples never resolve a crease. They only keep the net within the tolerance where it cannot be inserted.
        true if side > tile.lattice.tolerances[0].max(voxel / 4.0) => Doubt::Crease,
        false
            if planes
                .iter()
                .any(|a| planes.iter().any(|b| a.0.dot(b.0) < -0.999 && (a.1 + b.1).abs() < 0.01 * voxel)) =>
        {
            Doubt::Touching
        }
        _ => Doubt::None,
    }
}
