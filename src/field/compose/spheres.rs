//! Sphere lists: their rows, their octrees, and the call that folds them.

use glam::Vec3;

use super::{Composer, Distance, Frame, bits, signs};
use crate::field::extent::Extent;
use crate::field::{PrunedList, Purpose, prune, unit};
use crate::scene::{Kind, Op, Shape};

/// Pruning as if for voxels this much larger is several times as quick, and costs a GPU little.
const HARDWARE_COARSENESS: f64 = 4.0;

impl Composer<'_> {
    pub(super) fn spheres(
        &mut self,
        shape: &Shape,
        spheres: &[[f32; 4]],
        so_far: Option<Distance>,
        frame: &Frame,
        blend: &str,
    ) -> Distance {
        let p = &frame.point;
        let shift = self.shift(1.0, frame, unit(shape));
        let first_row = self.tables.len() as u32;
        self.tables.extend(spheres.iter().copied().chain([prune::padding(shape.op)]).map(bits));

        // Where the list starts the fold, its first sphere does, whatever the operator. Adding it to nothing is the
        // same, and lets it be pruned.
        let so_far = so_far.or_else(|| (shape.op == Op::Add).then(|| self.step("1e24", 1.0, &frame.material)));
        let skipped = usize::from(so_far.is_none());
        let octree = self.octree(shape, spheres, skipped, first_row, frame);
        let so_far = so_far.unwrap_or_else(|| {
            let first = format!("listed_sphere({p}, numbers[{octree}u + 1u].z - 1u, vec2f({blend}.z, {shift}))");
            self.step(&first, 1.0, &frame.material)
        });
        let (outer, inner) = signs(shape.op);
        let measure = format!("vec2f({inner}{blend}.z, {outer}{shift})");
        let onto = |start: &str| format!("add_spheres({start}, {p}, {octree}u, {measure}, {blend}.xy)");
        let start = format!("{outer}{}", so_far.name);
        let share = format!("share_in_join({start}, {}, {blend}.xy)", onto("1e12"));
        let weights =
            self.mixed(&so_far, if shape.keeps_material() { &so_far.weights } else { &frame.material }, &share);
        self.step(&format!("{outer}{}", onto(&start)), so_far.slope.max(1.0), &weights)
    }

    /// Prunes a list, and returns the first of three rows that describe its tree.
    fn octree(&mut self, shape: &Shape, spheres: &[[f32; 4]], skipped: usize, row: u32, frame: &Frame) -> usize {
        let (spheres, first_row) = (&spheres[skipped..], row + skipped as u32);
        let [low, high] = self.lattice.walls.map(|wall| wall.as_dvec3());
        let coarseness = if self.purpose == Purpose::BakingInSoftware { 1.0 } else { HARDWARE_COARSENESS };
        let list = prune::List {
            spheres,
            first_row,
            blend: (f64::from(shape.blend) / unit(shape)) as f32,
            sign: if shape.op == Op::Intersect { -1.0 } else { 1.0 },
            voxel: (f64::from(self.lattice.voxel) * coarseness / frame.unit) as f32,
            domain: Extent::of_round_box(
                frame.from_world,
                (low + high) / 2.0,
                (high - low) / 2.0,
                self.lattice.voxel.into(),
            ),
            budget: prune::budget(spheres.len(), self.spheres_in_scene),
            memo: self.memo,
        };
        let tree = list.build(&mut self.cells);
        self.numbers.push(bits(Vec3::extend(tree.corner, tree.finest_cells_per_metre).into()));
        self.numbers.push([tree.grid, tree.levels_below_grid, first_row, 0]);
        self.numbers.push(tree.grid_size.extend(0).into());
        self.lists.push(PrunedList { tree, starts_with_first: skipped > 0 });
        self.numbers.len() - 3
    }
}

pub(super) fn count(shapes: &[Shape]) -> usize {
    let within = |shape: &Shape| match &shape.kind {
        Kind::Metaballs { spheres, .. } => spheres.len(),
        other => count(other.children()),
    };
    shapes.iter().map(within).sum()
}
