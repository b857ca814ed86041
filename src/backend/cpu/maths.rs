//! The functions that shaders call most, with no branches or tables, so that they vectorise.
//!
//! Each is a truncated Taylor series, summed in float64 and rounded once.

use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, LN_2, LOG2_E, PI};

/// Adding this rounds a float64 to a whole number, which lands in the sum's low bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

#[inline(always)]
pub(super) fn sin(x: f32) -> f32 {
    let half_turns = f64::from(x) * FRAC_1_PI;
    let nearest = half_turns + ROUNDER;
    sine_of_half_turns(nearest, half_turns - (nearest - ROUNDER))
}

#[inline(always)]
pub(super) fn cos(x: f32) -> f32 {
    let half_turns = f64::from(x) * FRAC_1_PI;
    let nearest = half_turns + ROUNDER;
    sine_of_half_turns(nearest, 0.5 - (half_turns - (nearest - ROUNDER)).abs())
}

/// sin(π·rest), negated where the rounded number is odd.
#[inline(always)]
fn sine_of_half_turns(rounded: f64, rest: f64) -> f32 {
    const TERMS: [f64; 7] =
        [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0, 1.0 / 6_227_020_800.0];
    // Only an angle too large to have a phase lies outside.
    let angle = rest.clamp(-0.5, 0.5) * PI;
    f64::from_bits((angle * series(angle * angle, TERMS)).to_bits() ^ (rounded.to_bits() << 63)) as f32
}

#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    power_of_two(f64::from(x) * LOG2_E)
}

#[inline(always)]
pub(super) fn exp2(x: f32) -> f32 {
    power_of_two(x.into())
}

#[inline(always)]
pub(super) fn log(x: f32) -> f32 {
    (binary_logarithm(x) * LN_2) as f32
}

#[inline(always)]
pub(super) fn log2(x: f32) -> f32 {
    binary_logarithm(x) as f32
}

/// Shaders leave a negative base undefined, but GPUs multiply small whole powers out, and authors rely on it.
#[inline(always)]
pub(super) fn pow(base: f32, exponent: f32) -> f32 {
    let size = power_of_two(binary_logarithm(base.abs()) * f64::from(exponent));
    let (is_whole, is_even) = (exponent.floor() == exponent, (exponent * 0.5).floor() * 2.0 == exponent);
    let of_negative = if is_whole { -size } else { f32::NAN };
    let signed = if (base < 0.0) & !is_even { of_negative } else { size };
    if exponent == 0.0 { 1.0 } else { signed }
}

#[inline(always)]
fn power_of_two(exponent: f64) -> f32 {
    const TERMS: [f64; 9] =
        [1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0, 1.0 / 40_320.0];
    let exponent = exponent.clamp(-200.0, 200.0);
    let nearest = exponent + ROUNDER;
    let whole_power = f64::from_bits(nearest.to_bits().wrapping_add(1023) << 52);
    (series((exponent - (nearest - ROUNDER)) * LN_2, TERMS) * whole_power) as f32
}

/// Splits x into 2ⁿ·m with m near one, where ln m = 2 artanh((m - 1) / (m + 1)).
#[inline(always)]
fn binary_logarithm(x: f32) -> f64 {
    const TERMS: [f64; 6] = [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0];
    let x = f64::from(x);
    let biased = x.to_bits().wrapping_add(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let m = f64::from_bits(x.to_bits().wrapping_sub(biased.wrapping_sub(1023) << 52));
    let n = f64::from_bits(ROUNDER.to_bits() | biased) - (ROUNDER + 1023.0);
    let ratio = (m - 1.0) / (m + 1.0);
    let regular = n + 2.0 * LOG2_E * ratio * series(ratio * ratio, TERMS);
    let off_the_scale = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    let unless_infinite = if x > 0.0 { regular } else { off_the_scale };
    if x == f64::INFINITY { x } else { unless_infinite }
}

#[inline(always)]
fn series<const N: usize>(x: f64, terms: [f64; N]) -> f64 {
    let mut sum = terms[N - 1];
    for index in (0..N - 1).rev() {
        sum = sum * x + terms[index];
    }
    sum
}

// `as` gives nearly the same, but on x86 one lane at a time. WGSL saturates at the last float in range.

#[allow(unsafe_code)]
#[inline(always)]
pub(super) fn to_signed(x: f32) -> i32 {
    const LEAST: f32 = i32::MIN as f32;
    const GREATEST: f32 = 0x7fff_ff80 as f32;
    let x = if x.is_nan() { 0.0 } else { x };
    let x = if x > LEAST { x } else { LEAST };
    // SAFETY: the number is between the two constants, which are in range.
    unsafe { if x < GREATEST { x } else { GREATEST }.to_int_unchecked() }
}

#[inline(always)]
pub(super) fn to_unsigned(x: f32) -> u32 {
    const GREATEST: f32 = 0xffff_ff00_u32 as f32;
    let bits = if x < GREATEST { x } else { GREATEST }.to_bits();
    let whole = (bits << 8 | 1 << 31).wrapping_shr(158_u32.wrapping_sub(bits >> 23));
    if x >= 1.0 { whole } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Floats of every size and both signs.
    fn floats() -> impl Iterator<Item = f32> {
        let special = [0.0, -0.0, 1.0, -1.0, f32::INFINITY, f32::NEG_INFINITY];
        (0..u32::MAX).step_by(104_729).map(f32::from_bits).chain(special)
    }

    fn assert_within_a_step(ours: f32, exact: f64, x: f32) {
        let steps = ours.to_bits().abs_diff((exact as f32).to_bits());
        assert!(steps <= 1 || (ours.is_nan() && exact.is_nan()), "{ours} is not {exact} at {x}");
    }

    #[test]
    fn series_are_within_one_float_step() {
        for x in floats() {
            assert_within_a_step(exp(x), libm::exp(x.into()), x);
            assert_within_a_step(exp2(x), libm::exp2(x.into()), x);
            assert_within_a_step(log(x), libm::log(x.into()), x);
            assert_within_a_step(log2(x), libm::log2(x.into()), x);
        }
        for x in floats().filter(|x| x.abs() < 1e5) {
            assert_within_a_step(sin(x), libm::sin(x.into()), x);
            assert_within_a_step(cos(x), libm::cos(x.into()), x);
        }
        for x in floats().filter(|x| x.is_normal()) {
            assert!(sin(x).abs() <= 1.0 && cos(x).abs() <= 1.0);
            for exponent in [-1.5, 0.0, 0.3, 2.0, 3.0] {
                assert_within_a_step(pow(x, exponent), libm::pow(x.into(), exponent.into()), x);
            }
        }
    }

    #[test]
    fn conversions_truncate_and_saturate() {
        for x in floats() {
            assert_eq!(to_signed(x), (x as i32).min(0x7fff_ff80), "{x}");
            assert_eq!(to_unsigned(x), (x as u32).min(0xffff_ff00), "{x}");
        }
    }
}
