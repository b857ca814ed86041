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
    let is_blended = |member: &u32| run.step(&run.items[*member as usize]).blend() > 0.0;
    // Under a cut that keeps what it finds, any value may decide the material.
    let window = super::Window {
        low: if demand.is_cut_open { super::Window::ALL.low } else { demand.window.low },
        ..demand.window
    };
    for (cube, list) in index.into_iter().flat_map(|index| index.leaves(cells, extent)) {
        if !list.clear().holds(window) {
            let start = candidates.len();
            list.right_for(window).members(run, &mut candidates);
            if cube.side <= small && candidates[start..].iter().filter(|it| is_blended(it)).count() >= SHORTEST_CHAIN {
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
    let items = distinct.iter().map(|&member| &run.items[member as usize]);
    let keep = |place: usize, _| found.members.push(distinct[place]);
    found.before = Sieve::default().sift(run, items, &mut QueryBox { extent, paths: cells }, demand, keep).before;
    found.members.reverse();
    for (cube, range) in others {
        let is_link = |member: &&u32| is_blended(member) && found.members.binary_search(member).is_ok();
        if candidates[range.clone()].iter().filter(is_link).count() >= SHORTEST_CHAIN {
            found.add_chain(run, cube, &candidates[range], &mut slack);
        }
    }
    let window = &mut found.before.window;
    (window.low, window.high) = (window.low - slack.widening, window.high + slack.widening);
    found.before.is_cut_open |= slack.keeps_material && demand.has_materials;
    found.pictured_in_chains.sort_unstable();
    found.pictured_in_chains.dedup();
    found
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
