//! Brings a folder of tiles up to date with a scene.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::crew::Owner;
use super::keys::Keys;
use super::plan::{ASTRAY, Plan, Site};
use super::recipe::{Made, Recipe};
use super::{Report, Tree, tree};
use crate::error::{Error, Result};
use crate::export::{Entry, Figures, Header, Kit, Store, TileSet, merge_leaves, stale_tree};
use crate::mesh;

/// Of a bake's time, where it has a tree.
const LEAVES_SHARE: f32 = 0.8;

/// Returns the figures of all tiles in the folder that are up to date. It first takes all that the `shards` have.
pub(super) fn write(
    (folder, shards, tree): (&Path, &[&Path], Option<Tree>),
    (recipe, keys, plan): (&Recipe, &Keys<'_>, &Plan),
    mut owner: Owner<'_>,
    report: &mut Report,
) -> Result<Vec<Figures>> {
    let (pool, lattice) = (&recipe.field.pool, &recipe.field.program.lattice);
    if plan.is_astray {
        return Err(lattice.origin.key("bounds").invalid(ASTRAY));
    }
    let sites: BTreeMap<[i32; 3], Site> = plan.sites.iter().map(|&site| (site.index.into(), site)).collect();
    let header = Header::new(keys.scene(), &keys.evaluator, lattice, &recipe.format, sites.len());
    let (kit, writer) = (Kit::new(&recipe.format, None)?, report.writer.clone());
    let store = tree.map(|_| Store::open(folder, shards, &writer)).transpose()?;
    if !shards.is_empty() {
        report.warnings.extend(merge_leaves(shards, folder, Some(&header))?);
    }
    let (set, earlier) = TileSet::open(folder, header, kit, report.writer.clone(), &mut report.warnings)?;

    let is_cancelled = &owner.is_cancelled;
    let is_current = |entry: &Entry| match sites.get(&entry.index) {
        _ if is_cancelled() => Err(Error::Cancelled),
        Some(site) => Ok(keys.still_holds(&entry.stamp, site.region) && entry.read_from(folder).is_ok()),
        None => Ok(false),
    };
    let verdicts: Vec<bool> = pool.install(|| earlier.par_iter().map(is_current).collect::<Result<_>>())?;
    let kept = Vec::from_iter(earlier.into_iter().zip(verdicts).filter_map(|(entry, holds)| holds.then_some(entry)));
    report.reused = kept.iter().filter(|entry| entry.file.is_some()).count();
    let to_write = set.plan(kept, plan.chosen().map(|site| site.index.into()))?;
    let to_bake = Vec::from_iter(to_write.iter().filter_map(|index| sites.get(index).copied()));

    let share = if tree.is_some() { LEAVES_SHARE } else { 1.0 };
    let baked = owner.part([0.0, share]).share_out(pool, to_bake.into_iter(), plan.tiles_at_once, |site, crew| {
        let (stamp, Made { tile, seam_sum, times }) = keys.make(site.index, site.region, crew)?;
        set.add_tile(&tile, stamp, seam_sum, &recipe.format).map(|()| times)
    });
    // What was finished before a failure is kept for the next run.
    let baked = baked.inspect_err(|_| drop(set.checkpoint()))?;
    baked.iter().for_each(|times| report.book(times));

    let entries = set.entries();
    let tiles = Vec::from_iter(entries.iter().filter_map(|entry| Some(entry.file.as_ref()?.figures.clone())));
    report.missing = sites.len() - entries.len();
    if tiles.is_empty() && report.missing == 0 {
        return Err(Error::NoSurface { place: lattice.origin.file() });
    }
    if report.missing == 0 && !Entry::seams_match(&entries) {
        return set.distrust().and(Err(mesh::mismatched_seams()));
    }
    report.warnings.extend(pool.install(|| set.finish(|index| sites.contains_key(index)))?);
    report.writer.reserve(set.manifest_path())?;
    match tree.zip(store) {
        Some((tree, store)) => {
            tree::grow(tree, (&store, &entries), (recipe, keys, plan), owner.part([share, 1.0]), report)?
        }
        None => report.warnings.extend(stale_tree(folder)),
    }
    Ok(tiles)
}
