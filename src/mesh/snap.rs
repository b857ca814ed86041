//! Moves vertices onto one grid for the whole world, and checks the mesh again.
//!
//! A vertex of the border takes the nearest grid point, as it does in the neighbouring tile, so no
//! seam can open. Any other may step aside, to keep clear of the rest and keep its triangles facing out.

use glam::{DVec3, IVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Mesh;
use super::flaw::Places;
use super::surface::{Triangle, edges, key};
use crate::error::Result;
use crate::field::{Lattice, Region, power_of_two_below};

/// The furthest that a vertex moves, in steps.
const REACH: f32 = 1.5;
const STEPS_PER_TOLERANCE: f32 = 16.0;
const STEPS_PER_VOXEL: f32 = 32.0;
/// Vertices of two tiles can only meet within this many voxels of their seam.
const SHARED_VOXELS: f32 = 4.0;
const MENDING_ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    /// A power of two, and no finer than a float32 anywhere in the bounds.
    pub step: f32,
}

impl Grid {
    /// The coarsest that suits every lattice.
    pub fn new<'a>(lattices: impl Iterator<Item = &'a Lattice>) -> Result<Self> {
        let mut step = f32::INFINITY;
        for lattice in lattices {
            let wanted = (lattice.tolerances[0] / STEPS_PER_TOLERANCE).min(lattice.voxel / STEPS_PER_VOXEL);
            let least = lattice.grain * STEPS_PER_TOLERANCE;
            if lattice.tolerances[0] < least {
                return Err(lattice.origin.key("tolerance").too_large(format!(
                    "a tolerance of {:?} is too fine to quantize so far from the origin: use at least {:.2e}",
                    lattice.tolerances[0],
                    least * 1.01
                )));
            }
            step = step.min(power_of_two_below(wanted).max(lattice.grain));
        }
        Ok(Self { step })
    }

    /// With each tolerance less what snapping can add to an error.
    pub fn with_room_to_snap(self, lattice: &Lattice) -> Lattice {
        let mut lattice = lattice.clone();
        lattice.tolerances.iter_mut().for_each(|tolerance| *tolerance -= REACH * self.step);
        lattice
    }

    /// The error grows by the longest move, and what cannot be kept apart or upright becomes unresolved.
    pub fn snap(self, mesh: &mut Mesh, lattice: &Lattice, tile: IVec3, region: Region) {
        let [low, high] = [region.first, region.last].map(|corner| lattice.point(corner));
        let shared = SHARED_VOXELS * lattice.voxel;
        let low = Vec3::select(region.first.cmpgt(lattice.region.first), low + shared, Vec3::NEG_INFINITY);
        let high = Vec3::select(region.last.cmplt(lattice.region.last), high - shared, Vec3::INFINITY);
        let (welded, mut net) = Net::new(mesh, self.step);
        net.tile = tile;
        net.own_box = [low, high].map(|corner| (corner / self.step).as_dvec3());
        let mut flaws = net.place();
        flaws.extend(net.mend());

        for (position, &point) in mesh.positions.iter_mut().zip(&welded) {
            *position = (net.cells[point as usize].as_vec3() * self.step).into();
        }
        let triangles = mesh.indices.as_chunks::<3>().0.iter().zip(&net.triangles);
        let kept: Vec<u32> =
            triangles.filter(|&(_, &welded)| !net.is_merged(welded)).flat_map(|(&kept, _)| kept).collect();
        // glTF has no empty mesh.
        if !kept.is_empty() {
            mesh.indices = kept;
        }
        let moves = net.points.iter().zip(&net.cells).map(|(point, cell)| point.distance(cell.as_dvec3()));
        mesh.error += moves.fold(0.0, f64::max) as f32 * self.step;
        let flaws = flaws.into_iter().map(|point| net.points[point as usize].as_vec3() * self.step);
        let places = Places::new(lattice.voxel, mesh.unresolved.iter().copied().map(Vec3::from).chain(flaws));
        mesh.unresolved = places.list.iter().map(Vec3::to_array).collect();
    }
}

/// A mesh welded by position, and measured in steps.
#[derive(Default)]
struct Net {
    points: Vec<DVec3>,
    cells: Vec<IVec3>,
    is_on_border: Vec<bool>,
    triangles: Vec<Triangle>,
    /// The way that each triangle must keep facing.
    outwards: Vec<DVec3>,
    taken: FxHashSet<IVec3>,
    tile: IVec3,
    /// No other tile has a vertex in here.
    own_box: [DVec3; 2],
}

impl Net {
    /// Also returns the point that each of the mesh's vertices became.
    fn new(mesh: &Mesh, step: f32) -> (Vec<u32>, Self) {
        let (mut net, mut numbers) = (Self::default(), FxHashMap::default());
        let weld = |&position: &[f32; 3]| {
            *numbers.entry(key(position.into())).or_insert_with(|| {
                net.points.push((Vec3::from(position) / step).as_dvec3());
                net.points.len() as u32 - 1
            })
        };
        let welded: Vec<u32> = mesh.positions.iter().map(weld).collect();
        for corners in mesh.indices.as_chunks::<3>().0 {
            let triangle = corners.map(|corner| welded[corner as usize]);
            let shading: Vec3 = corners.iter().map(|&corner| Vec3::from(mesh.normals[corner as usize])).sum();
            let face = area_vector(triangle.map(|point| net.points[point as usize]));
            net.outwards.push(face.normalize_or_zero() + shading.as_dvec3().normalize_or_zero());
            net.triangles.push(triangle);
        }
        net.cells = net.points.iter().map(|point| point.round().as_ivec3()).collect();
        net.is_on_border = vec![false; net.points.len()];
        let all_edges = || net.triangles.iter().copied().flat_map(edges);
        let known: FxHashSet<[u32; 2]> = all_edges().collect();
        all_edges().filter(|&[a, b]| !known.contains(&[b, a])).for_each(|[a, _]| net.is_on_border[a as usize] = true);
        (welded, net)
    }

    /// Gives each point a cell of its own, and returns those for which there is none.
    fn place(&mut self) -> Vec<u32> {
        let (border, inner): (Vec<u32>, Vec<u32>) =
            (0..self.points.len() as u32).partition(|&point| self.is_on_border[point as usize]);
        let mut crowded: Vec<u32> =
            border.into_iter().filter(|&at| !self.taken.insert(self.cells[at as usize])).collect();
        // Where the two are neighbours, the edge between them goes, in both tiles.
        let merged = self.triangles.iter().filter(|&&triangle| self.is_merged(triangle));
        let merged: FxHashSet<u32> = merged.flatten().copied().collect();
        crowded.retain(|point| !merged.contains(point));
        for point in inner {
            let nearest = self.cells[point as usize];
            let is_free = !self.is_foreign(point, nearest) && !self.taken.contains(&nearest);
            match if is_free { Some(nearest) } else { self.choices(point).first().copied() } {
                Some(cell) => {
                    self.cells[point as usize] = cell;
                    self.taken.insert(cell);
                }
                None => crowded.push(point),
            }
        }
        crowded
    }

    /// Moves the corners of folded and flattened triangles. Returns a corner of each that stays so.
    fn mend(&mut self) -> Vec<u32> {
        for _ in 0..MENDING_ROUNDS {
            let mut corners: Vec<u32> = self.faults().flatten().filter(|&at| !self.is_on_border[at as usize]).collect();
            if corners.is_empty() {
                break;
            }
            corners.sort_unstable();
            corners.dedup();
            let mut fans = vec![Vec::new(); corners.len()];
            for (index, triangle) in self.triangles.iter().enumerate() {
                triangle.iter().flat_map(|point| corners.binary_search(point)).for_each(|at| fans[at].push(index));
            }
            corners.into_iter().zip(fans).for_each(|(point, fan)| self.move_to_best(point, &fan));
        }
        self.faults().map(|triangle| triangle[0]).collect()
    }

    fn move_to_best(&mut self, point: u32, fan: &[usize]) {
        let old = self.cells[point as usize];
        let choices = std::iter::once(old).chain(self.choices(point));
        let best = choices.min_by_key(|&cell| {
            self.cells[point as usize] = cell;
            let faults = || fan.iter().filter(|&&triangle| self.is_faulty(triangle));
            // A fold is the lesser fault: some physics engines refuse a triangle with no area.
            (faults().filter(|&&triangle| self.face(triangle) == DVec3::ZERO).count(), faults().count())
        });
        self.cells[point as usize] = best.unwrap_or(old);
        self.taken.remove(&old);
        self.taken.insert(self.cells[point as usize]);
    }

    /// The free cells within reach, the nearest first. A neighbour's come last: it is unlikely to use one.
    fn choices(&self, point: u32) -> Vec<IVec3> {
        let exact = self.points[point as usize];
        let distance = |cell: &IVec3| exact.distance(cell.as_dvec3());
        let around = (0..27).map(|at| exact.round().as_ivec3() + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1);
        let mut cells: Vec<IVec3> =
            around.filter(|cell| distance(cell) <= REACH.into() && !self.taken.contains(cell)).collect();
        cells.sort_by_key(|cell| (self.is_foreign(point, *cell), distance(cell).to_bits()));
        cells
    }

    /// So that tiles do not meet near a seam, even ones have the even coordinates across it, and odd ones the odd.
    fn is_foreign(&self, point: u32, cell: IVec3) -> bool {
        let exact = self.points[point as usize];
        let is_shared = exact.cmplt(self.own_box[0]) | exact.cmpgt(self.own_box[1]);
        (is_shared & ((cell ^ self.tile) & 1).cmpne(IVec3::ZERO)).any()
    }

    fn faults(&self) -> impl Iterator<Item = Triangle> + '_ {
        (0..self.triangles.len()).filter(|&index| self.is_faulty(index)).map(|index| self.triangles[index])
    }

    fn is_faulty(&self, index: usize) -> bool {
        self.face(index).dot(self.outwards[index]) <= 0.0 && !self.is_merged(self.triangles[index])
    }

    fn face(&self, index: usize) -> DVec3 {
        area_vector(self.triangles[index].map(|point| self.cells[point as usize].as_dvec3()))
    }

    fn is_merged(&self, triangle: Triangle) -> bool {
        edges(triangle).iter().any(|&[a, b]| self.cells[a as usize] == self.cells[b as usize])
    }
}

fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}
