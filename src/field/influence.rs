//! Digests what can shape the field within a box, and nothing else.
//!
//! Only values up to some *level* matter there. The fold is read backwards, because each join that stays widens the
//! window in which the steps before it matter.

use glam::{DVec2, Vec3, Vec3Swizzles};

use super::Program;
use super::extent::Extent;
use super::prune::{self, Demand, Relevant, Window};
use super::step::{Run, Step};
use crate::digest::Digest;
use crate::scene::Image;

/// In pixels, for a bicubic sample and for rounding.
const IMAGE_MARGIN: f64 = 3.0;
/// In voxels. Larger cells would make a key depend on shapes far from its tile, and with smaller ones it takes longer.
const SMALL_CELL: f32 = 16.0;

impl Program {
    /// Of all shapes, wherever they are.
    pub fn digest(&self) -> Digest {
        let (mut words, mut forms, mut data) = (Vec::new(), rustc_hash::FxHashSet::default(), Vec::new());
        for run in self.sections.iter().map(|section| &section.run) {
            run.describe(0..run.items.len() as u32, &mut words);
            for Step { form, .. } in &run.steps {
                let path = form.path();
                if (path.is_some() || form.image.is_some()) && forms.insert(std::sync::Arc::as_ptr(form)) {
                    data.push((
                        path.map(|path| path.hash),
                        form.image.as_ref().map(|it| Digest::of_values(&it.grid.words)),
                    ));
                }
            }
        }
        Digest::of((Digest::of_values(&words), data))
    }

    /// Where two fields agree on this, and one stays within ±`level` in the box, they agree to the bit, materials too.
    pub fn digest_within(&self, [min, max]: [Vec3; 2], level: f32) -> Digest {
        let extent = Extent { min: min.as_dvec3(), max: max.as_dvec3() };
        let (window, has_materials) = (Window { low: -level, high: level }, self.look.materials.len() > 1);
        let (mut demand, mut parts) = (Demand { window, has_materials, is_cut_open: false }, Vec::new());
        for section in self.sections.iter().rev() {
            let (run, small) = (&section.run, SMALL_CELL * self.lattice.voxel);
            let Relevant { members, chains, pictured_in_chains, before } =
                prune::relevant((run, section.index.as_ref()), &self.cells, extent, small, demand);
            let mut words = Vec::new();
            run.describe(members.iter().copied(), &mut words);
            let pictures = members.iter().chain(&pictured_in_chains).filter_map(|&member| picture(run, member, extent));
            if !(words.is_empty() && chains.is_empty()) {
                parts.push((Digest::of_values(&words), Digest::of_values(&chains), Vec::from_iter(pictures)));
            }
            demand = before;
        }
        Digest::of(parts)
    }
}

/// Of the pixels or the stretch of path that an item reads in a box.
fn picture(run: &Run, member: u32, extent: Extent) -> Option<Digest> {
    let step = run.step(&run.items[member as usize]);
    Some(match step.form.path() {
        Some(path) => Digest::of_values(&path.near(step.local(extent))),
        None => Digest::of_values(&pixels_under(step.form.image.as_ref()?, step.local(extent))),
    })
}

/// Past an image's edge, its outermost pixels stand in.
fn pixels_under(image: &Image, local: Extent) -> Vec<f32> {
    let size = DVec2::new(image.grid.columns as f64, image.grid.rows() as f64);
    let [low, high] = [(local.min, -IMAGE_MARGIN), (local.max, IMAGE_MARGIN)].map(|(corner, margin)| {
        let share = corner.xz() / DVec2::from(image.size.map(f64::from)) + 0.5;
        (share * size + margin).max(DVec2::ZERO).min(size - 1.0).as_usizevec2()
    });
    (low.y..=high.y).flat_map(|row| image.grid.values(row, low.x..high.x + 1)).collect()
}
