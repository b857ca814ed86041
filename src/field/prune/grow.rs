//! Decides which cells are split, and grows the tree in parallel.
//!
//! The large cells are the trunk. Below it hang twigs, each grown by one thread from its own items alone.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{Vec3, Vec4};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use super::bounds::Cells;
use super::list::{self, Head, Tier};
use super::sieve::{Demand, Sieve};
use super::{Cube, LEAF, Memo, Window};
use crate::field::extent::Extent;
use crate::field::form::Role;
use crate::field::step::{Item, Run};

/// A cell is split while its list's cost times its side in voxels is above this. With less, the tree costs more to grow
/// and to descend than its lists save.
const WORTH_SPLITTING: f32 = 200.0;
/// Up to this cost a whole run is one list, which the CPU writes out with its numbers as constants.
const WORTH_A_TREE: f32 = 16.0;
/// Half a cube's diagonal, in sides.
const RADIUS: f32 = 0.9;
/// A list of such a length is split even far from the surface, where occlusion looks.
const CROWDED: std::ops::Range<usize> = 41..2048;
/// A twig's greatest side in voxels, and its most items. Larger ones take long to grow again after an edit. With
/// smaller ones the trunk does, which no memo keeps.
const TWIG_VOXELS: f32 = 128.0;
const TWIG_ITEMS: usize = 1024;
/// A twig with more words is made coarser, alone. Ordinary ones have a tenth of this.
const TWIG_WORDS: usize = 1 << 17;
/// Up to this side in voxels, a split is undone if the lists keep more than this share of their cost. A larger cell may
/// hold a whole cluster in its middle, which only later splits take apart. With a lower share, sorted lists stay long.
const SMALL_VOXELS: f32 = 32.0;
const MOST_KEPT: f32 = 0.85;
/// Below a list of more than so many items, lists are right only for results up to so many times `near`, or up to half
/// of their cell's side. With less, samples on steep ground would often need the longer list.
const TIERS: [(usize, f32); 2] = [(1024, 2.0), (64, 6.0)];

pub(super) struct Grower<'a> {
    pub run: &'a Run,
    pub domain: Extent,
    /// The voxel that cells are made for.
    pub voxel: f32,
    pub splits_crowds: bool,
    /// About the greatest value that a bake needs.
    pub near: f32,
    pub has_materials: bool,
    /// How far outside its cell a list must hold: for a gradient's taps, and for trails and imprints.
    pub margins: [f32; 2],
    /// The indexes of the trails.
    pub paths: &'a [u32],
    pub memo: Option<&'a Memo>,
    pub words_left: AtomicUsize,
}

/// A cube with the items that matter in it.
pub(super) struct Cell {
    pub cube: Cube,
    pub members: Vec<u32>,
    /// The results that they are right for.
    pub window: Window,
    pub clear: Window,
    gap: f32,
    cost: f32,
}

pub(super) enum Node {
    /// Outside the lattice, where only a query can fall.
    Unsampled,
    Branch {
        /// Where the children are right for less: this cell's members, and their window.
        tier: Option<(Vec<u32>, Window)>,
        children: Vec<Node>,
    },
    /// With the items that its own numbers stand for.
    Twig(Arc<Twig>, Vec<u32>),
}

/// A subtree that knows nothing of where its items are in the run.
#[derive(Default)]
pub(super) struct Twig {
    /// The first is its root. A leaf says where its list starts, once those are written one after another.
    pub nodes: Vec<u32>,
    /// For each list, the values that it leaves alone, and where its members end.
    pub leaves: Vec<(Window, u32)>,
    pub members: Vec<u32>,
    pub list_words: usize,
    pub greatest_cost: f32,
}

impl Node {
    pub fn has_tiers(&self) -> bool {
        matches!(self, Self::Branch { tier, children } if tier.is_some() || children.iter().any(Self::has_tiers))
    }
}

impl Twig {
    pub fn words(&self) -> usize {
        self.nodes.len() + self.list_words
    }
}

impl Grower<'_> {
    /// The cell around the whole domain, whose corners are multiples of half its side.
    pub fn root(&self, window: Window) -> Cell {
        let half = 2.0
            * super::power_of_two_below((self.domain.half().max_element() as f32 * 2.0).clamp(8.0 * self.voxel, 1e30));
        let corner = ((self.domain.min / f64::from(half)).floor() * f64::from(half)).as_vec3();
        let (items, mut members) = (&self.run.items, Vec::new());
        let place = (self.domain.centre().as_vec3().to_array().map(Vec4::splat), self.domain.half().as_vec3());
        let mut cells = Cells::new(place, self.run, items.iter(), self.margins, self.paths);
        let keep = |member, _| members.push(member as u32);
        let verdict = Sieve::default().sift(self.run, items.iter(), &mut cells, self.demand(window), keep);
        members.reverse();
        let clear = Window { low: verdict.clear.low.x, high: verdict.clear.high.x };
        // The distance from the middle says nothing about so large a box.
        let cost = if verdict.cost.x > WORTH_A_TREE && self.may_matter(clear) { verdict.cost.x } else { 0.0 };
        Cell { cube: Cube { corner, side: 2.0 * half }, members, window, clear, gap: 0.0, cost }
    }

    /// Whether a list could change any value within the domain's reach of a surface.
    fn may_matter(&self, clear: Window) -> bool {
        let reach = 4.0 * self.domain.half().length() as f32;
        self.run.is_first || !clear.holds(Window { low: -reach, high: reach })
    }

    pub fn is_overrun(&self) -> bool {
        self.words_left.load(Ordering::Relaxed) == 0
    }

    pub fn trunk(&self, cell: Cell) -> Node {
        if !cell.cube.meets(self.domain) || self.is_overrun() {
            return Node::Unsampled;
        }
        let (length, voxels) = (cell.members.len(), cell.cube.side / self.voxel);
        if !self.splits(&cell, 1.0) || (voxels <= TWIG_VOXELS && length <= TWIG_ITEMS) {
            return self.twig(cell);
        }
        let window = self.narrowed(&cell);
        let children = self.eighths(&cell, &self.run.items, window, &mut Sieve::default());
        if !self.is_worth_keeping(&cell, &children) {
            return self.twig(cell);
        }
        let tier = (window != cell.window).then_some((cell.members, window));
        self.spend(8 + tier.as_ref().map_or(0, |_| length));
        Node::Branch { tier, children: children.into_par_iter().map(|child| self.trunk(child)).collect() }
    }

    /// The results that a cell's children are to be right for. Far from all shapes their lists are then empty.
    fn narrowed(&self, cell: &Cell) -> Window {
        let Some((_, factor)) = TIERS.into_iter().find(|&(length, _)| cell.members.len() > length) else {
            return cell.window;
        };
        let edge = (factor * self.near).max(cell.cube.side / 4.0);
        let steps = || cell.members.iter().map(|&member| self.run.step(&self.run.items[member as usize]));
        // On a side where nothing could be left out, no result needs a longer list.
        let side = |cuts: bool, wider: f32| match steps().any(|step| step.depth == 0 && step.cuts() == cuts) {
            true => wider.min(edge),
            false => wider,
        };
        Window { low: -side(true, -cell.window.low), high: side(false, cell.window.high) }
    }

    fn spend(&self, words: usize) {
        let _ =
            self.words_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| Some(left.saturating_sub(words)));
    }

    fn twig(&self, mut cell: Cell) -> Node {
        let numbers = (0..cell.members.len() as u32).collect();
        let members = std::mem::replace(&mut cell.members, numbers);
        let grow = || {
            let items = Vec::from_iter(members.iter().map(|&member| self.run.items[member as usize]));
            let mut coarseness = 1.0;
            loop {
                let mut twig = Twig { nodes: vec![0], ..Twig::default() };
                self.fill(&mut twig, 0, &cell, &items, coarseness, &mut Sieve::default());
                if twig.words() <= TWIG_WORDS || twig.nodes.len() == 1 {
                    return twig;
                }
                coarseness *= 2.0;
            }
        };
        let twig = match self.memo {
            Some(memo) => memo.recall_or(self.key(&cell, &members), grow),
            None => Arc::new(grow()),
        };
        self.spend(twig.words());
        Node::Twig(twig, members)
    }

    /// Of all that a twig is grown from.
    fn key(&self, &Cell { cube, window, clear, gap, cost, .. }: &Cell, members: &[u32]) -> u128 {
        let within = cube.extent().within(self.domain);
        let places = [cube.corner, within.min.as_vec3(), within.max.as_vec3()].into_iter().flat_map(|at| at.to_array());
        let rules = [cube.side, window.low, window.high, clear.low, clear.high, gap, cost, self.voxel];
        let mut words = Vec::from_iter(places.chain(rules).chain(self.margins).map(f32::to_bits));
        words.extend([self.splits_crowds, self.has_materials, self.run.is_first].map(u32::from));
        self.run.describe(members.iter().copied(), &mut words);
        // What steps' hashes leave out.
        for form in members.iter().map(|&member| &self.run.step(&self.run.items[member as usize]).form) {
            match &form.role {
                Role::Press(press) => {
                    words.extend(bytemuck::cast::<_, [u32; 2]>(press.path.as_ref().map_or(0, |path| path.hash)));
                    words.push(form.cost.to_bits());
                }
                Role::Solid(hull) if form.image.is_some() => words.extend(bytemuck::cast::<_, [u32; 2]>(hull.hash())),
                _ => {}
            }
        }
        xxh3_128(bytemuck::cast_slice(&words))
    }

    fn fill(&self, twig: &mut Twig, slot: usize, cell: &Cell, items: &[Item], coarseness: f32, sieve: &mut Sieve) {
        if twig.words() > TWIG_WORDS {
            return;
        }
        let children = self.splits(cell, coarseness).then(|| self.eighths(cell, items, cell.window, sieve));
        if let Some(children) = children.filter(|children| self.is_worth_keeping(cell, children)) {
            let first = twig.nodes.len();
            twig.nodes[slot] = first as u32;
            twig.nodes.resize(first + 8, 0);
            return (first..)
                .zip(children)
                .for_each(|(slot, child)| self.fill(twig, slot, &child, items, coarseness, sieve));
        }
        let members = || cell.members.iter().map(|&member| &items[member as usize]);
        twig.nodes[slot] = LEAF | twig.list_words as u32;
        twig.members.extend(&cell.members);
        twig.leaves.push((cell.clear, twig.members.len() as u32));
        list::encode(self.run, Head { clear: cell.clear, tier: Tier::WHOLE }, members(), |_| twig.list_words += 1);
        if cell.cube.meets(self.domain) {
            twig.greatest_cost =
                twig.greatest_cost.max(members().map(|it| self.run.step(it).form.greatest_cost()).sum());
        }
    }

    fn splits(&self, &Cell { cube, ref members, gap, cost, .. }: &Cell, coarseness: f32) -> bool {
        let voxels = cube.side / (self.voxel * coarseness);
        // Splitting mostly pays where samples are dense: at the surface.
        let is_near = gap < RADIUS * cube.side;
        let is_crowded = self.splits_crowds && CROWDED.contains(&members.len()) && gap < 4.0 * cube.side;
        members.len() > 1
            && cost > 4.0
            && voxels > 2.0
            && cost * voxels > WORTH_SPLITTING
            && (is_near || is_crowded)
            && cube.meets(self.domain)
    }

    /// Shapes that blend or overlap widely matter all over, however small the cells are.
    fn is_worth_keeping(&self, cell: &Cell, children: &[Cell]) -> bool {
        let kept = children.iter().map(|child| child.cost).sum::<f32>() / (8.0 * cell.cost);
        cell.cube.side > SMALL_VOXELS * self.voxel || kept <= MOST_KEPT
    }

    fn eighths(
        &self,
        &Cell { cube, ref members, .. }: &Cell,
        items: &[Item],
        window: Window,
        sieve: &mut Sieve,
    ) -> Vec<Cell> {
        let (centre, side) = (cube.corner + cube.side / 2.0, cube.side);
        let (x, y) = (Vec4::new(-0.25, 0.25, -0.25, 0.25), Vec4::new(-0.25, -0.25, 0.25, 0.25));
        let (mut eighths, mut keepers) = (Vec::with_capacity(8), vec![0; members.len()]);
        let candidates = || members.iter().map(|&member| &items[member as usize]);
        for z in [-0.25, 0.25] {
            let centres = [centre.x + x * side, centre.y + y * side, Vec4::splat(centre.z + z * side)];
            let mut cells =
                Cells::new((centres, Vec3::splat(side / 4.0)), self.run, candidates(), self.margins, self.paths);
            keepers.fill(0);
            let keep = |member: usize, lanes: glam::BVec4A| keepers[member] = lanes.bitmask() as u8;
            let verdict = sieve.sift(self.run, candidates(), &mut cells, self.demand(window), keep);
            for lane in 0..4 {
                eighths.push(Cell {
                    cube: cube.eighth(eighths.len()),
                    members: kept(members, &keepers, lane),
                    window,
                    clear: Window { low: verdict.clear.low[lane], high: verdict.clear.high[lane] },
                    gap: verdict.gap[lane],
                    cost: verdict.cost[lane],
                });
            }
        }
        eighths
    }

    fn demand(&self, window: Window) -> Demand {
        Demand { window, has_materials: self.has_materials, is_cut_open: false }
    }
}

/// Without a branch, which would be mispredicted half the time.
fn kept(candidates: &[u32], keepers: &[u8], lane: usize) -> Vec<u32> {
    let count = keepers.iter().map(|lanes| usize::from(lanes >> lane & 1)).sum();
    let (mut members, mut length) = (vec![0; count + 1], 0);
    for (&candidate, lanes) in candidates.iter().zip(keepers) {
        members[length] = candidate;
        length += usize::from(lanes >> lane & 1);
    }
    members.truncate(count);
    members
}
