//! Joins the folders of a world's shards.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::folder::read;
use super::manifest::{Entry, Header, Manifest};
use super::{Index, TileSet};
use crate::error::{Error, Place, Result, Warning};
use crate::export::Kit;
use crate::output::Writer;

/// Joins tile sets, each a [shard](crate::Job::shard) or a [region](crate::Job::region) of one world, into a complete
/// one. That is the folder of a single bake, to the byte. It may be one of the parts, or hold an older bake.
///
/// Parts of different scenes or evaluators are refused, since their seams could differ. So are parts that are damaged or
/// leave tiles out. Then nothing is written. Returns what the user should know.
///
/// The parts of a [tree](crate::Job::tree) need their scene, and so [`Job::merge`](crate::Job::merge).
pub fn merge(parts: impl IntoIterator<Item = impl AsRef<Path>>, folder: impl AsRef<Path>) -> Result<Vec<Warning>> {
    let parts = Vec::from_iter(parts);
    merge_leaves(&Vec::from_iter(parts.iter().map(AsRef::as_ref)), folder.as_ref(), None)
}

/// With a `job`, the parts must be those of that.
pub(crate) fn merge_leaves(parts: &[&Path], folder: &Path, job: Option<&Header>) -> Result<Vec<Warning>> {
    let (header, entries) = gather(parts)?;
    let cause = match job {
        None if header.tree => {
            Some("it is part of a tree, whose top needs the scene: merge with the job that baked it".into())
        }
        Some(job) if job.evaluator != header.evaluator => Some(format!(
            "it was baked by {}, and this is {}: merge with the same build and backend",
            header.evaluator, job.evaluator
        )),
        Some(job) if job.scene != header.scene => Some("its scene or its flags have changed since it was baked".into()),
        _ => None,
    };
    cause.map_or(Ok(()), |cause: String| Err(Place::new(parts.first().copied(), None).invalid(cause)))?;
    entries.par_iter().try_for_each(|(_, (part, entry))| entry.read_from(part).map(drop))?;

    let mut warnings = Vec::new();
    let kit = parts.first().map(|part| Kit::found_in(part, header.engine())).unwrap_or_default();
    let (set, mut earlier) = TileSet::open(folder, header, kit, Writer::default(), &mut warnings)?;
    earlier.retain(|old| entries.get(&old.index).is_some_and(|(_, new)| new == old) && old.read_from(folder).is_ok());
    set.plan(earlier, entries.keys().copied())?
        .into_par_iter()
        .filter_map(|index| entries.get(&index))
        .try_for_each(|(part, entry)| set.add(entry.clone(), entry.read_from(part)?.as_deref()))?;
    warnings.extend(set.finish(|index| entries.contains_key(index))?);
    Ok(warnings)
}

/// Each entry of the world, with the part that holds it.
type Sources<'a> = BTreeMap<Index, (&'a Path, Entry)>;

fn gather<'a>(parts: &[&'a Path]) -> Result<(Header, Sources<'a>)> {
    let refuse = |part: &Path, cause: String| Place::new(Some(part), None).invalid(cause);
    let manifest_of = |part: &Path| -> Result<Manifest> {
        read(part)?
            .ok_or_else(|| refuse(part, "this folder's manifest.json is missing or damaged: bake it again".into()))
    };
    let first = parts.first().ok_or_else(|| Place::default().invalid("there is nothing to merge"))?;
    let (header, name, mut entries) = (manifest_of(first)?.header, first.display(), Sources::new());
    for &part in parts {
        let manifest = manifest_of(part)?;
        let Header { evaluator, scene, .. } = &manifest.header;
        if *evaluator != header.evaluator {
            return Err(refuse(
                part,
                format!(
                    "it was baked by {evaluator}, but {name} by {}. Their seams could differ: use one build and one backend",
                    header.evaluator
                ),
            ));
        }
        if *scene != header.scene {
            return Err(refuse(part, format!("it is from another scene than {name}, or was baked with other flags")));
        }
        entries.extend(manifest.into_entries().map(|entry| (entry.index, (part, entry))));
    }
    if entries.len() != header.entries {
        let (found, all) = (entries.len(), header.entries);
        let cause = format!("these folders cover {found} of the world's {all} tiles: a shard is missing or unfinished");
        return Err(Place::default().invalid(cause));
    }
    if !Entry::seams_match(entries.values().map(|(_, entry)| entry)) {
        return Err(Error::device("the shards' machines gave different answers, so their seams do not match"));
    }
    Ok((header, entries))
}
