//! The operations of a tape, each defined once, for one lane.
//!
//! Constant folding, fusions and every SIMD width run these same definitions, which use only
//! arithmetic that IEEE 754 fixes to the bit. A truth value is a word of all ones or all zeros.

use half::f16;

use super::maths;

/// The most arguments that an operation takes.
pub(super) const ARITY: usize = 3;

/// Some lanes of arguments, and a place for their results.
pub(super) trait Lanes {
    /// The first `N` arguments may vary from lane to lane. The `K` after them are constants.
    fn map<const N: usize, const K: usize>(self, lane: impl Fn([u32; N], [u32; K]) -> u32);
}

macro_rules! operations {
    ($($name:ident($($argument:ident),+): $ty:ty => $result:expr,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Op {
            $($name,)+
        }

        /// Each operation as a function of words.
        #[allow(non_snake_case)]
        pub(super) mod on_words {
            use super::*;
            $(
                #[inline(always)]
                pub fn $name($($argument: u32),+) -> u32 {
                    $(let $argument = <$ty>::from_ne_bytes($argument.to_ne_bytes());)+
                    u32::from_ne_bytes(($result).to_ne_bytes())
                }
            )+
        }

        /// Each operation as a function that builds a pattern.
        #[allow(non_snake_case, dead_code)]
        pub(super) mod on_patterns {
            use crate::backend::cpu::fuse::Pattern;
            $(
                pub fn $name($($argument: Pattern),+) -> Pattern {
                    Pattern::Apply(super::Op::$name, vec![$($argument),+].leak())
                }
            )+
        }

        impl Op {
            #[inline(always)]
            pub fn run(self, lanes: impl Lanes) {
                match self {
                    $(Self::$name => lanes.map(#[inline(always)] |[$($argument),+], []| on_words::$name($($argument),+)),)+
                }
            }
        }
    };
}

operations! {
    Copy(a): u32 => a,
    Select(truth, yes, no): u32 => truth & yes | !truth & no,
    And(a, b): u32 => a & b,
    Or(a, b): u32 => a | b,
    Xor(a, b): u32 => a ^ b,

    Add(a, b): f32 => a + b,
    Subtract(a, b): f32 => a - b,
    Multiply(a, b): f32 => a * b,
    Divide(a, b): f32 => a / b,
    Negate(a): f32 => -a,
    Abs(a): f32 => a.abs(),
    // As on a GPU, a NaN loses. `f32::min` would leave the choice between the two zeros to the compiler.
    Min(a, b): f32 => if (a < b) | b.is_nan() { a } else { b },
    Max(a, b): f32 => if (a > b) | b.is_nan() { a } else { b },
    // The same, where `b` is not NaN.
    AtMost(a, b): f32 => if a < b { a } else { b },
    AtLeast(a, b): f32 => if a > b { a } else { b },
    Sqrt(a): f32 => a.sqrt(),
    Floor(a): f32 => a.floor(),
    Ceil(a): f32 => a.ceil(),
    Trunc(a): f32 => a.trunc(),
    Round(a): f32 => a.round_ties_even(),
    Equal(a, b): f32 => truth(a == b),
    Less(a, b): f32 => truth(a < b),
    LessEqual(a, b): f32 => truth(a <= b),

    Sin(a): f32 => maths::sin(a),
    Cos(a): f32 => maths::cos(a),
    Tan(a): f32 => libm::tanf(a),
    Asin(a): f32 => libm::asinf(a),
    Acos(a): f32 => libm::acosf(a),
    Atan(a): f32 => libm::atanf(a),
    Atan2(y, x): f32 => libm::atan2f(y, x),
    Sinh(a): f32 => libm::sinhf(a),
    Cosh(a): f32 => libm::coshf(a),
    Tanh(a): f32 => libm::tanhf(a),
    Asinh(a): f32 => libm::asinhf(a),
    Acosh(a): f32 => libm::acoshf(a),
    Atanh(a): f32 => libm::atanhf(a),
    Exp(a): f32 => maths::exp(a),
    Exp2(a): f32 => maths::exp2(a),
    Log(a): f32 => maths::log(a),
    Log2(a): f32 => maths::log2(a),
    Pow(a, b): f32 => maths::pow(a, b),
    Ldexp(a, b): i32 => libm::ldexpf(f32::from_bits(a as u32), b),
    Mantissa(a): f32 => libm::frexpf(a).0,
    Exponent(a): f32 => libm::frexpf(a).1,

    IntAdd(a, b): u32 => a.wrapping_add(b),
    IntSubtract(a, b): u32 => a.wrapping_sub(b),
    IntMultiply(a, b): u32 => a.wrapping_mul(b),
    IntEqual(a, b): u32 => truth(a == b),
    ShiftLeft(a, b): u32 => a.wrapping_shl(b),
    CountOnes(a): u32 => a.count_ones(),
    LeadingZeros(a): u32 => a.leading_zeros(),
    ReverseBits(a): u32 => a.reverse_bits(),
    SignedDivide(a, b): i32 => a.checked_div(b).unwrap_or(a),
    SignedRemainder(a, b): i32 => a.checked_rem(b).unwrap_or(0),
    SignedLess(a, b): i32 => truth(a < b),
    SignedShiftRight(a, b): i32 => a.wrapping_shr(b as u32),
    UnsignedDivide(a, b): u32 => a.checked_div(b).unwrap_or(a),
    UnsignedRemainder(a, b): u32 => a.checked_rem(b).unwrap_or(0),
    UnsignedLess(a, b): u32 => truth(a < b),
    UnsignedShiftRight(a, b): u32 => a.wrapping_shr(b),

    FromSigned(a): i32 => a as f32,
    FromUnsigned(a): u32 => a as f32,
    FromHalf(a): u32 => f16::from_bits(a as u16).to_f32_const(),
    ToSigned(a): f32 => maths::to_signed(a),
    ToUnsigned(a): f32 => maths::to_unsigned(a),
    ToHalf(a): f32 => u32::from(f16::from_f32_const(a).to_bits()),
}

impl Op {
    pub fn of_constants(self, arguments: [u32; ARITY]) -> u32 {
        struct One<'a>([u32; ARITY], &'a mut u32);

        impl Lanes for One<'_> {
            fn map<const N: usize, const K: usize>(self, lane: impl Fn([u32; N], [u32; K]) -> u32) {
                *self.1 = lane(std::array::from_fn(|at| self.0[at]), std::array::from_fn(|at| self.0[N + at]));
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
