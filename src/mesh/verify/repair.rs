//! Mends faulty triangles, in rounds. Each round proposes edits for many faults, has the backend
//! measure them all at once, and makes the best for each fault.

use rustc_hash::FxHashMap;

use super::budget::{Budget, SWEEPS};
use super::gauge::{Gauge, Verdict};
use super::proposal::{Fault, coverings};
use crate::error::Result;
use crate::mesh::editor::{Edit, Editor};
use crate::mesh::flaw::{Flaw, Places};
use crate::mesh::geometry::longest_edge;
use crate::mesh::surface::{Surface, Triangle, Vertex, edges};

/// From this generation on, simple edits have had their chance.
const STUBBORN: u8 = 3;
/// With fewer faults than this, a round's trips to the backend cost more than measuring every edit.
const FEW_FAULTS: usize = 16;
/// A smaller gain is noise, and could undo itself.
const LEAST_GAIN: f32 = 0.005;

#[derive(Clone, Copy, Default)]
struct Record {
    verdict: Verdict,
    /// How many edits have led to this triangle.
    generation: u8,
    has_resisted: bool,
    /// The last round in which a worse fault beside it went first.
    yields_in: u32,
}

/// The edits from which one is chosen for a triangle.
struct Choice {
    index: u32,
    edits: Vec<Edit>,
    demand: Demand,
}

/// Which edits are worth making even if they gain nothing yet.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    None,
    Refinement,
    RefinementThatFlipsNothing,
    Any,
}

pub(super) struct Repair<'a> {
    pub editor: Editor,
    pub budget: Budget<'a>,
    gauge: &'a Gauge<'a>,
    records: Vec<Record>,
    /// Triangles that may be faulty.
    suspects: Vec<u32>,
    round: u32,
    /// The stubborn faults of this mending, with the number that each first had.
    met: FxHashMap<Triangle, u32>,
}

impl<'a> Repair<'a> {
    pub fn new(gauge: &'a Gauge<'a>, surface: Surface, hopeless: &'a Places) -> Result<Self> {
        let verdicts = gauge.measure(surface.triangles.iter().map(|&triangle| surface.corners(triangle)))?;
        let records = verdicts.into_iter().map(|verdict| Record { verdict, ..Record::default() }).collect();
        let budget =
            Budget::new(hopeless, gauge.is_finest, surface.triangles.len(), gauge.context.voxel() / gauge.tolerance);
        let mut repair = Self {
            editor: Editor::new(surface),
            budget,
            gauge,
            records,
            suspects: Vec::new(),
            round: 0,
            met: FxHashMap::default(),
        };
        repair.suspect_the_faulty();
        Ok(repair)
    }

    fn suspect_the_faulty(&mut self) {
        let all = self.editor.triangles_from(0).map(|(index, _)| index);
        self.suspects = all.filter(|&index| self.gauge.is_faulty(&self.records[index as usize].verdict)).collect();
    }

    /// One for each triangle that is left, in order.
    pub fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.editor.triangles_from(0).map(|(index, _)| &self.records[index as usize].verdict)
    }

    pub fn flaws(&self) -> impl Iterator<Item = Flaw> {
        self.failing().map(|(index, triangle)| Flaw {
            place: self.records[index as usize].verdict.worst,
            size: longest_edge(self.editor.surface.corners(triangle)).1,
        })
    }

    pub fn error(&self) -> f32 {
        self.verdicts().map(|verdict| verdict.error).fold(0.0, f32::max)
    }

    pub fn mend(&mut self) -> Result<()> {
        for _ in 0..SWEEPS {
            let triangles = self.records.len();
            let mut abandoned = Vec::new();
            while !self.suspects.is_empty() {
                let faults = self.next_faults(&mut abandoned);
                self.budget.spend(faults.iter().filter(|fault| fault.is_stubborn).count());
                let choices = self.propose(&faults)?;
                for (fault, is_hopeful) in faults.iter().zip(self.choose(&choices)?) {
                    self.records[fault.index as usize].has_resisted |= !is_hopeful;
                    if is_hopeful || !fault.is_stubborn { &mut self.suspects } else { &mut abandoned }
                        .push(fault.index);
                }
                self.suspects.retain(|&index| self.editor.triangle(index).is_some());
            }
            if self.records.len() == triangles {
                break;
            }
            self.suspects = abandoned;
        }
        self.suspects.clear();
        self.met.clear();
        Ok(())
    }

    /// Adds each witness at the triangle that is given with it. Says for each whether it belongs
    /// to this tile: one that lies near a seam, and fits in only by a fold, is the neighbour's.
    pub fn cover(&mut self, misses: &[(u32, Vertex)]) -> Result<Vec<bool>> {
        let tile = &self.gauge.context.tile;
        let choice = |&(index, witness): &(u32, Vertex)| {
            let mut edits = coverings(&self.editor, index, witness, tile.seams);
            edits.retain(|edit| self.editor.allows(edit));
            let is_in_doubt = self.gauge.is_finest && tile.is_near_seam(witness.position);
            Choice {
                index,
                edits,
                demand: if is_in_doubt { Demand::RefinementThatFlipsNothing } else { Demand::Refinement },
            }
        };
        let choices: Vec<Choice> = misses.iter().map(choice).collect();
        Ok(self
            .choose(&choices)?
            .into_iter()
            .zip(choices)
            .map(|(fits, choice)| fits || choice.demand == Demand::Refinement)
            .collect())
    }

    /// Forces changes on each flaw, which no single edit helps, so that mending can start afresh.
    /// Turns alternate between removing vertices and adding them, and later ones go further.
    pub fn shake(&mut self, turn: u32) -> Result<()> {
        let refines = turn.is_multiple_of(2) != self.gauge.is_finest;
        for _ in 0..=turn / 3 {
            self.suspects = self.failing().map(|(index, _)| index).collect();
            for &index in &self.suspects {
                let record = &mut self.records[index as usize];
                (record.has_resisted, record.generation) = (true, 0);
                self.editor.triangle(index).into_iter().flatten().for_each(|vertex| self.editor.release(vertex));
            }
            let faults = self.next_faults(&mut Vec::new());
            let mut choices = self.propose(&faults)?;
            for choice in &mut choices {
                choice.demand = Demand::Any;
                choice.edits.retain(|edit| if refines { edit.refines() } else { edit.coarsens() });
            }
            self.choose(&choices)?;
        }
        self.met.clear();
        self.suspect_the_faulty();
        Ok(())
    }

    fn failing(&self) -> impl Iterator<Item = (u32, Triangle)> {
        self.editor.triangles_from(0).filter(|&(index, _)| self.gauge.fails(&self.records[index as usize].verdict))
    }

    /// The worst faults first, and no two that share an edge: one edit often mends both.
    fn next_faults(&mut self, abandoned: &mut Vec<u32>) -> Vec<Fault> {
        self.round += 1;
        let mut suspects = std::mem::take(&mut self.suspects);
        suspects.sort_unstable_by_key(|&index| (!self.records[index as usize].verdict.error.to_bits(), index));
        let mut faults = Vec::new();
        let are_few = suspects.len() < FEW_FAULTS;
        for index in suspects {
            let Some(triangle) = self.editor.triangle(index) else { continue };
            let Record { verdict, generation, has_resisted, yields_in } = self.records[index as usize];
            let is_stubborn = has_resisted || generation >= STUBBORN;
            let is_futile = || {
                self.budget.gives_up_on(verdict.worst)
                    && (verdict.error <= self.gauge.limit || !self.is_large(triangle))
            };
            let is_futile = is_stubborn && (is_futile() || self.has_come_back(index, triangle));
            if generation >= self.budget.generations || is_futile {
                abandoned.push(index);
            } else if yields_in == self.round {
                self.suspects.push(index);
            } else {
                for beyond in edges(triangle).into_iter().filter_map(|[a, b]| self.editor.left_of(b, a)) {
                    self.records[beyond.triangle as usize].yields_in = self.round;
                }
                let worst = (verdict.error > self.gauge.limit).then_some(verdict.worst);
                faults.push(Fault {
                    index,
                    triangle,
                    worst,
                    normal: verdict.normal,
                    is_stubborn,
                    is_thorough: is_stubborn || are_few,
                });
            }
        }
        faults
    }

    /// Whether the edits have gone round in a circle, as when a forced refinement is undone.
    fn has_come_back(&mut self, index: u32, mut triangle: Triangle) -> bool {
        triangle.sort_unstable();
        *self.met.entry(triangle).or_insert(index) != index
    }

    fn propose(&self, faults: &[Fault]) -> Result<Vec<Choice>> {
        let Self { editor, gauge, .. } = self;
        let (mut sites, mut seeds, mut choices) = (Vec::new(), Vec::new(), Vec::new());
        for (number, fault) in faults.iter().enumerate() {
            fault.seeds(editor, gauge.context.tile.seams, |site, seed| {
                sites.push((number, site));
                seeds.push(seed);
            });
            let mut edits = Vec::new();
            fault.rewirings(editor, |edit| edits.extend(editor.allows(&edit).then_some(edit)));
            let demand = if self.must_refine(fault) { Demand::Refinement } else { Demand::None };
            choices.push(Choice { index: fault.index, edits, demand });
        }
        for ((number, site), vertex) in sites.into_iter().zip(gauge.context.project(&seeds)?) {
            choices[number].edits.extend(Some(site.edit(editor, vertex)).filter(|edit| editor.allows(edit)));
        }
        Ok(choices)
    }

    /// Refining always ends well on a smooth sheet, and helps any triangle that is coarser than the
    /// lattice. Elsewhere it could pile triangles onto something that cannot be resolved.
    fn must_refine(&self, fault: &Fault) -> bool {
        let is_smooth = fault.triangle.iter().all(|&vertex| self.editor.vertex(vertex).normal.dot(fault.normal) > 0.8);
        fault.worst.is_some() && (is_smooth || (self.is_large(fault.triangle) && fault.is_stubborn))
    }

    fn is_large(&self, triangle: Triangle) -> bool {
        longest_edge(self.editor.surface.corners(triangle)).1 > 2.0 * self.gauge.context.voxel()
    }

    /// Makes each choice's best edit. Says for each whether one was worth making.
    fn choose(&mut self, choices: &[Choice]) -> Result<Vec<bool>> {
        let editor = &self.editor;
        let added = choices.iter().flat_map(|choice| &choice.edits).flat_map(|edit| {
            edit.added.iter().map(move |&triangle| editor.added(edit, triangle).map(|vertex| vertex.position))
        });
        let verdicts = self.gauge.measure(added)?;
        let mut verdicts = &verdicts[..];
        let mut outcomes = Vec::with_capacity(choices.len());
        for choice in choices {
            let mut best: Option<(f32, &Edit, &[Verdict])> = None;
            for edit in &choice.edits {
                let after;
                (after, verdicts) = verdicts.split_at(edit.added.len());
                if choice.demand == Demand::RefinementThatFlipsNothing && after.iter().any(Verdict::is_flipped) {
                    continue;
                }
                let before = edit.removed.iter().map(|&index| &self.records[index as usize].verdict);
                let gain = self.badness(before) - self.badness(after.iter());
                let refines = edit.refines();
                let worth = gain - if refines { 0.01 } else { 0.0 };
                let is_demanded = choice.demand == Demand::Any || (refines && choice.demand != Demand::None);
                if (gain > LEAST_GAIN || is_demanded) && best.is_none_or(|best| worth > best.0) {
                    best = Some((worth, edit, after));
                }
            }
            // An edit that another has got in the way of is proposed anew in the next round.
            if let Some((_, edit, after)) = best.filter(|(_, edit, _)| self.editor.allows(edit)) {
                self.apply(edit, after, self.records[choice.index as usize].generation);
            }
            outcomes.push(best.is_some());
        }
        Ok(outcomes)
    }

    /// Zero for triangles with no fault. As a sum, it cannot be lowered by spreading a fault over more triangles.
    fn badness<'v>(&self, verdicts: impl Iterator<Item = &'v Verdict>) -> f32 {
        let excess = |error: f32| if error > self.gauge.limit { error / self.gauge.limit - 0.9 } else { 0.0 };
        verdicts.map(|verdict| excess(verdict.error) + self.gauge.fold(verdict)).sum()
    }

    fn apply(&mut self, edit: &Edit, verdicts: &[Verdict], generation: u8) {
        self.editor.apply(edit);
        for &verdict in verdicts {
            if self.gauge.is_faulty(&verdict) {
                self.suspects.push(self.records.len() as u32);
            }
            self.records.push(Record { verdict, generation: generation.saturating_add(1), ..Record::default() });
        }
    }
}
