//! An octree whose leaves list the steps of a run that can matter there, in their order.
//!
//! Its cells are the cubes whose side is a power of two and whose corners are multiples of it. Each starts from its
//! parent's list, as in Keeter, "Massively Parallel Rendering of Complex Closed-Form Implicit Surfaces" (2020). Whether
//! a cell is split follows from its own list, so an edit changes the tree only where the edited step could matter.
//!
//! Among many shapes, a list is right only for results that are not much larger than its cell, and points to an
//! ancestor's for the others. So the tree grows with the surface, and not with the space around it.

mod bounds;
mod grow;
mod list;
mod memo;
mod relevant;
mod sieve;
#[cfg(test)]
mod tests;
mod write;

use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec3;

use self::grow::Grower;
use self::list::{List, Tier};
pub(crate) use self::memo::Memo;
pub(super) use self::relevant::{Relevant, matters, relevant};
pub(super) use self::sieve::{Demand, Window};
use self::write::Writer;
use super::extent::Extent;
use super::lattice::power_of_two_below;
use super::step::Run;
use super::{Lattice, bits};
use crate::error::Result;

const LEAF: u32 = 1 << 31;
/// Up to here, float32 holds a cell's number exactly.
const MOST_CELLS_FROM_ORIGIN: f64 = (1 << 21) as f64;
/// In voxels, how far outside a cell a trail or an imprint is still listed. Culling by a wider ball must allow for the
/// deepest of them all, so this is more than a brick's radius.
const PRESS_MARGIN: f32 = 16.0;

/// What all of a program's indexes are made with.
#[derive(Clone, Copy)]
pub(super) struct Pruner<'a> {
    pub lattice: &'a Lattice,
    /// In the space of the steps.
    pub voxel: f32,
    /// Cells are made as if for voxels this many times as large.
    pub coarseness: f32,
    /// For all of `cells`, and whether that was too few.
    pub most_words: usize,
    pub is_overrun: &'a AtomicBool,
    pub memo: Option<&'a Memo>,
}

pub(super) struct Index {
    /// What `list_at` needs.
    pub rows: [[u32; 4]; 3],
    /// The row of the step that all lists hold alone, or zero.
    pub only_step: u32,
    /// The values that the run leaves alone wherever it can be asked, packed. Zero if there are none.
    pub clear: u32,
    /// Whether any list is right for some results only.
    pub has_tiers: bool,
    /// Of the dearest leaf.
    pub greatest_cost: f32,
    root: (Cube, u32),
    domain: Extent,
}

#[derive(Clone, Copy)]
pub(super) struct Cube {
    corner: Vec3,
    side: f32,
}

/// What a run's lists must be good for.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub domain: Extent,
    pub outside: Outside,
    /// The results that matter at all, and about the greatest that is often asked for.
    pub window: Window,
    pub near: f32,
    pub has_materials: bool,
}

/// The list for points outside the domain.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outside {
    /// Nothing asks there.
    Unused,
    Empty,
    Whole,
}

impl Pruner<'_> {
    pub fn is_overrun(self) -> bool {
        self.is_overrun.load(Ordering::Relaxed)
    }

    /// For a space whose metre is this many of the world's.
    pub fn scaled(self, unit: f64) -> Self {
        Self { voxel: (f64::from(self.voxel) / unit) as f32, ..self }
    }

    pub fn press_margin(self) -> f32 {
        PRESS_MARGIN * self.voxel
    }

    /// Appends a run's tree to `cells`.
    pub fn index(self, run: &Run, need: Need, cells: &mut Vec<u32>) -> Result<Index> {
        let Need { domain, window, near, has_materials, outside } = need;
        let furthest = domain.min.abs().max(domain.max.abs()).max_element();
        let voxel = self.voxel.max((furthest / MOST_CELLS_FROM_ORIGIN) as f32).clamp(1e-20, 1e20) * self.coarseness;
        let grower = Grower {
            run,
            domain,
            voxel,
            splits_crowds: self.coarseness == 1.0,
            near,
            has_materials,
            margins: [self.voxel / self.lattice.voxel * self.lattice.gradient_step(), self.press_margin()],
            paths: cells,
            memo: self.memo,
            // The grid takes a quarter more, and the list for outside a few words an item.
            words_left: (self.most_words.saturating_sub(cells.len() + 2 * run.items.len()) / 4 * 3).into(),
        };
        let root = grower.root(window);
        let (cube, clear, within) = (root.cube, root.clear, root.members.clone());
        let tree = grower.trunk(root);
        if grower.is_overrun() {
            self.is_overrun.store(true, Ordering::Relaxed);
            let cause = "the shapes overlap too much for their index to fit the backend's buffers: use fewer, or smaller blends";
            return Err(self.lattice.origin.file().too_large(cause));
        }

        let (start, tier, mut writer) = (cells.len(), Tier { window, longer: 0 }, Writer { run, cells });
        let asked = if outside == Outside::Whole { (0..run.items.len() as u32).collect() } else { within };
        let beyond = writer.list(asked.iter().copied().filter(|_| outside != Outside::Empty), tier);
        let (root, greatest_cost) = writer.tree(&tree, tier, beyond);
        let has_tiers = tree.has_tiers();
        // Freeing it takes long enough to be left to another thread.
        rayon::spawn(move || drop(tree));

        let (finest, grid) = (power_of_two_below(voxel), writer.start_grid(beyond));
        let (first, size, side) = writer.grid((cube, root), domain, finest, grid - start);
        let only_list = match outside {
            // The root was pruned for the domain alone, which the grid reaches past.
            Outside::Whole if root >= LEAF => beyond,
            Outside::Unused if root >= LEAF => root - LEAF,
            _ => 0,
        };
        let corner = cube.corner / finest + first.as_vec3() * (side / finest);
        let steps = [asked.first(), asked.last()].map(|member| member.map(|&member| run.items[member as usize].step));
        Ok(Index {
            rows: [
                bits(corner.extend(finest.recip()).into()),
                [grid as u32, ((side / finest) as u32).max(1).ilog2(), only_list, 0],
                size.extend(0).into(),
            ],
            only_step: steps[0].filter(|_| steps[0] == steps[1]).map_or(0, |step| run.first_row + run.rows_each * step),
            clear: if outside == Outside::Unused && clear.low < 0.0 && 0.0 < clear.high { clear.packed() } else { 0 },
            has_tiers,
            greatest_cost,
            root: (cube, root),
            domain,
        })
    }
}

impl Index {
    pub fn members_at(&self, run: &Run, cells: &[u32], point: Vec3) -> Vec<u32> {
        let mut members = Vec::new();
        self.leaves(cells, Extent::around([point.as_dvec3()])).for_each(|(_, list)| list.members(run, &mut members));
        members
    }

    /// The leaves that meet both a box and the domain, in an order that follows from their cubes.
    pub fn leaves<'a>(&self, cells: &'a [u32], within: Extent) -> impl Iterator<Item = (Cube, List<'a>)> + use<'a> {
        let within = within.within(self.domain);
        let is_within = move |&(cube, _): &(Cube, u32)| cube.meets(within);
        let mut nodes = Vec::from_iter(Some(self.root).filter(is_within));
        std::iter::from_fn(move || {
            loop {
                let (cube, node) = nodes.pop()?;
                if node >= LEAF {
                    return Some((cube, List { cells, start: node - LEAF }));
                }
                nodes.extend(
                    (0..8).map(|octant| (cube.eighth(octant), cells[node as usize + octant])).filter(is_within),
                );
            }
        })
    }
}

impl Cube {
    fn eighth(self, octant: usize) -> Self {
        let side = self.side / 2.0;
        Self { corner: self.corner + Vec3::from([0, 1, 2].map(|axis| (octant >> axis & 1) as f32)) * side, side }
    }

    fn extent(self) -> Extent {
        Extent { min: self.corner.as_dvec3(), max: self.corner.as_dvec3() + f64::from(self.side) }
    }

    /// Its high faces belong to its neighbours.
    fn meets(self, extent: Extent) -> bool {
        let own = self.extent();
        own.min.cmple(extent.max).all() && own.max.cmpgt(extent.min).all()
    }
}
