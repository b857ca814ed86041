//! Tells whether a tile would come out as it did before, without baking it.
//!
//! A tile follows from the settings, from the field's signs within it, and from the answers to its questions. So its
//! key digests the settings, and all that can change a value in a box around both, up to the greatest that it met.

use glam::{IVec3, Vec3};

use super::recipe::{Made, Recipe};
use super::sight::Sight;
use crate::digest::Digest;
use crate::error::Result;
use crate::export::{Format, Stamp};
use crate::field::Region;
use crate::mesh::Watcher;
use crate::scene::Material;

pub(super) struct Keys<'a> {
    recipe: &'a Recipe,
    /// All that decides the field's bits, beside the scene.
    pub evaluator: String,
    settings: Digest,
    /// Of the above, and of the shader where that can change any bit.
    shared: Digest,
}

impl<'a> Keys<'a> {
    pub fn new(recipe: &'a Recipe) -> Self {
        let adapter = &recipe.field.adapter;
        let (program, Format { export, step, materials, is_tiled, is_tree, daylight: _ }) =
            (&recipe.field.program, &recipe.format);
        let (lattice, is_cpu) = (&program.lattice, adapter.api == "cpu");
        let device =
            if is_cpu { format!("CPU ({})", std::env::consts::ARCH) } else { format!("{adapter}, {}", adapter.driver) };
        let evaluator =
            format!("dunebake {} ({}) on {device}", env!("CARGO_PKG_VERSION"), env!("DUNEBAKE_SOURCE_HASH"));
        let materials =
            Vec::from_iter(materials.iter().map(|(name, material)| (name, material.as_ref().map(Material::digest))));
        let materials = (
            materials,
            export.name.is_some() && *is_tiled,
            program.is_exact(),
            program.has_paint,
            lattice.triangles.is_some(),
        );
        let caps = lattice.is_capped.then_some(lattice.bounds.map(<[f32; 3]>::from));
        let settings = (
            lattice.voxel,
            &lattice.tolerances,
            lattice.shading,
            lattice.grain,
            caps,
            program.look.roam,
            export.digest(),
            (step, is_tree),
            materials,
        );
        // A driver may round the same formula differently within another shader.
        let shader = (!is_cpu).then_some((&program.wgsl, &program.look.wgsl));
        let settings = Digest::of(settings);
        Self { recipe, shared: Digest::of((&evaluator, settings, shader)), evaluator, settings }
    }

    /// Of all that decides the bake, but the evaluator.
    pub fn scene(&self) -> Digest {
        let lattice = &self.recipe.field.program.lattice;
        Digest::of((
            self.settings,
            [lattice.region.first, lattice.region.last].map(<[i32; 3]>::from),
            lattice.walls.map(<[f32; 3]>::from),
            lattice.tile_size.to_array(),
            self.recipe.field.program.digest(),
        ))
    }

    pub fn make(&self, index: IVec3, region: Region, watcher: &(dyn Watcher + Sync)) -> Result<(Stamp, Made)> {
        self.stamped(region, |sight| self.recipe.make(index, region, watcher, Some(sight)))
    }

    /// The stamp covers all that `make` looks at of the field.
    pub fn stamped(&self, region: Region, make: impl FnOnce(&Sight) -> Result<Made>) -> Result<(Stamp, Made)> {
        let sight = Sight::new();
        let made = make(&sight)?;
        let (seen, level) = sight.into_voxels_and_level(&self.recipe.field.program.lattice);
        Ok((Stamp { key: self.key(region, seen, level), seen, level: Some(level) }, made))
    }

    pub fn still_holds(&self, stamp: &Stamp, region: Region) -> bool {
        stamp.level.is_some_and(|level| self.key(region, stamp.seen, level) == stamp.key)
    }

    fn key(&self, region: Region, seen: Option<[[i32; 3]; 2]>, level: f32) -> Digest {
        let (program, lattice) = (&self.recipe.field.program, &self.recipe.field.program.lattice);
        let [first, last] = seen.map_or([region.first, region.last], |seen| seen.map(IVec3::from));
        let (first, last) = (first.min(region.first - 2), last.max(region.last + 2));

        // Where the lattice ends within the box, so that a wall which moves into it is noticed too.
        let Region { first: lowest, last: highest } = lattice.region;
        let within = Region { first: first.clamp(lowest, highest - 1), last: last.clamp(lowest + 1, highest) };
        let walls = [within.first.cmpeq(lowest), within.last.cmpeq(highest)].map(|sides| sides.bitmask());
        let seams = [region.first.cmpgt(lowest), region.last.cmplt(highest)].map(|sides| sides.bitmask());
        let corners: [Vec3; 2] = [within.first, within.last].map(|corner| lattice.point(corner));
        let tile = [region.first, region.last].map(|corner| lattice.point(corner));

        let influences = program.digest_within([corners[0] - lattice.voxel, corners[1] + lattice.voxel], level);
        let (cells, boxes) = ([region.first, region.last], [tile, corners].map(|it| it.map(<[f32; 3]>::from)));
        Digest::of((self.shared, cells.map(<[i32; 3]>::from), boxes, seams, walls, level, influences))
    }
}
