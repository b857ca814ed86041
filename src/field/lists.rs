//! Tells which spheres shape the field within a box.

use glam::{DAffine3, Vec3};

use super::Program;
use super::extent::Extent;
use super::prune::{Leaf, Octree};

/// One of a scene's sphere lists.
pub(super) struct PlacedList {
    pub tree: Octree,
    pub from_world: DAffine3,
    /// How many world metres one of the list's is, at the least.
    pub unit: f64,
    /// The row of a sphere that starts a fold, and so counts everywhere.
    pub starter: Option<u32>,
}

/// A cube in which all points fold the same spheres of one list.
#[cfg_attr(not(test), expect(dead_code))]
pub(crate) struct SphereCell<'a> {
    /// Which of the scene's lists, counted in the order of the fold.
    pub list: usize,
    /// The lowest corner and the side, in the list's own space.
    pub cube: [f32; 4],
    /// In world metres. No point of the cube is nearer than this to a sphere of a list that adds or subtracts.
    pub clearance: f32,
    /// The rows of [`Program::tables`] that are folded, in order. Hash what they hold: they shift when a sphere is added.
    pub rows: &'a [u32],
}

impl Program {
    /// Visits the cells of every sphere list that meet a box of the world, in an order that follows from their cubes.
    ///
    /// Two programs that differ only in their spheres, and whose cells here have the same cubes and the same
    /// spheres, give the same bits at every point of the box that is within the lattice's walls.
    #[cfg_attr(not(test), expect(dead_code))]
    pub fn sphere_cells(&self, [low, high]: [Vec3; 2], mut visit: impl FnMut(SphereCell<'_>)) {
        let (centre, half) = (low.as_dvec3().midpoint(high.as_dvec3()), (high - low).as_dvec3() / 2.0);
        let mut all_rows = Vec::new();
        for (list, placed) in self.lists.iter().enumerate() {
            let within = Extent::of_round_box(placed.from_world, centre, half, (4.0 * self.lattice.grain).into());
            placed.tree.leaves(&self.cells, within, |Leaf { cube, floor, rows }| {
                all_rows.clear();
                all_rows.extend(placed.starter.iter().chain(rows));
                let clearance = if placed.starter.is_some() { 0.0 } else { floor.max(0.0) * placed.unit as f32 };
                visit(SphereCell { list, cube: cube.corner.extend(cube.side).into(), clearance, rows: &all_rows });
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::Purpose;
    use crate::scene::{Scene, Shape};

    /// A row of heaps along the world's z.
    fn cells_around(spheres: Vec<[f32; 4]>, z: f32) -> Vec<(usize, [f32; 4], f32, Vec<[u32; 4]>)> {
        let list = Shape::metaballs(spheres).rotation([0.0, -90.0, 0.0]).scale([2.0; 3]);
        let scene = Scene::new().voxel(0.125).bounds([-2.0, -2.0, -2.0], [2.0, 2.0, 82.0]).shape(list);
        let (program, mut cells) = (Program::new(&scene, Purpose::BakingInSoftware).unwrap(), Vec::new());
        program.sphere_cells([-1.0, 1.0].map(|reach| Vec3::Z * z + reach), |cell| {
            let spheres = cell.rows.iter().map(|&row| program.tables[row as usize]).collect();
            cells.push((cell.list, cell.cube, cell.clearance, spheres));
        });
        cells
    }

    #[test]
    fn an_edit_shows_only_in_the_cells_around_it() {
        let before: Vec<[f32; 4]> = (0..80).map(|index| [index as f32 / 2.0, 0.0, 0.0, 0.4]).collect();
        let mut after = before[1..].to_vec();
        after[59][1] = 0.01;
        for (z, is_same) in [(0.0, false), (30.0, true), (60.0, false)] {
            assert_eq!(cells_around(before.clone(), z) == cells_around(after.clone(), z), is_same, "at {z}");
        }
    }
}
