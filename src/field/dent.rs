//! Bounds what trails and imprints can do together. Only those that overlap add up.

use super::extent::Extent;
use super::form::Role;
use super::step::Step;

/// How often the space is halved in search of the worst overlap. Fewer would add up neighbours that do not touch.
const HALVINGS: u32 = 24;

/// The most by which some steps sink or raise a surface anywhere in a box, and the most that they add to its slope.
pub(super) fn deepest(steps: &[Step], domain: Extent) -> [f64; 2] {
    let dent = |step: &Step| {
        let Role::Press(press) = &step.form.role else { return None };
        let local = press.extent.within(step.local(domain));
        (!local.is_empty()).then(|| (local.moved(step.unplacing().inverse()), [step.dent().into(), step.form.slope]))
    };
    let dents = Vec::from_iter(steps.iter().filter_map(dent));
    // Long trails are in many halves, so the work is bounded too.
    let work = 1024 * dents.len();
    within(&dents, domain, HALVINGS, work)
}

fn within(dents: &[(Extent, [f64; 2])], space: Extent, halvings: u32, work: usize) -> [f64; 2] {
    let halves = |axis: usize| {
        let (mut low, mut high) = (space, space);
        (low.max[axis], high.min[axis]) = (space.centre()[axis], space.centre()[axis]);
        [low, high].map(|half| (half, Vec::from_iter(dents.iter().copied().filter(|it| !it.0.is_apart_from(half)))))
    };
    if dents.len() < 2 || halvings == 0 || work < dents.len() {
        return dents.iter().fold([0.0; 2], |sum, (_, dent)| [sum[0] + dent[0], sum[1] + dent[1]]);
    }
    let [x, y, z] = [0, 1, 2].map(halves);
    let count = |halves: &[(Extent, Vec<_>); 2]| halves[0].1.len() + halves[1].1.len();
    let best = [(x, 0), (y, 1), (z, 2)].into_iter().min_by(|(a, first), (b, second)| {
        count(a).cmp(&count(b)).then(space.half()[*second].total_cmp(&space.half()[*first]))
    });
    let each = best.into_iter().flat_map(|(halves, _)| {
        let all = count(&halves).max(1);
        halves.map(|(half, some)| within(&some, half, halvings - 1, (work - dents.len()) / all * some.len()))
    });
    each.fold([0.0; 2], |most, one| [most[0].max(one[0]), most[1].max(one[1])])
}
