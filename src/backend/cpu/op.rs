//! The operations of a tape, each defined once, for one lane.
//!
//! Constant folding and every SIMD width run these same definitions, which use only arithmetic
//! that IEEE 754 fixes to the bit. A truth value is a word of all ones or all zeros.

use bytemuck::cast;
use half::f16;

use super::maths;

/// The most arguments that an operation takes.
pub(super) const ARITY: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub(super) enum Op {
    // On any word.
    Copy, Select, And, Or, Xor,
    // On floats.
    Add, Subtract, Multiply, Divide, Negate, Abs, Min, Max, Sqrt, Floor, Ceil, Trunc, Round,
    Equal, Less, LessEqual,
    Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Exp, Exp2, Log, Log2, Pow,
    Ldexp, Mantissa, Exponent,
    // On integers.
    IntAdd, IntSubtract, IntMultiply, IntEqual, ShiftLeft, CountOnes, LeadingZeros, ReverseBits,
    SignedDivide, SignedRemainder, SignedLess, SignedShiftRight,
    UnsignedDivide, UnsignedRemainder, UnsignedLess, UnsignedShiftRight,
    // Between floats and others.
    FromSigned, FromUnsigned, FromHalf, ToSigned, ToUnsigned, ToHalf,
}

/// What a lane's 32 bits can stand for.
pub(super) trait Word: bytemuck::Pod {}

impl Word for f32 {}
impl Word for i32 {}
impl Word for u32 {}

/// Some lanes of arguments, and a place for their results.
pub(super) trait Lanes {
    fn map<T: Word, R: Word, const N: usize>(self, lane: impl Fn([T; N]) -> R);
}

impl Op {
    #[inline(always)]
    pub fn run(self, lanes: impl Lanes) {
        match self {
            Self::Copy => lanes.map(|[a]: [u32; 1]| a),
            Self::Select => lanes.map(|[truth, yes, no]: [u32; 3]| truth & yes | !truth & no),
            Self::And => lanes.map(|[a, b]: [u32; 2]| a & b),
            Self::Or => lanes.map(|[a, b]: [u32; 2]| a | b),
            Self::Xor => lanes.map(|[a, b]: [u32; 2]| a ^ b),

            Self::Add => lanes.map(|[a, b]: [f32; 2]| a + b),
            Self::Subtract => lanes.map(|[a, b]: [f32; 2]| a - b),
            Self::Multiply => lanes.map(|[a, b]: [f32; 2]| a * b),
            Self::Divide => lanes.map(|[a, b]: [f32; 2]| a / b),
            Self::Negate => lanes.map(|[a]: [f32; 1]| -a),
            Self::Abs => lanes.map(|[a]: [f32; 1]| a.abs()),
            Self::Min => lanes.map(|[a, b]: [f32; 2]| min(a, b)),
            Self::Max => lanes.map(|[a, b]: [f32; 2]| max(a, b)),
            Self::Sqrt => lanes.map(|[a]: [f32; 1]| a.sqrt()),
            Self::Floor => lanes.map(|[a]: [f32; 1]| a.floor()),
            Self::Ceil => lanes.map(|[a]: [f32; 1]| a.ceil()),
            Self::Trunc => lanes.map(|[a]: [f32; 1]| a.trunc()),
            Self::Round => lanes.map(|[a]: [f32; 1]| a.round_ties_even()),
            Self::Equal => lanes.map(|[a, b]: [f32; 2]| truth(a == b)),
            Self::Less => lanes.map(|[a, b]: [f32; 2]| truth(a < b)),
            Self::LessEqual => lanes.map(|[a, b]: [f32; 2]| truth(a <= b)),

            Self::Sin => lanes.map(|[a]: [f32; 1]| maths::sin(a)),
            Self::Cos => lanes.map(|[a]: [f32; 1]| maths::cos(a)),
            Self::Tan => lanes.map(|[a]: [f32; 1]| libm::tanf(a)),
            Self::Asin => lanes.map(|[a]: [f32; 1]| libm::asinf(a)),
            Self::Acos => lanes.map(|[a]: [f32; 1]| libm::acosf(a)),
            Self::Atan => lanes.map(|[a]: [f32; 1]| libm::atanf(a)),
            Self::Atan2 => lanes.map(|[y, x]: [f32; 2]| libm::atan2f(y, x)),
            Self::Sinh => lanes.map(|[a]: [f32; 1]| libm::sinhf(a)),
            Self::Cosh => lanes.map(|[a]: [f32; 1]| libm::coshf(a)),
            Self::Tanh => lanes.map(|[a]: [f32; 1]| libm::tanhf(a)),
            Self::Asinh => lanes.map(|[a]: [f32; 1]| libm::asinhf(a)),
            Self::Acosh => lanes.map(|[a]: [f32; 1]| libm::acoshf(a)),
            Self::Atanh => lanes.map(|[a]: [f32; 1]| libm::atanhf(a)),
            Self::Exp => lanes.map(|[a]: [f32; 1]| maths::exp(a)),
            Self::Exp2 => lanes.map(|[a]: [f32; 1]| maths::exp2(a)),
            Self::Log => lanes.map(|[a]: [f32; 1]| maths::log(a)),
            Self::Log2 => lanes.map(|[a]: [f32; 1]| maths::log2(a)),
            Self::Pow => lanes.map(|[a, b]: [f32; 2]| maths::pow(a, b)),
            Self::Ldexp => lanes.map(|[a, b]: [i32; 2]| libm::ldexpf(cast(a), b)),
            Self::Mantissa => lanes.map(|[a]: [f32; 1]| libm::frexpf(a).0),
            Self::Exponent => lanes.map(|[a]: [f32; 1]| libm::frexpf(a).1),

            Self::IntAdd => lanes.map(|[a, b]: [u32; 2]| a.wrapping_add(b)),
            Self::IntSubtract => lanes.map(|[a, b]: [u32; 2]| a.wrapping_sub(b)),
            Self::IntMultiply => lanes.map(|[a, b]: [u32; 2]| a.wrapping_mul(b)),
            Self::IntEqual => lanes.map(|[a, b]: [u32; 2]| truth(a == b)),
            Self::ShiftLeft => lanes.map(|[a, b]: [u32; 2]| a.wrapping_shl(b)),
            Self::CountOnes => lanes.map(|[a]: [u32; 1]| a.count_ones()),
            Self::LeadingZeros => lanes.map(|[a]: [u32; 1]| a.leading_zeros()),
            Self::ReverseBits => lanes.map(|[a]: [u32; 1]| a.reverse_bits()),
            Self::SignedDivide => lanes.map(|[a, b]: [i32; 2]| a.checked_div(b).unwrap_or(a)),
            Self::SignedRemainder => lanes.map(|[a, b]: [i32; 2]| a.checked_rem(b).unwrap_or(0)),
            Self::SignedLess => lanes.map(|[a, b]: [i32; 2]| truth(a < b)),
            Self::SignedShiftRight => lanes.map(|[a, b]: [i32; 2]| a.wrapping_shr(b as u32)),
            Self::UnsignedDivide => lanes.map(|[a, b]: [u32; 2]| a.checked_div(b).unwrap_or(a)),
            Self::UnsignedRemainder => lanes.map(|[a, b]: [u32; 2]| a.checked_rem(b).unwrap_or(0)),
            Self::UnsignedLess => lanes.map(|[a, b]: [u32; 2]| truth(a < b)),
            Self::UnsignedShiftRight => lanes.map(|[a, b]: [u32; 2]| a.wrapping_shr(b)),

            Self::FromSigned => lanes.map(|[a]: [i32; 1]| a as f32),
            Self::FromUnsigned => lanes.map(|[a]: [u32; 1]| a as f32),
            Self::FromHalf => lanes.map(|[a]: [u32; 1]| f16::from_bits(a as u16).to_f32_const()),
            Self::ToSigned => lanes.map(|[a]: [f32; 1]| maths::to_signed(a)),
            Self::ToUnsigned => lanes.map(|[a]: [f32; 1]| maths::to_unsigned(a)),
            Self::ToHalf => lanes.map(|[a]: [f32; 1]| u32::from(f16::from_f32_const(a).to_bits())),
        }
    }

    pub fn of_constants(self, arguments: [u32; ARITY]) -> u32 {
        struct One<'a>([u32; ARITY], &'a mut u32);

        impl Lanes for One<'_> {
            fn map<T: Word, R: Word, const N: usize>(self, lane: impl Fn([T; N]) -> R) {
                *self.1 = cast(lane(std::array::from_fn(|index| cast(self.0[index]))));
            }
        }

        let mut result = 0;
        self.run(One(arguments, &mut result));
        result
    }

    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(self, And | Or | Xor | Add | Multiply | Equal | IntAdd | IntMultiply | IntEqual)
    }
}

#[inline(always)]
fn truth(holds: bool) -> u32 {
    if holds { u32::MAX } else { 0 }
}

// As on a GPU, a NaN loses. `f32::min` would leave the choice between the two zeros to the compiler.

#[inline(always)]
fn min(a: f32, b: f32) -> f32 {
    let least = if a < b { a } else { b };
    if b.is_nan() { a } else { least }
}

#[inline(always)]
fn max(a: f32, b: f32) -> f32 {
    let greatest = if a > b { a } else { b };
    if b.is_nan() { a } else { greatest }
}
