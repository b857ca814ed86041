//! Which of a run's items can change the field in a box, for a tile's key.
//!
//! A short list folds to the same bits as the whole run, so there the answer does not depend on the cells. Only where
//! a chain of blends lets the horizon show is a cell's own cube and list part of it.

use super::bounds::QueryBox;
use super::sieve::{SHORTEST_CHAIN, Sieve};
use super::{Cube, Demand, Index};
use crate::field::bits;
use crate::field::extent::Extent;
use crate::field::step::{Coat, Run};

pub(in crate::field) struct Relevant {
    /// In the order of the fold.
    pub members: Vec<u32>,
    /// What stands for the cells with chains, and the trails, imprints and images that they list.
    pub chains: Vec<u32>,
    pub pictured_in_chains: Vec<u32>,
    /// What is asked of the fold before the run.
    pub before: Demand,
}

/// Cells up to `small` on a side reach so little past the box that their lists are taken whole.
pub(in crate::field) fn relevant(
    (run, index): (&Run, Option<&Index>),
    cells: &[u32],
    extent: Extent,
    small: f32,
    demand: Demand,
) -> Relevant {
    let mut found =
        Relevant { members: Vec::new(), chains: Vec::new(), pictured_in_chains: Vec::new(), before: demand };
    let (mut others, mut candidates, mut slack) =
        (Vec::new(), Vec::from_iter(index.is_none().then_some(0)), Slack::default());
    let is_chain = |members: &[u32]| {
        members.iter().filter(|&&member| run.step(&run.items[member as usize]).blend() > 0.0).count() >= SHORTEST_CHAIN
    };
    // Under a cut that keeps what it finds, any value may decide the material.
    let window = super::Window {
        low: if demand.is_cut_open { super::Window::ALL.low } else { demand.window.low },
        ..demand.window
    };
    for (cube, list) in index.into_iter().flat_map(|index| index.leaves(cells, extent)) {
        if !list.clear().holds(window) {
            let start = candidates.len();
            list.right_for(window).members(run, &mut candidates);
            if cube.side <= small && is_chain(&candidates[start..]) {
                found.add_chain(run, cube, &candidates[start..], &mut slack);
                candidates.truncate(start);
            } else {
                others.push((cube, start..candidates.len()));
            }
        }
    }

    let mut distinct = candidates.clone();
    distinct.sort_unstable();
    distinct.dedup();
    let mut sieve = Sieve::default();
    let mut sift = |members: &[u32], extent: Extent| {
        let (items, mut kept) = (members.iter().map(|&member| &run.items[member as usize]), Vec::new());
        let verdict =
            sieve.sift(run, items, &mut QueryBox { extent, paths: cells }, demand, |at, _| kept.push(members[at]));
        kept.reverse();
        (kept, verdict.before)
    };
    (found.members, found.before) = sift(&distinct, extent);
    for (cube, range) in others {
        let members = &candidates[range];
        // A list holds for a gradient's taps just outside its cube.
        if is_chain(members) && is_chain(&sift(members, cube.extent().grown(f64::from(small) / 16.0).within(extent)).0)
        {
            found.add_chain(run, cube, members, &mut slack);
        }
    }
    let window = &mut found.before.window;
    (window.low, window.high) = (window.low - slack.widening, window.high + slack.widening);
    found.before.is_cut_open |= slack.keeps_material && demand.has_materials;
    found.pictured_in_chains.sort_unstable();
    found.pictured_in_chains.dedup();
    found
}

/// Whether any item can change the field in a box. `demand` becomes what is asked of the fold before the run.
pub(in crate::field) fn matters(run: &Run, cells: &[u32], extent: Extent, demand: &mut Demand) -> bool {
    let (mut is_kept, boxes) = (false, &mut QueryBox { extent, paths: cells });
    *demand = Sieve::default().sift(run, run.items.iter(), boxes, *demand, |_, _| is_kept = true).before;
    is_kept
}

/// What the chains ask of the fold before them, at the most.
#[derive(Default)]
struct Slack {
    widening: f32,
    keeps_material: bool,
}

impl Relevant {
    fn add_chain(&mut self, run: &Run, cube: Cube, members: &[u32], slack: &mut Slack) {
        self.chains.extend(bits(cube.corner.extend(cube.side).into()));
        self.chains.push(members.len() as u32);
        run.describe(members.iter().copied(), &mut self.chains);
        let mut widening = 0.0;
        for &member in members {
            let step = run.step(&run.items[member as usize]);
            widening += step.blend() + step.dent();
            slack.keeps_material |= step.cuts() && step.coat == Coat::Kept;
            self.pictured_in_chains.extend((step.dent() > 0.0 || step.form.image.is_some()).then_some(member));
        }
        slack.widening = slack.widening.max(widening);
    }
}
