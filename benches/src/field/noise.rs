//! The scene format's 2D gradient noise.

/// The steepest that noise of wavelength one gets along an axis: mid-cell, with all four gradients diagonal.
pub const SLOPE: f32 = 2.75;

#[inline]
pub fn gradient_noise(u: f32, v: f32, seed: u32) -> f32 {
    let (left, bottom) = (u.floor(), v.floor());
    let (du, dv) = (u - left, v - bottom);
    let (column, row) = (left as i32, bottom as i32);
    let ramp = |right: i32, up: i32| {
        let bits = hash(column.wrapping_add(right), row.wrapping_add(up), seed);
        signed_unit(bits as u16) * (du - right as f32) + signed_unit((bits >> 16) as u16) * (dv - up as f32)
    };
    let across = fade(du);
    lerp(lerp(ramp(0, 0), ramp(1, 0), across), lerp(ramp(0, 1), ramp(1, 1), across), fade(dv))
}

fn hash(column: i32, row: i32, seed: u32) -> u32 {
    let mut bits = (column as u32).wrapping_mul(0x8da6_b343)
        ^ (row as u32).wrapping_mul(0xd816_3841)
        ^ seed.wrapping_add(1).wrapping_mul(0xcb1a_b31f);
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
    bits ^ (bits >> 16)
}

fn signed_unit(bits: u16) -> f32 {
    f32::from(bits) * (2.0 / 65535.0) - 1.0
}

fn fade(t: f32) -> f32 {
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}

fn lerp(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}
