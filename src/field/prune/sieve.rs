//! Which steps of a list can matter in a box. Four boxes are sifted at once, one to a lane.
//!
//! The fold is ordered, so being far away is not enough for a step to drop out. Three rules are used, each of which
//! must hold at every point of the box. They are put here for a step that adds; a cut is one with its signs changed.
//!
//! - The field *so far* is lower by a whole blend. This is exact.
//! - *Later* steps overrule whatever it could do. This is exact too: see [`Ceiling`].
//! - A later step is lower by six blends: the *horizon*. On a sorted list the exact rules keep long chains, and this
//!   one changes the field by about 10⁻⁷ of a blend. It can do so only through a [chain](SHORTEST_CHAIN) of steps.
//!
//! The first is that of Barbier et al., "Lipschitz Pruning: Hierarchical Simplification of Primitive-Based SDFs" (2025).

use glam::{BVec4A, Vec4};

use super::bounds::{Boxes, ENDLESS, Interval};
use crate::field::form::Role;
use crate::field::step::{Coat, Item, Join, Run, Step};
use crate::scene::Op;

const HORIZON_IN_BLENDS: f32 = 6.0;
/// Each step lowers the field by less than a blend, or else forgets it. So with fewer, the horizon changes no bit.
pub(super) const SHORTEST_CHAIN: usize = 5;
/// As in `shaders/step.wgsl`.
const NOTHING: Interval = Interval { low: Vec4::splat(1e24), high: Vec4::splat(1e24) };

/// The results that matter. Of any other, it is enough to know on which side it lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::field) struct Window {
    pub low: f32,
    pub high: f32,
}

/// What is asked of a fold.
#[derive(Clone, Copy)]
pub(in crate::field) struct Demand {
    pub window: Window,
    /// Whether there are several materials, which must come out the same too.
    pub has_materials: bool,
    /// Whether a later cut keeps the material that it finds, and so lays bare what values under the window decide.
    pub is_cut_open: bool,
}

/// What is known of four boxes, beside which steps they keep.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    /// The values that the steps leave alone.
    pub clear: Interval,
    /// About how far from the centre a surface is.
    pub gap: Vec4,
    pub cost: Vec4,
    /// What is then asked of the fold before the list, in the first lane.
    pub before: Demand,
}

/// Memory that serves one list after another.
#[derive(Default)]
pub(super) struct Sieve {
    folds: Vec<Interval>,
    leads: Vec<Lead>,
    levels: Vec<Level>,
}

/// A step that passes the first rule in some lane.
struct Lead {
    member: u32,
    step: u32,
    passes: BVec4A,
    /// With its signs changed as for adding, like the greatest value of the field so far.
    bounds: Interval,
    highest_so_far: Vec4,
    distance: Vec4,
}

/// All values of the fold so far that are above this end in the same result. It is found from the last step backwards.
#[derive(Clone, Copy)]
struct Ceiling {
    value: Vec4,
    /// For the horizon: the lowest that a later step gets, and the widest blend on the way there.
    lowest: Vec4,
    widest: Vec4,
}

/// What is asked of the fold at one depth.
#[derive(Clone, Copy)]
struct Level {
    is_kept: BVec4A,
    /// For the fold, which adding lowers, and for its negative, which cutting lowers.
    ceilings: [Ceiling; 2],
    is_cut_open: BVec4A,
}

impl Window {
    pub const ALL: Self = Self { low: -ENDLESS, high: ENDLESS };

    pub fn holds(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }
}

impl Sieve {
    /// Calls `keep` with the place of each member that some lanes keep, from the last to the first.
    pub fn sift<'i>(
        &mut self,
        run: &Run,
        members: impl Iterator<Item = &'i Item>,
        boxes: &mut impl Boxes,
        demand: Demand,
        keep: impl FnMut(usize, BVec4A),
    ) -> Verdict {
        self.drop_hidden(run, members, boxes, demand.has_materials);
        self.drop_overruled(run, demand, boxes.tilt(), keep)
    }

    fn drop_hidden<'i>(
        &mut self,
        run: &Run,
        members: impl Iterator<Item = &'i Item>,
        boxes: &mut impl Boxes,
        has_materials: bool,
    ) {
        self.leads.clear();
        self.folds.clear();
        self.folds.push(if run.is_first { NOTHING } else { Interval::ALL });
        for (member, item) in (0..).zip(members) {
            let (step, depth) = (run.step(item), usize::from(run.step(item).depth));
            if self.folds.len() < depth + 2 {
                self.folds.resize(depth + 2, NOTHING);
            }
            let (mut passes, mut distance) = (BVec4A::TRUE, Vec4::splat(ENDLESS));
            let plain = match &step.form.role {
                Role::Group => std::mem::replace(&mut self.folds[depth + 1], NOTHING),
                Role::Press(press) => {
                    passes = boxes.pressed(step, press);
                    let [low, high] =
                        press.range.map(|end| Vec4::select(passes, Vec4::splat(end * step.unit), Vec4::ZERO));
                    Interval { low, high }
                }
                _ => {
                    let bounds;
                    (bounds, distance) = boxes.bounds(step, item);
                    bounds
                }
            };
            let mut bounds = Interval { low: plain.low - step.bumps(), high: plain.high + step.bumps() };
            let so_far = self.folds[depth].negated_if(step.cuts());
            self.folds[depth] = match step.join {
                Join::Smooth(op, blend) => {
                    bounds = bounds.negated_if(op == Op::Intersect);
                    passes = !bounds.low.cmpgt(so_far.high + blend);
                    // A group's step must be met again, to drop what is in the group.
                    if !passes.any() && !matches!(step.form.role, Role::Group) {
                        continue;
                    }
                    let [low, high] =
                        [(so_far.low, bounds.low), (so_far.high, bounds.high)].map(|(a, b)| smooth_min(a, b, blend));
                    Interval { low, high }.negated_if(step.cuts())
                }
                Join::Mix(amount) if (0.0..=1.0).contains(&amount) => {
                    let mix = |a: Vec4, b: Vec4, side: f32| a.lerp(b, amount) + side * 1e-6 * (a.abs() + b.abs());
                    // The least share of a side that has no bound leaves the mix with none.
                    let endless = |a: Vec4, b: Vec4| a.abs().max(b.abs()).cmpge(NOTHING.low);
                    let side = |a, b, side| Vec4::select(endless(a, b), Vec4::splat(side * ENDLESS), mix(a, b, side));
                    Interval { low: side(so_far.low, bounds.low, -1.0), high: side(so_far.high, bounds.high, 1.0) }
                }
                Join::Mix(_) => Interval::ALL,
                Join::Paint(blend) => {
                    passes = BVec4A::splat(has_materials) & !bounds.low.cmpgt(boxes.tilt() + blend);
                    so_far
                }
                Join::Press => Interval { low: so_far.low + bounds.low, high: so_far.high + bounds.high },
            };
            self.leads.push(Lead { member, step: item.step, passes, bounds, highest_so_far: so_far.high, distance });
        }
    }

    fn drop_overruled(
        &mut self,
        run: &Run,
        demand: Demand,
        tilt: Vec4,
        mut keep: impl FnMut(usize, BVec4A),
    ) -> Verdict {
        let Demand { window, has_materials, is_cut_open } = demand;
        let ceilings = [window.high, -window.low].map(|edge| Ceiling::at(tilt + edge));
        self.levels.clear();
        self.levels.resize(
            self.folds.len(),
            Level { is_kept: BVec4A::TRUE, ceilings, is_cut_open: BVec4A::splat(is_cut_open) },
        );
        // Each pair is for the steps that add, and for those that cut.
        let (mut clear, mut nearest) = ([tilt + window.high, tilt - window.low], [Vec4::splat(ENDLESS); 2]);
        let (mut cost, mut swell) = (Vec4::ZERO, Vec4::ZERO);
        for lead in self.leads.iter().rev() {
            let step = &run.steps[lead.step as usize];
            let level = &mut self.levels[usize::from(step.depth)];
            let (stays, inner) = level.meet(step, lead, has_materials, tilt);
            if let Role::Group = step.form.role {
                let ceilings = [Ceiling::at(inner + step.bumps()), Ceiling::NONE];
                self.levels[usize::from(step.depth) + 1] =
                    Level { is_kept: stays, ceilings, is_cut_open: BVec4A::FALSE };
            }
            if !stays.any() {
                continue;
            }
            keep(lead.member as usize, stays);
            let lower = |least: &mut Vec4, value: Vec4| *least = Vec4::select(stays, least.min(value), *least);
            match step.join {
                _ if step.depth > 0 => {}
                Join::Smooth(_, blend) => lower(&mut clear[usize::from(step.cuts())], lead.bounds.low - blend),
                _ => clear.iter_mut().for_each(|edge| lower(edge, Vec4::splat(-ENDLESS))),
            }
            lower(&mut nearest[usize::from(step.is_inverted)], lead.distance);
            lower(&mut swell, Vec4::splat(-step.bumps() - step.blend() / 2.0));
            cost += Vec4::select(stays, Vec4::splat(step.form.cost), Vec4::ZERO);
        }
        let Level { ceilings: [high, low], is_cut_open, .. } = self.levels[0];
        Verdict {
            clear: Interval { low: tilt - clear[1], high: clear[0] - tilt },
            gap: nearest[0].abs().min(nearest[1].abs()) + swell,
            cost,
            before: Demand {
                window: Window { low: -low.value.x, high: high.value.x },
                has_materials,
                is_cut_open: is_cut_open.test(0),
            },
        }
    }
}

impl Level {
    /// Goes back past a step. Returns where it stays, and from what distance on it does nothing.
    #[inline(always)]
    fn meet(&mut self, step: &Step, lead: &Lead, has_materials: bool, tilt: Vec4) -> (BVec4A, Vec4) {
        let (mut stays, mut idle_from) = (self.is_kept & lead.passes, Vec4::splat(ENDLESS));
        match step.join {
            Join::Smooth(op, blend) => {
                let (side, paints) = (usize::from(step.cuts()), has_materials && step.coat != Coat::Kept);
                if paints && step.cuts() {
                    self.lay_bare(stays);
                }
                let limit = self.ceilings[side].limit(blend);
                stays &= lead.bounds.low.cmple(limit);
                self.ceilings[side].pass(lead.bounds, blend, stays);
                if paints {
                    self.lay_bare(stays);
                } else if has_materials {
                    self.is_cut_open |= stays;
                }
                if op != Op::Intersect {
                    idle_from = limit.min(lead.highest_so_far + blend);
                }
            }
            Join::Mix(_) => self.ceilings = [Ceiling::NONE; 2],
            Join::Paint(blend) => idle_from = tilt + blend,
            Join::Press => {
                for (ceiling, rise) in self.ceilings.iter_mut().zip([-lead.bounds.low, lead.bounds.high]) {
                    (ceiling.value, ceiling.lowest) = (ceiling.value + rise, ceiling.lowest + rise);
                }
            }
        }
        (stays, idle_from)
    }

    /// A step's material may show under a later cut that keeps it. So that cut overrules nothing from here back.
    #[inline(always)]
    fn lay_bare(&mut self, lanes: BVec4A) {
        let (lanes, floor) = (lanes & self.is_cut_open, &mut self.ceilings[1]);
        [floor.value, floor.lowest] =
            [floor.value, floor.lowest].map(|it| Vec4::select(lanes, Vec4::splat(ENDLESS), it));
        self.is_cut_open &= !lanes;
    }
}

impl Ceiling {
    const NONE: Self = Self::at(Vec4::splat(ENDLESS));

    const fn at(value: Vec4) -> Self {
        Self { value, lowest: value, widest: Vec4::ZERO }
    }

    /// A step changes no value that lies a blend under its own, nor drags one below that. So above this it drops out.
    #[inline(always)]
    fn limit(&self, blend: f32) -> Vec4 {
        (self.value + blend).min(self.lowest + HORIZON_IN_BLENDS * self.widest.max(Vec4::splat(blend)))
    }

    #[inline(always)]
    fn pass(&mut self, step: Interval, blend: f32, stays: BVec4A) {
        // A blend above this, a value is not taken under the ceiling by the step's blend.
        let clearance = (step.low - self.value).max(Vec4::ZERO);
        let lowered = self.value + clearance - 2.0 * (blend * clearance).sqrt();
        self.value = Vec4::select(stays, lowered.min(step.high) + blend, self.value);
        self.lowest = Vec4::select(stays, self.lowest.min(step.high), self.lowest);
        self.widest = Vec4::select(stays, self.widest.max(Vec4::splat(blend)), self.widest);
    }
}

/// The join is monotonic, so that of two bounds is a bound.
#[inline(always)]
fn smooth_min(a: Vec4, b: Vec4, blend: f32) -> Vec4 {
    let overlap = (blend - (a - b).abs()).max(Vec4::ZERO);
    a.min(b) - overlap * overlap * (0.25 / blend.max(1e-30))
}
