//! Tells whether a tile would come out as it did before, without baking it.
//!
//! A tile follows from the settings, from where its surface may be, and from the field's answers. So its key digests
//! the first two, and all that can shape the field in a box around its surface and around the questions that it asked.

use glam::{IVec3, Vec3};

use super::recipe::{Made, Recipe};
use super::sight::Sight;
use crate::backend::{Adapter, BRICK, Range};
use crate::digest::Digest;
use crate::error::Result;
use crate::export::{Format, Stamp};
use crate::field::{Influences, Region};
use crate::mesh::{self, Watcher};
use crate::scene::{Material, Scene};

/// A box is searched in blocks of at least this side in voxels, and at most this many to its side.
const BLOCK: i32 = 2 * BRICK;
const MOST_BLOCKS: i32 = 16;

pub(super) struct Keys<'a> {
    recipe: &'a Recipe,
    influences: Influences<'a>,
    /// All that decides the field's bits, beside the scene.
    pub evaluator: String,
    settings: Digest,
    /// Of the above, and of the shader where that can change any bit.
    shared: Digest,
}

impl<'a> Keys<'a> {
    pub fn new(recipe: &'a Recipe, scene: &'a Scene, adapter: &Adapter) -> Self {
        let (program, Format { export, step, materials }) = (&recipe.field.program, &recipe.format);
        let (lattice, is_cpu) = (&program.lattice, adapter.api == "cpu");
        let device =
            if is_cpu { format!("CPU ({})", std::env::consts::ARCH) } else { format!("{adapter}, {}", adapter.driver) };
        let evaluator =
            format!("dunebake {} ({}) on {device}", env!("CARGO_PKG_VERSION"), env!("DUNEBAKE_SOURCE_HASH"));
        let materials = Vec::from_iter(materials.iter().map(|(name, material)| (name, material_digest(material))));
        let caps = lattice.is_capped.then_some(lattice.bounds);
        let settings =
            (lattice.voxel, &lattice.tolerances, lattice.grain, caps, program.look.roam, export, step, materials);
        // A driver may round the same formula differently within another shader.
        let shader = (!is_cpu).then_some((&program.wgsl, &program.look.wgsl));
        let (settings, influences) = (Digest::of(settings), Influences::new(scene, program));
        Self { recipe, influences, shared: Digest::of((&evaluator, settings, shader)), evaluator, settings }
    }

    /// Of all that decides the bake, but the evaluator.
    pub fn scene(&self) -> Digest {
        let lattice = &self.recipe.field.program.lattice;
        Digest::of((self.settings, lattice.region, lattice.walls, lattice.tile_size, self.influences.everywhere()))
    }

    pub fn make(&self, index: IVec3, region: Region, watcher: &(dyn Watcher + Sync)) -> Result<(Stamp, Made)> {
        let sight = Sight::new();
        let made = self.recipe.make(index, region, watcher, Some(&sight))?;
        let seen = sight.into_voxels(&self.recipe.field.program.lattice);
        Ok((Stamp { key: self.key(region, seen)?, seen }, made))
    }

    pub fn still_holds(&self, stamp: &Stamp, region: Region) -> Result<bool> {
        Ok(self.key(region, stamp.seen)? == stamp.key)
    }

    fn key(&self, region: Region, seen: Option<[[i32; 3]; 2]>) -> Result<Digest> {
        let lattice = &self.recipe.field.program.lattice;
        let crossed =
            self.ranges(region)?.into_iter().filter(|(_, range)| mesh::may_cross(range)).map(|(block, _)| block);
        let seen = seen.map(|[first, last]| Region { first: first.into(), last: last.into() });
        let join = |a: Region, b: Region| Region { first: a.first.min(b.first), last: a.last.max(b.last) };
        let Some(Region { first, last }) = crossed.chain(seen).reduce(join) else { return Ok(self.shared) };

        // Where the lattice ends within the box, so that a wall which moves into it is noticed too.
        let Region { first: lowest, last: highest } = lattice.region;
        let within = Region { first: first.clamp(lowest, highest - 1), last: last.clamp(lowest + 1, highest) };
        let walls = [within.first.cmpeq(lowest), within.last.cmpeq(highest)].map(|sides| sides.bitmask());
        let seams = [region.first.cmpgt(lowest), region.last.cmplt(highest)].map(|sides| sides.bitmask());
        let corners: [Vec3; 2] = [within.first, within.last].map(|corner| lattice.point(corner));
        let tile = [region.first, region.last].map(|corner| lattice.point(corner));

        let greatest = self.ranges(within)?.iter().map(|(_, it)| it.greatest.max(-it.least)).fold(0.0, f32::max);
        // In coarse steps, so that a small change far away seldom shows.
        let level = f32::from_bits((greatest.to_bits() | 0x003f_ffff).min(f32::MAX.to_bits()));
        let influences = self.influences.within([corners[0] - lattice.voxel, corners[1] + lattice.voxel], level);
        Ok(Digest::of((self.shared, region, tile, seams, corners, walls, level, influences)))
    }

    fn ranges(&self, region: Region) -> Result<Vec<(Region, Range)>> {
        let field = &self.recipe.field;
        let blocks =
            Vec::from_iter(region.blocks(BLOCK * (1 + (region.size().max_element() - 1) / (BLOCK * MOST_BLOCKS))));
        let ranges = mesh::ranges(&field.program.lattice, &*field.evaluator, &blocks)?;
        Ok(blocks.into_iter().zip(ranges).collect())
    }
}

/// Goes by what its maps hold, wherever they are.
fn material_digest(material: &Material) -> Digest {
    let finest = material.maps.each_ref().map(|map| map.as_ref()?.levels.first());
    let maps = finest.map(|level| level.map(|level| (level.columns, Digest::of_values(&level.texels))));
    Digest::of((Material { maps: Default::default(), ..material.clone() }, maps))
}
