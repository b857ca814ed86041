//! The scene format's gradient noise, in 2D and in 3D.

use glam::{UVec4, Vec3, Vec4};

/// The steepest that noise of wavelength one gets along an axis: mid-cell, with all four gradients diagonal.
pub const SLOPE: f32 = 2.75;

#[inline]
pub fn gradient_noise(u: f32, v: f32, seed: u32) -> f32 {
    let (left, bottom) = (u.floor(), v.floor());
    let (du, dv) = (u - left, v - bottom);
    let (column, row) = (left as i32, bottom as i32);
    // The cell's four corners side by side, which the compiler turns into vector instructions.
    let (right, up) = (UVec4::new(0, 1, 0, 1), UVec4::new(0, 0, 1, 1));
    let bits = hash(right.wrapping_add(UVec4::splat(column as u32)), up.wrapping_add(UVec4::splat(row as u32)), seed);
    let ramps = signed_unit(bits & 0xffff) * (du - right.as_vec4()) + signed_unit(bits >> 16) * (dv - up.as_vec4());
    let across = fade(du);
    lerp(lerp(ramps.x, ramps.y, across), lerp(ramps.z, ramps.w, across), fade(dv))
}

#[inline]
pub fn solid_noise(point: Vec3, seed: u32) -> f32 {
    let (offset, cell) = (point - point.floor(), point.floor().as_ivec3().as_uvec3());
    let (right, up) = (UVec4::new(0, 1, 0, 1), UVec4::new(0, 0, 1, 1));
    let keys = times(right.wrapping_add(UVec4::splat(cell.x)), 0x8da6_b343)
        ^ times(up.wrapping_add(UVec4::splat(cell.y)), 0x6c8e_9cf5);
    let slope = |bits: UVec4| (bits & 0x3ff).as_ivec4().as_vec4() * (2.0 / 1023.0) - 1.0;
    let [near, far] = [0, 1].map(|deep| {
        let bits = scrambled(keys ^ cell.z.wrapping_add(deep).wrapping_mul(0xd816_3841), seed);
        slope(bits) * (offset.x - right.as_vec4())
            + slope(bits >> 10) * (offset.y - up.as_vec4())
            + slope(bits >> 20) * (offset.z - deep as f32)
    });
    let (ramps, across) = (near.lerp(far, fade(offset.z)), fade(offset.x));
    lerp(lerp(ramps.x, ramps.y, across), lerp(ramps.z, ramps.w, across), fade(offset.y)).clamp(-1.0, 1.0)
}

#[inline]
fn hash(columns: UVec4, rows: UVec4, seed: u32) -> UVec4 {
    scrambled(times(columns, 0x8da6_b343) ^ times(rows, 0xd816_3841), seed)
}

#[inline]
fn scrambled(keys: UVec4, seed: u32) -> UVec4 {
    let mut bits = keys ^ seed.wrapping_add(1).wrapping_mul(0xcb1a_b31f);
    bits = times(bits ^ (bits >> 16), 0x7feb_352d);
    bits = times(bits ^ (bits >> 15), 0x846c_a68b);
    bits ^ (bits >> 16)
}

fn times(bits: UVec4, factor: u32) -> UVec4 {
    bits.wrapping_mul(UVec4::splat(factor))
}

fn signed_unit(bits: UVec4) -> Vec4 {
    bits.as_ivec4().as_vec4() * (2.0 / 65535.0) - 1.0
}

fn fade(t: f32) -> f32 {
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}

fn lerp(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}
