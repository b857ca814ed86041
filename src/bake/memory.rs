//! Refuses a bake that this process could not hold, before the system ends it with no word of why.

use glam::IVec3;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::Field;
use super::plan::Site;
use crate::error::Result;
use crate::scene::Textures;

/// A tile with fewer cells takes under 1 GB unless it is all noise. Looking into more would slow ordinary bakes.
const SAFE_CELLS: f64 = (1_u64 << 27) as f64;
/// A thinner tile counts as this many cells thick, since it may have as much surface.
const LEAST_SIDE: i32 = 64;
/// The estimate is rough, and lists that grow by doubling take more than they hold.
const MARGIN: f64 = 1.5;

impl Field {
    pub(super) fn check_memory(&self, sites: &[Site], tiles_at_once: usize) -> Result<()> {
        let Some(largest) = sites.iter().map(|site| site.region).max_by(|a, b| a.cells().total_cmp(&b.cells())) else {
            return Ok(());
        };
        let at_once = tiles_at_once.min(sites.len()).min(self.pool.current_num_threads()) as f64;
        if largest.size().max(IVec3::splat(LEAST_SIDE)).as_dvec3().element_product() <= SAFE_CELLS
            || can_have(at_once * self.working_bytes(largest, Textures::Absent)?)
        {
            return Ok(());
        }
        let bytes = at_once * self.likely_bytes(largest)?;
        if can_have(MARGIN * bytes) {
            return Ok(());
        }
        let lattice = &self.program.lattice;
        Err(lattice.origin.key("tile").too_large(format!(
            "with a voxel of {:?} the bake needs about {:.1} GiB of memory, more than it can have: set a `tile` of {} or \
             less, or use a larger `voxel`{}",
            lattice.voxel,
            MARGIN * bytes / f64::from(1 << 30),
            256.0 * lattice.voxel,
            lattice.or_smaller_bounds()
        )))
    }
}

/// Within the machine's memory, its container's limit and the process's own. What is only reserved is never touched.
fn can_have(bytes: f64) -> bool {
    let system = System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::everything()));
    let installed = |system: System| {
        system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory) + system.total_swap()
    };
    let is_installed = system.map(installed).ok().filter(|&most| most > 0).is_none_or(|most| bytes <= most as f64);
    is_installed && std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes as usize).is_ok()
}
