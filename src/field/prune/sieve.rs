//! Which of a cell's spheres can matter in each of its eighths. Four eighths are sifted at once, one to a lane.
//!
//! The fold is ordered, so being far away is not enough for a sphere to drop out. Three rules are
//! used, each of which must hold at every point of a cell:
//!
//! - An *earlier* sphere is nearer by a whole blend. The field so far is at most that one's
//!   distance, so this is exact.
//! - *Later* spheres overrule whatever it could do. This is exact too: see `Sieve::drop_overruled`.
//! - *Any* sphere is nearer by six blends. On a sorted list the exact rules keep long chains;
//!   this one changes the field by about 10⁻⁷ of a blend.

use glam::{BVec4A, Vec4};

use super::{Cube, List};

const HORIZON_IN_BLENDS: f32 = 6.0;
/// Half a cube's diagonal, in sides, with room for rounding.
pub(super) const RADIUS: f32 = 0.9;

/// Memory that serves one cell after another.
#[derive(Default)]
pub(super) struct Sieve {
    leads: Vec<Lead>,
}

/// A sphere that passes the first and the third rule in some lane.
struct Lead {
    candidate: usize,
    passes: BVec4A,
    /// How much further away it is than the nearest sphere, anywhere in the cell.
    least: Vec4,
    most: Vec4,
}

/// What is known of a cell's eighths.
pub(super) struct Eighths {
    /// The distance from each centre to the nearest sphere, with the list's sign.
    pub nearest: [f32; 8],
    /// For each candidate, a bit for each eighth that keeps it.
    keepers: Vec<u8>,
}

/// Four cubes of one size.
struct Cubes {
    centres: [Vec4; 3],
    half_side: f32,
    sign: f32,
}

/// A sphere as seen from the cubes' centres.
#[derive(Clone, Copy)]
struct Sight {
    direction: [Vec4; 3],
    to_centre: Vec4,
    /// With the list's sign.
    distance: Vec4,
}

impl Sieve {
    /// An eighth that `is_open`, given its number and its nearest distance, drops only the spheres that
    /// are past the horizon of its ball. Those are past that of any part of it too.
    pub fn sift(
        &mut self,
        list: &List<'_>,
        cube: Cube,
        candidates: &[u32],
        is_open: impl Fn(usize, f32) -> bool,
    ) -> Eighths {
        let (centre, side, mut keepers) = (cube.centre(), cube.side, vec![0; candidates.len()]);
        let (x, y) = (Vec4::new(-0.25, 0.25, -0.25, 0.25), Vec4::new(-0.25, -0.25, 0.25, 0.25));
        let nearest = [(0, -0.25), (4, 0.25)].map(|(first, z)| {
            let centres = [centre.x + x * side, centre.y + y * side, Vec4::splat(centre.z + z * side)];
            let cubes = Cubes { centres, half_side: side * 0.2505, sign: list.sign };
            let sights = candidates.iter().map(|&member| cubes.sight(list.spheres[member as usize]));
            let Some(nearest) = sights.clone().reduce(|best, sight| best.or_nearer(sight, BVec4A::TRUE)) else {
                return Vec4::INFINITY;
            };
            let open = BVec4A::from([0, 1, 2, 3].map(|lane| is_open(first + lane, nearest.distance[lane])));
            let mut keep = |candidate: usize, lanes: BVec4A| keepers[candidate] |= (lanes.bitmask() as u8) << first;
            if open.any() {
                let horizon = nearest.distance + (RADIUS * side + HORIZON_IN_BLENDS * list.blend);
                sights.clone().enumerate().for_each(|(index, sight)| keep(index, open & sight.distance.cmple(horizon)));
            }
            if !open.all() {
                self.drop_hidden(&cubes, sights, nearest, list.blend);
                self.drop_overruled(list.blend, keep);
            }
            nearest.distance
        });
        Eighths { nearest: bytemuck::cast(nearest), keepers }
    }

    fn drop_hidden(&mut self, cubes: &Cubes, sights: impl Iterator<Item = Sight>, nearest: Sight, blend: f32) {
        self.leads.clear();
        let (mut nearest_so_far, mut is_begun) = (Sight { distance: Vec4::INFINITY, ..nearest }, BVec4A::FALSE);
        for (candidate, sight) in sights.enumerate() {
            let least = cubes.least_lead(&sight, &nearest);
            let mut passes = !least.cmpgt(Vec4::splat(HORIZON_IN_BLENDS * blend));
            if passes.any() {
                passes &= !(is_begun & cubes.least_lead(&sight, &nearest_so_far).cmpgt(Vec4::splat(blend)));
            }
            if passes.any() {
                (nearest_so_far, is_begun) = (nearest_so_far.or_nearer(sight, passes), is_begun | passes);
                self.leads.push(Lead { candidate, passes, least, most: -cubes.least_lead(&nearest, &sight) });
            }
        }
    }

    /// Works backwards, knowing a `ceiling` above which every value of the fold so far ends in the
    /// same result. A sphere changes no value that lies a blend under its own, nor drags one below
    /// that. So it drops out if it is a blend above the ceiling. All is measured from the nearest sphere.
    fn drop_overruled(&self, blend: f32, mut keep: impl FnMut(usize, BVec4A)) {
        let mut ceiling = Vec4::INFINITY;
        for lead in self.leads.iter().rev() {
            let clearance = lead.least - ceiling;
            let stays = lead.passes & !clearance.cmpgt(Vec4::splat(blend));
            // The value that this sphere's blend would take down to the ceiling.
            let lowered = lead.least - 2.0 * (blend * clearance.max(Vec4::ZERO)).sqrt();
            let lowered = Vec4::select(clearance.cmpgt(Vec4::ZERO), lowered, Vec4::INFINITY);
            ceiling = Vec4::select(stays, lowered.min(lead.most) + blend, ceiling);
            keep(lead.candidate, stays);
        }
    }
}

impl Cubes {
    #[inline(always)]
    fn sight(&self, [x, y, z, radius]: [f32; 4]) -> Sight {
        let [x, y, z] = [self.centres[0] - x, self.centres[1] - y, self.centres[2] - z];
        let to_centre = (x * x + y * y + z * z).sqrt().max(Vec4::splat(1e-18));
        let (inverse, distance) = (to_centre.recip(), (to_centre - radius) * self.sign);
        Sight { direction: [x * inverse, y * inverse, z * inverse], to_centre, distance }
    }

    /// The least by which one sphere's distance exceeds another's, anywhere in each cube.
    #[inline(always)]
    fn least_lead(&self, sight: &Sight, other: &Sight) -> Vec4 {
        let (far, near) = if self.sign > 0.0 { (sight, other) } else { (other, sight) };
        let (mut tilt, mut apart) = (Vec4::ZERO, Vec4::ZERO);
        for (&a, &b) in far.direction.iter().zip(&near.direction) {
            tilt += (a - b).abs();
            apart += (a * far.to_centre - b * near.to_centre).abs();
        }
        // A distance lies above its tangent plane, and by at most r² / 2d at r from where that touches.
        let radius = self.half_side * 3.0_f32.sqrt();
        let by_tangents = tilt * self.half_side + radius * radius / 2.0 / near.to_centre;
        // The difference of the squared distances is linear, which tells more where both spheres are far away.
        let (gap, sum) = (far.to_centre - near.to_centre, far.to_centre + near.to_centre);
        let squares = gap * sum - apart * (2.0 * self.half_side);
        let by_squares = Vec4::select(squares.cmpgt(Vec4::ZERO), gap - squares / (sum + 2.0 * radius), Vec4::INFINITY);
        sight.distance - other.distance - by_tangents.min(by_squares).min(Vec4::splat(2.0 * radius))
    }
}

impl Sight {
    #[inline(always)]
    fn or_nearer(self, other: Self, lanes: BVec4A) -> Self {
        let is_nearer = lanes & other.distance.cmplt(self.distance);
        let pick = |own, others| Vec4::select(is_nearer, others, own);
        Self {
            direction: [0, 1, 2].map(|axis| pick(self.direction[axis], other.direction[axis])),
            to_centre: pick(self.to_centre, other.to_centre),
            distance: pick(self.distance, other.distance),
        }
    }
}

impl Eighths {
    pub fn members(&self, octant: usize, candidates: &[u32]) -> Vec<u32> {
        // Without a branch, which would be mispredicted half the time.
        let (mut members, mut length) = (candidates.to_vec(), 0);
        for (&candidate, keepers) in candidates.iter().zip(&self.keepers) {
            members[length] = candidate;
            length += usize::from(keepers >> octant & 1);
        }
        members.truncate(length);
        members
    }
}
