//! Outlines a brick, as `shaders/gpu/outline.wgsl` does.
//!
//! That shader shares its sums within a workgroup, which the tape cannot. A test holds the two to each other.

use bytemuck::Zeroable;
use glam::{IVec3, UVec3, Vec3A, Vec4, Vec4Swizzles};

use crate::backend::{Code, Outline, SPREAD, Sample, Samples, Slopes};

/// One step of Newton's method from the middle of a crossed cell.
struct Draft {
    /// In voxels from the brick's origin.
    position: Vec3A,
    /// Zero keeps the cell from being merged.
    normal: Vec3A,
    code: Code,
    slopes: Slopes,
}

/// Of the brick's first `size` cells. `turns` are those of a [`Stack`](crate::backend::Stack).
pub(crate) fn outline(samples: &Samples, size: UVec3, turns: [f32; 3]) -> Outline {
    let crossed = crossed_cells(samples, size);
    let mut drafts = Vec::with_capacity(crossed.iter().map(|cells| cells.count_ones() as usize).sum());
    for (eighth, cells) in (0..).zip(crossed) {
        Code(eighth << 6).among(cells).for_each(|code| drafts.push(Draft::new(samples, code)));
    }
    let mut outline = Outline::zeroed();
    for (side, turn) in [2_u16, 4, 8].into_iter().zip(turns) {
        let shift = 3 * side.ilog2();
        for drafts in drafts.chunk_by(|a, b| a.code.0 >> shift == b.code.0 >> shift) {
            let first = Code(drafts[0].code.0 >> shift << shift);
            let block = &mut outline.0[Outline::index(first, side)];
            block.crossed = drafts.iter().fold(0, |crossed, draft| crossed | 1 << (draft.code.0 >> (shift - 3) & 7));
            if let Some(position) = merged(drafts, turn) {
                let steps = (position - first.place().as_vec3a()) * (256.0 / f32::from(side));
                block.vertex = steps.as_u8vec3().into();
            }
        }
    }
    outline
}

fn merged(drafts: &[Draft], turn: f32) -> Option<Vec3A> {
    let mean = drafts.iter().map(|draft| draft.normal).sum::<Vec3A>().try_normalize()?;
    let is_flat = drafts.len() > 1 && drafts.iter().all(|draft| draft.normal.distance_squared(mean) <= turn * turn);
    (is_flat && drafts.iter().fold(Slopes::default(), |slopes, draft| slopes.with(draft.slopes)).is_monotone())
        .then(|| drafts.iter().map(|draft| draft.position).sum::<Vec3A>() / drafts.len() as f32)
}

/// One bit for each code.
fn crossed_cells(samples: &Samples, size: UVec3) -> [u64; 8] {
    let mut signs = [[0; 9]; 9];
    for (signs, column) in signs.as_flattened_mut().iter_mut().zip(samples.as_flattened()) {
        // The product gathers the signs of four samples in its top bits.
        let four = |first: usize| {
            let packed = (0..4).fold(0, |packed, y| packed | u64::from(column[first + y].0) << (16 * y));
            ((packed & 0x8000_8000_8000_8000).wrapping_mul(0x2000_4000_8001) >> 60) as u16
        };
        *signs = four(0) | four(4) << 4 | column[8].0 >> 15 << 8;
    }
    let mut cells = [0; 8];
    for z in 0..size.z.min(8) as usize {
        for x in 0..size.x.min(8) as usize {
            let [a, b, c, d] = [signs[z][x], signs[z][x + 1], signs[z + 1][x], signs[z + 1][x + 1]];
            let (any, all) = (a | b | c | d, a & b & c & d);
            let crossed = u64::from((any | any >> 1) & !(all & all >> 1)) & ((1 << size.y) - 1);
            let foot = usize::from(Code::of(IVec3::new(x as i32, 0, z as i32)).0);
            let spread = |four: u64| (four & 1 | (four & 2) << 1 | (four & 4) << 14 | (four & 8) << 15) << (foot % 64);
            cells[foot / 64 % 8] |= spread(crossed);
            cells[(foot / 64 + 2) % 8] |= spread(crossed >> 4);
        }
    }
    cells
}

impl Draft {
    #[inline]
    fn new(samples: &Samples, code: Code) -> Self {
        let place = code.place();
        let (x, y, z) = (place.x as usize, place.y as usize, place.z as usize);
        let [near, far] = [&samples[z], &samples[z + 1]];
        let face = |side: &[[Sample; 10]; 9]| {
            Vec4::new(side[x][y].into(), side[x + 1][y].into(), side[x][y + 1].into(), side[x + 1][y + 1].into())
        };
        let (near, far) = (face(near), face(far));
        let inside = (near.is_negative_bitmask() | far.is_negative_bitmask() << 4) as u8;

        // Four times the gradient, and eight times the value.
        let (sums, rises) = (near + far, far - near);
        let sum_of = |a: Vec4, b: Vec4| Vec4::new(a.x, a.z, b.x, b.z) + Vec4::new(a.y, a.w, b.y, b.w);
        let totals = sum_of(
            sum_of(sums.yxwz() * Vec4::new(1.0, -1.0, 1.0, -1.0), sums.zwxy() * Vec4::new(1.0, 1.0, -1.0, -1.0)),
            sum_of(rises, sums),
        );
        let gradient = Vec3A::from_vec4(totals);
        let inverse = gradient.length_recip();
        let inverse = if inverse.is_finite() { inverse } else { 0.0 };
        let normal = gradient * inverse;
        let step = (normal * (totals.w * inverse / 2.0)).clamp(Vec3A::splat(-SPREAD / 2.0), Vec3A::splat(SPREAD / 2.0));
        Self { position: place.as_vec3a() + 0.5 - step, normal, code, slopes: Slopes::of(inside) }
    }
}
