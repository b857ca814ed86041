//! Gives each sheet of each leaf its vertex, which stays within that leaf.
//!
//! The segments on a leaf's faces close into loops, one for each sheet. See Schaefer, Ju and Warren, "Manifold Dual
//! Contouring" (2007).

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::face::{End, Face, segments};
use crate::backend::Root;
use crate::error::Result;
use crate::mesh::context::Context;
use crate::mesh::octree::{Crossing, Draft, Leaf, Octree};
use crate::mesh::tile::Sides;
use crate::mesh::vertex::Vertex;
use crate::parallel::{self, PART};

const SEVERAL: u32 = u32::MAX;

pub(super) struct Sheets {
    /// Each leaf's vertex, if it has just one.
    only: Vec<u32>,
    /// For the other leaves, the vertex at each of their crossings.
    several: FxHashMap<[u32; 2], u32>,
    /// The faces with more than one segment.
    pub crowded: FxHashSet<Face>,
    /// The vertices of those other leaves, each with its leaf and its crossings. They are placed once those are.
    pub unplaced: Vec<(u32, u32, Vec<u32>)>,
}

impl Sheets {
    pub fn new(context: &Context<'_>, octree: &Octree) -> Result<(Self, Vec<Vertex>)> {
        let (mut loops, crowded) = loops(octree);
        let mut sheets = Self {
            only: vec![SEVERAL; octree.leaves.len()],
            several: FxHashMap::default(),
            crowded,
            unplaced: Vec::new(),
        };
        let (mut drafts, mut complex) =
            (Vec::with_capacity(octree.leaves.len()), loops.chunk_by_mut(|a, b| a.0 == b.0).peekable());
        for (index, leaf) in (0..).zip(&octree.leaves).filter(|(_, leaf)| leaf.is_own) {
            let draft = match complex.next_if(|loops| loops[0].0 == index) {
                None => leaf.draft,
                Some([(_, crossings)]) => leaf.draft.or_else(|| Some(draft(octree, leaf, crossings))),
                Some(loops) => {
                    sheets
                        .unplaced
                        .extend(loops.iter_mut().map(|(_, crossings)| (0, index, std::mem::take(crossings))));
                    None
                }
            };
            if let Some(draft) = draft {
                sheets.only[index as usize] = drafts.len() as u32;
                drafts.push((leaf, draft));
            }
        }
        let mut vertices = roots(context, &drafts)?;
        sheets.try_again(context, octree, &drafts, &mut vertices)?;
        for (vertex, leaf, crossings) in &mut sheets.unplaced {
            *vertex = vertices.len() as u32;
            vertices.push(Vertex::default());
            sheets.several.extend(crossings.iter().map(|&crossing| ([*leaf, crossing], *vertex)));
        }
        Ok((sheets, vertices))
    }

    /// At a crease, the mean of some samples outside the solid can be inside it. The ends of one crossing never fail so.
    fn try_again(
        &self,
        context: &Context<'_>,
        octree: &Octree,
        drafts: &[(&Leaf, Draft)],
        vertices: &mut [Vertex],
    ) -> Result<()> {
        let mut again = parallel::in_parts(&octree.crossings, 4 * PART, |crossings| {
            let mut again = Vec::new();
            for crossing in crossings {
                let around = crossing.leaves.iter().filter_map(|&leaf| self.only(leaf));
                for vertex in around.filter(|&it| vertices[it as usize].is_loose) {
                    let (leaf, Draft { middle, .. }) = drafts[vertex as usize];
                    let own = along(leaf, crossing);
                    let distance = own.middle.distance_squared(middle).to_bits();
                    again.push((vertex, distance, (leaf, Draft { middle, ..own })));
                }
            }
            again
        });
        again.sort_by_key(|&(vertex, distance, _)| (vertex, distance));
        again.dedup_by_key(|&mut (vertex, ..)| vertex);
        let found = roots(context, &Vec::from_iter(again.iter().map(|&(.., draft)| draft)))?;
        again.iter().zip(found).for_each(|(&(vertex, ..), found)| vertices[vertex as usize] = found);
        Ok(())
    }

    /// None for a leaf that has several sheets, or is not the tile's.
    #[inline]
    pub fn only(&self, leaf: u32) -> Option<u32> {
        self.only.get(leaf as usize).copied().filter(|&vertex| vertex != SEVERAL)
    }

    /// None for a leaf that is not the tile's.
    pub fn at(&self, leaf: u32, crossing: u32) -> Option<u32> {
        self.only(leaf).or_else(|| self.several.get(&[leaf, crossing]).copied())
    }
}

type Loop = (u32, Vec<u32>);

/// Those of the complex leaves, as the leaf and its crossings in order, and the faces with several segments.
fn loops(octree: &Octree) -> (Vec<Loop>, FxHashSet<Face>) {
    let is_complex = |leaf: &u32| octree.leaves.get(*leaf as usize).is_some_and(|leaf| leaf.is_own && leaf.is_complex);
    let is_wanted = |leaves: [u32; 2]| leaves[0] != leaves[1] && leaves.iter().any(is_complex);
    let ends = parallel::in_ranges(octree.crossings.len(), 4 * PART, |part| {
        let crossings = part.filter(|&crossing| octree.crossings[crossing].leaves.iter().any(is_complex));
        let ends = crossings.flat_map(|crossing| (0..4).map(move |turn| End { crossing: crossing as u32, turn }));
        ends.filter(|end| is_wanted(end.leaves(octree))).collect()
    });
    let segments = segments(octree, &ends);

    let mut links = Vec::with_capacity(2 * segments.len());
    for [a, b] in segments.iter().map(|segment| segment.ends) {
        let [left, right] = a.leaves(octree);
        links.extend(
            [(left, a.crossing, b.crossing), (right, b.crossing, a.crossing)]
                .into_iter()
                .filter(|link| is_complex(&link.0)),
        );
    }
    links.par_sort_unstable();
    let mut loops = Vec::new();
    for links in links.chunk_by_mut(|a, b| a.0 == b.0) {
        for start in 0..links.len() {
            let (leaf, mut crossings, mut at) = (links[start].0, Vec::new(), Ok(start));
            while let Some((_, from, to)) = at.ok().map(|at| &mut links[at]).filter(|link| link.2 != u32::MAX) {
                crossings.push(*from);
                let next = std::mem::replace(to, u32::MAX);
                at = links.binary_search_by_key(&next, |link| link.1);
            }
            loops.extend((!crossings.is_empty()).then_some((leaf, crossings)));
        }
    }
    (loops, segments.iter().filter(|segment| segment.is_crowded).map(|segment| segment.face).collect())
}

fn roots(context: &Context<'_>, drafts: &[(&Leaf, Draft)]) -> Result<Vec<Vertex>> {
    let tile = &context.tile;
    let rooms = parallel::map(drafts, |(leaf, _)| tile.room(leaf.cube.corners()));
    let (steps, jobs) =
        ([tile.lattice.gradient_step(), tile.fine_step()], drafts.par_iter().zip(&rooms).with_min_len(PART));
    let jobs = Vec::from_par_iter(jobs.map(|((leaf, draft), &room @ [low, high])| {
        let at = |share: Vec3| tile.confine(low + (high - low) * share, room);
        Root {
            start: at(draft.middle),
            inside: at(draft.inside),
            outside: at(draft.outside),
            step: steps[usize::from(leaf.is_complex)],
        }
    }));
    let hits = context.ask(&jobs)?.into_par_iter().zip(&jobs).zip(rooms).with_min_len(PART);
    let vertices = hits.map(|((hit, job), room)| Vertex::new(tile.confine(hit.position, room), Sides::NONE, job, &hit));
    Ok(vertices.zip(drafts).map(|(vertex, (leaf, _))| Vertex { is_crowded: leaf.cube.size == 1, ..vertex }).collect())
}

/// The path along one of a leaf's crossings.
fn along(leaf: &Leaf, crossing: &Crossing) -> Draft {
    let [low, high] = crossing.ends().map(|end| (end - leaf.cube.origin).as_vec3() / leaf.cube.size as f32);
    let [inside, outside] = if crossing.starts_inside { [low, high] } else { [high, low] };
    Draft { inside, middle: low.lerp(high, crossing.share), outside }
}

/// The mean of the paths along a loop's crossings.
fn draft(octree: &Octree, leaf: &Leaf, crossings: &[u32]) -> Draft {
    let paths = || crossings.iter().map(|&crossing| along(leaf, &octree.crossings[crossing as usize]));
    let mean = |part: fn(Draft) -> Vec3| paths().map(part).sum::<Vec3>() / crossings.len() as f32;
    Draft { inside: mean(|it| it.inside), middle: mean(|it| it.middle), outside: mean(|it| it.outside) }
}
