//! Foresees the size of a bake from a few small parts of it.

use std::collections::BTreeMap;

use glam::IVec3;
use rayon::prelude::*;

use super::Field;
use crate::error::{Error, Result};
use crate::export;
use crate::field::Region;
use crate::mesh::{self, Meshed, Survey};
use crate::scene::Textures;

const PARTS: usize = 24;
const PART_CELLS: i32 = 128;
/// What a tile needs while it is being meshed.
const BYTES_PER_BRICK: f64 = 3500.0;
const BYTES_PER_NET_TRIANGLE: f64 = 350.0;
const BYTES_PER_TEXEL: f64 = 64.0;
/// What a mesh needs until it is written: half a vertex and three indices.
const BYTES_PER_TRIANGLE: f64 = 38.0;
/// The program itself, and the octrees while they grow.
const BASE_BYTES: f64 = 16e6;
const GROWING_BYTES_PER_CELL: f64 = 4.0;
const TRIANGLES_PER_SEAM_STEP: f64 = 2.0;

/// About how large a bake will be. Coarse levels are the least certain, since seams set their floor.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// For each level, the finest first.
    pub triangles: Vec<u64>,
    /// The peak, with the baker's number of threads, and without what a GPU's driver takes.
    pub memory_bytes: u64,
    /// Of the .glb.
    pub file_bytes: u64,
    /// Whether that is within the 4 GiB that a .glb can hold.
    pub fits_glb: bool,
}

impl Field {
    /// Estimates a bake without doing it. Fails as the bake would if the lattice is too large, and
    /// often if a sample is NaN or there is no surface.
    pub fn estimate(&self) -> Result<Estimate> {
        self.pool.install(|| {
            let (lattice, evaluator) = (&self.program.lattice, &*self.evaluator);
            let survey = Survey::new(lattice, evaluator)?;
            survey.check_limits(lattice, self.program.is_bounded)?;
            if survey.examples.is_empty() && survey.is_complete {
                return Err(Error::NoSurface { place: lattice.origin.file() });
            }
            let regions: Vec<Region> = lattice.tiles().map(|(_, region)| region).collect();
            let tiles = mesh::may_have_surface(lattice, evaluator, &regions)?.into_iter().filter(|&may| may).count();
            Ok(self.extrapolate(&self.mesh_parts(&survey)?, &survey, tiles.max(1)))
        })
    }

    /// What a bake holds from its start to its end.
    pub(super) fn fixed_bytes(&self) -> f64 {
        BASE_BYTES + self.program.cells.len() as f64 * GROWING_BYTES_PER_CELL + self.program.bytes() as f64
    }

    /// The most that one tile needs while it is baked, which is when none of its net can be thinned.
    pub(super) fn working_bytes(&self, tile: Region, textures: Textures) -> Result<f64> {
        let survey = Survey::new(&self.program.lattice.part(tile), &*self.evaluator)?;
        let meshing = survey.crossed_bricks * BYTES_PER_BRICK + 2.0 * survey.surface_cells * BYTES_PER_NET_TRIANGLE;
        let texels = match textures {
            Textures::Absent => 0.0,
            Textures::Size(side) => f64::from(side).powi(2),
            Textures::Density(texels) => survey.surface_cells * f64::from(texels * self.program.lattice.voxel).powi(2),
        };
        Ok(meshing + texels * BYTES_PER_TEXEL)
    }

    /// About what one tile does need, judging by a few parts of it.
    pub(super) fn likely_bytes(&self, tile: Region) -> Result<f64> {
        let survey = Survey::new(&self.program.lattice.part(tile), &*self.evaluator)?;
        Ok(meshing_bytes(&self.mesh_parts(&survey)?, &survey))
    }

    /// Meshes the parts that hold some example bricks. Each comes with the share of all bricks that it stands for.
    fn mesh_parts(&self, survey: &Survey) -> Result<Vec<(f64, Meshed)>> {
        let lattice = &self.program.lattice;
        let examples = &survey.examples[..PARTS.min(survey.examples.len())];
        let mut shares = BTreeMap::new();
        for brick in examples {
            let first = lattice.region.first + (brick - lattice.region.first) / PART_CELLS * PART_CELLS;
            *shares.entry(first.to_array()).or_insert(0.0) += 1.0 / examples.len() as f64;
        }
        let meshed = shares.into_par_iter().map(|(first, share)| {
            let first = IVec3::from(first);
            let region = Region { first, last: (first + PART_CELLS).min(lattice.region.last) };
            Ok((share, mesh::tile(&lattice.part(region), &self.program, region, &*self.evaluator, &())?))
        });
        meshed.collect()
    }

    fn extrapolate(&self, parts: &[(f64, Meshed)], survey: &Survey, tiles: usize) -> Estimate {
        let at_level = |level| {
            total(parts, survey, |part| part.levels.get(level).map_or(0, |mesh: &mesh::Mesh| mesh.indices.len() / 3))
        };
        // Seams keep level 0's detail at every level. Their share is like that of a square's edges.
        let (finest, across) = (at_level(0), (tiles as f64).sqrt());
        let at_seams = TRIANGLES_PER_SEAM_STEP * finest.sqrt() * (across - 1.0);
        let levels = 0..self.program.lattice.tolerances.len();
        let scale = self.program.lattice.triangles.map_or(1.0, |budget| budget as f64 / finest.max(1.0));
        let triangles = Vec::from_iter(levels.map(|level| (scale * (at_level(level) + at_seams).min(finest)) as u64));
        let materials = self.program.look.materials.len();
        let per_tile = triangles.iter().map(|&count| count as usize / tiles);
        let file_bytes = per_tile.map(|count| export::mesh_bytes(count.div_ceil(2), 3 * count, materials)).sum::<u64>()
            * tiles as u64;

        let working = meshing_bytes(parts, survey) * (self.pool.current_num_threads() as f64 / tiles as f64).min(1.0);
        let memory_bytes =
            (self.fixed_bytes() + working + triangles.iter().sum::<u64>() as f64 * BYTES_PER_TRIANGLE) as u64;
        Estimate { triangles, memory_bytes, file_bytes, fits_glb: file_bytes <= export::MAX_BYTES }
    }
}

/// Over all of a survey's bricks.
fn total(parts: &[(f64, Meshed)], survey: &Survey, count: impl Fn(&Meshed) -> usize) -> f64 {
    let per_brick = parts.iter().map(|(share, part)| share * count(part) as f64 / part.bricks.max(1) as f64);
    per_brick.sum::<f64>() * survey.crossed_bricks
}

/// If they were all one tile.
fn meshing_bytes(parts: &[(f64, Meshed)], survey: &Survey) -> f64 {
    survey.crossed_bricks * BYTES_PER_BRICK + total(parts, survey, |part| part.net_triangles) * BYTES_PER_NET_TRIANGLE
}
