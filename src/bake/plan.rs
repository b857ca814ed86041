//! Which tiles a job bakes, and how many at once.

use glam::{IVec3, Vec3};

use super::recipe::Recipe;
use super::tree;
use crate::error::{Place, Result, Warning};
use crate::field::{Lattice, Region};
use crate::mesh::{self, Survey};

/// The largest of this many tiles stands for all, when their memory is estimated.
const SURVEYED_TILES: usize = 8;
pub(super) const ASTRAY: &str = "the region lies outside the bounds";

/// The part of a world that a job is for, and the memory that it may use.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scope {
    pub region: Option<[[f32; 3]; 2]>,
    /// Its number from one, and how many there are.
    pub shard: Option<[u32; 2]>,
    pub memory: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub index: IVec3,
    pub region: Region,
    /// Whether it is within the job's scope.
    pub is_chosen: bool,
}

pub(super) struct Plan {
    /// Every tile of the world that may have surface.
    pub sites: Vec<Site>,
    pub tiles_at_once: usize,
    /// Whether the region meets no tile at all.
    pub is_astray: bool,
    pub warnings: Vec<Warning>,
}

impl Scope {
    pub fn is_part(&self) -> bool {
        self.region.is_some() || self.shard.is_some()
    }

    pub fn validate(&self) -> Result<()> {
        match *self {
            Self { shard: Some([number, count]), .. } if !(1..=count).contains(&number) => {
                Err(Place::default().invalid(format!("there is no shard {number}/{count}: they count from 1")))
            }
            Self { region: Some([min, max]), .. } if !Vec3::from(min).cmple(max.into()).all() => {
                Err(Place::default().invalid(format!("the region's lowest corner, {min:?}, is not below {max:?}")))
            }
            _ => Ok(()),
        }
    }

    /// Shards take turns over all tiles, with surface or without, so that an edit moves none to another shard.
    fn holds(&self, ordinal: u32, tile: Region, lattice: &Lattice) -> bool {
        let meets = |[min, max]: [Vec3; 2]| {
            let [low, high] = [tile.first, tile.last].map(|corner| lattice.point(corner));
            // A region that only touches a tile leaves it out, unless it is flat.
            ((min.cmplt(high) & max.cmpgt(low)) | (min.cmpeq(max) & min.cmpge(low) & min.cmple(high))).all()
        };
        self.shard.is_none_or(|[number, count]| ordinal % count == number - 1)
            && self.region.is_none_or(|corners| meets(corners.map(Vec3::from)))
    }
}

impl Plan {
    /// Refuses a job that is too large.
    pub fn new(recipe: &Recipe, scope: &Scope) -> Result<Self> {
        let (program, evaluator) = (&recipe.field.program, &*recipe.field.evaluator);
        let lattice = &program.lattice;
        evaluator.warm_up()?;
        let site =
            |(ordinal, (index, region))| Site { index, region, is_chosen: scope.holds(ordinal, region, lattice) };
        let mut sites: Vec<Site> = match scope.shard.filter(|_| recipe.format.is_tree) {
            Some([_, count]) => tree::blocks(lattice, count).into_iter().zip(lattice.tiles()).map(site).collect(),
            None => (0..).zip(lattice.tiles()).map(site).collect(),
        };
        let is_astray = scope.shard.is_none() && !sites.iter().any(|site| site.is_chosen);
        let regions: Vec<Region> = sites.iter().map(|site| site.region).collect();
        let mut verdicts = mesh::may_have_surface(lattice, evaluator, &regions)?.into_iter();
        sites.retain(|_| verdicts.next() == Some(true));

        let mut plan = Self { sites, tiles_at_once: usize::MAX, is_astray, warnings: recipe.warnings.clone() };
        plan.warnings
            .extend(is_astray.then(|| Warning { place: lattice.origin.key("bounds"), message: ASTRAY.into() }));
        let share = plan.chosen().count() as f64 / plan.sites.len().max(1) as f64;
        Survey::admit(lattice, evaluator, share, program.is_bounded)?;
        scope.memory.map(|memory| plan.fit_into(memory as f64, recipe)).transpose()?;
        recipe.field.check_memory(&Vec::from_iter(plan.chosen()), plan.tiles_at_once).map(|()| plan)
    }

    pub fn chosen(&self) -> impl Iterator<Item = Site> {
        self.sites.iter().copied().filter(|site| site.is_chosen)
    }

    pub fn is_whole(&self) -> bool {
        self.sites.iter().all(|site| site.is_chosen)
    }

    fn fit_into(&mut self, memory: f64, recipe: &Recipe) -> Result<()> {
        // An odd stride does not keep to one edge of a world whose side is a power of two.
        let examples = self.chosen().step_by((self.chosen().count() / SURVEYED_TILES) | 1);
        let textures = recipe.format.export.chosen_textures();
        let each = examples.map(|site| recipe.field.working_bytes(site.region, textures));
        let (each, fixed) =
            (each.collect::<Result<Vec<_>>>()?.into_iter().fold(1.0, f64::max), recipe.field.fixed_bytes());
        self.tiles_at_once = (((memory - fixed) / each) as usize).max(1);
        if fixed + each > memory {
            let message = format!(
                "one tile at a time may still take {:.0} MiB, more than was allowed: use a smaller `tile`",
                (fixed + each) / f64::from(1 << 20)
            );
            self.warnings.push(Warning { place: recipe.field.program.lattice.origin.key("tile"), message });
        }
        Ok(())
    }
}
