//! Finds the finest tolerance at which level 0 fits a number of triangles.
//!
//! A curved surface takes triangles in inverse proportion to its tolerance, so the search is by secants between
//! logarithms. Each trial is a true bake of level 0, so the count that was found is the count that is written.

use crate::error::Result;

/// Of the budget. Counts jitter by a few per cent, so aiming higher would often overshoot.
const AIM: f64 = 0.975;
/// A trial that uses this much ends the search, and after `PATIENCE` trials one that uses the second.
const ENOUGH: [f64; 2] = [0.95, 0.9];
const PATIENCE: usize = 6;
/// Only the smallest budgets, where one vertex is several per cent, get this far. Their trials are quick.
const MOST_TRIALS: usize = 24;
/// Of one step, before both sides are known. A flat shape's count says nothing of how far to go.
const LONGEST_STRIDE: f64 = 16.0;

/// A tolerance, and what it gives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trial {
    pub tolerance: f32,
    pub triangles: usize,
    pub error: f32,
}

/// The trial that fits with the least error, or if none fits, that with the fewest triangles.
pub(super) fn search(
    budget: usize,
    first: f32,
    [finest, coarsest]: [f32; 2],
    mut bake: impl FnMut(f32) -> Result<Trial>,
) -> Result<Trial> {
    // An error past the tolerance is that of an unresolved place, which says nothing of the rest.
    let rank = |it: &Trial| (it.triangles.max(budget), it.error.min(it.tolerance).max(finest).to_bits(), it.triangles);
    let (mut trial, mut fitting, mut over) = (bake(first.clamp(finest, coarsest))?, None, None);
    let mut best = trial;
    for turn in 1..MOST_TRIALS {
        *if trial.triangles <= budget { &mut fitting } else { &mut over } = Some(trial);
        let enough = ENOUGH[usize::from(turn > PATIENCE)] * budget as f64;
        let next = next_tolerance(budget, trial, fitting.zip(over)).clamp(finest, coarsest);
        let is_done = best.triangles <= budget && (best.triangles as f64 >= enough || best.error <= finest);
        if is_done || next == trial.tolerance {
            break;
        }
        trial = bake(next)?;
        best = std::cmp::min_by_key(best, trial, rank);
    }
    Ok(best)
}

/// Within the bracket if there is one, so each trial that fits is finer than the last that did.
fn next_tolerance(budget: usize, last: Trial, bracket: Option<(Trial, Trial)>) -> f32 {
    let excess = |trial: Trial| libm::log(trial.triangles.max(1) as f64 / (AIM * budget as f64));
    let Some((fitting, over)) = bracket else {
        let stride = libm::exp(excess(last)).clamp(LONGEST_STRIDE.recip(), LONGEST_STRIDE);
        // Near the fewest triangles that a shape can have, a small step gains none.
        let stride = if last.triangles > budget { stride.max(1.5) } else { stride.min(0.9) };
        return (f64::from(last.tolerance) * stride) as f32;
    };
    let share = (excess(over) / (excess(over) - excess(fitting))).clamp(0.1, 0.9);
    (f64::from(over.tolerance) * libm::pow(f64::from(fitting.tolerance / over.tolerance), share)) as f32
}
