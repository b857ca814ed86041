//! Runs of operations that are common enough in shaders to be one instruction.
//!
//! A lone operation spends most of its time on loads and a store. Each formula here is read twice:
//! on patterns, to find it in a graph, and on words, to run it. So a fusion rounds exactly as the
//! operations that it stands for, and one that never matches costs only speed.

use super::fuse::Pattern;
use super::op::Lanes;

/// The most arguments that a fusion takes.
pub(super) const ARITY: usize = 9;

macro_rules! fusions {
    ($($name:ident($($any:ident),+ $(; $($constant:ident),+)?) => $result:expr,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Fusion {
            $($name,)+
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        mod on_words {
            use crate::backend::cpu::op::on_words::*;
            $(
                #[inline(always)]
                pub fn $name($($any: u32,)+ $($($constant: u32),+)?) -> u32 {
                    $result
                }
            )+
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        mod on_patterns {
            use super::Pattern;
            use crate::backend::cpu::op::on_patterns::*;
            $(
                pub fn $name($($any: Pattern,)+ $($($constant: Pattern),+)?) -> Pattern {
                    $result
                }
            )+
        }

        impl Fusion {
            #[inline(always)]
            pub fn run(self, lanes: impl Lanes) {
                match self {
                    $(Self::$name => lanes.map(
                        #[inline(always)]
                        |[$($any),+], [$($($constant),+)?]| on_words::$name($($any,)+ $($($constant),+)?),
                    ),)+
                }
            }

            pub fn patterns() -> Vec<(Self, Pattern)> {
                vec![$({
                    let mut indices = 0..;
                    $(let $any = Pattern::Any(indices.next().unwrap_or(0));)+
                    $($(let $constant = Pattern::Constant(indices.next().unwrap_or(0));)+)?
                    (Self::$name, on_patterns::$name($($any,)+ $($($constant),+)?))
                },)+]
            }
        }
    };
}

impl Fusion {
    /// Whether it pays even where others need its parts too, as the taps of a gradient do with their coordinates.
    pub fn is_worth_repeating(self) -> bool {
        matches!(self, Self::DistanceBeyond | Self::Length3 | Self::Dot3 | Self::Lerp | Self::CubeTimesQuadratic)
    }
}

// The arguments after a semicolon are constants. Of two that overlap, the earlier is taken.
fusions! {
    // Integer hashes, and the floats that are cut from them.
    Scramble(a, b; s, m, t, n, u) => XorShift(XorShiftMultiply(XorShiftMultiply(Xor(a, b), s, m), t, n), u),
    XorShiftMultiply(a; shift, factor) => IntMultiply(XorShift(a, shift), factor),
    XorShift(a; shift) => Xor(a, UnsignedShiftRight(a, shift)),
    DotOfHalves(a, x, y; mask, shift, scale, bias) =>
        Dot2(Rescale(And(a, mask), scale, bias), x, Rescale(UnsignedShiftRight(a, shift), scale, bias), y),
    DotOfThirds(a, x, y, z; mask, shift, further, scale, bias) => Dot3(
        Rescale(And(a, mask), scale, bias), x,
        Rescale(Bits(a, shift, mask), scale, bias), y,
        Rescale(Bits(a, further, mask), scale, bias), z
    ),
    RescaleBits(a; shift, mask, scale, bias) => Rescale(Bits(a, shift, mask), scale, bias),
    RescaleLowBits(a; mask, scale, bias) => Rescale(And(a, mask), scale, bias),
    Rescale(a; scale, bias) => Subtract(Multiply(FromSigned(a), scale), bias),
    IntMultiplyAdd(a, b; factor) => IntAdd(IntMultiply(a, factor), b),

    // Lengths and products.
    BeyondFaces(x, y, z; zero) =>
        UpToOr(Max(x, Max(y, z)), zero, Length3(AtLeast(x, zero), AtLeast(y, zero), AtLeast(z, zero))),
    UpToOr(a, most, otherwise) => Select(LessEqual(a, most), a, otherwise),
    DistanceBeyond(x, y, z, u, v, w, r) => Subtract(Length3(Subtract(x, u), Subtract(y, v), Subtract(z, w)), r),
    Length3(x, y, z) => Sqrt(Dot3(x, x, y, y, z, z)),
    Length2(x, y) => Sqrt(Dot2(x, x, y, y)),
    Dot3(x, u, y, v, z, w) => Add(Dot2(x, u, y, v), Multiply(z, w)),
    Dot2(x, u, y, v) => Add(Multiply(x, u), Multiply(y, v)),

    // Blends.
    CubeTimesQuadratic(t; a, b, c) =>
        Multiply(Multiply(Multiply(t, t), t), Add(Multiply(t, Subtract(Multiply(t, a), b)), c)),
    MinLessSquare(a, b; width, least, scale) => Subtract(Min(a, b), ScaledSquare(Overlap(a, b, width, least), scale)),
    MinLessAnySquare(a, b, width, scale; least) => MinLessSquare(a, b, width, least, scale),
    MinLessUnitSquare(a, b; width, least) => Subtract(Min(a, b), Square(Overlap(a, b, width, least))),
    Overlap(a, b; width, least) => AtLeast(Subtract(width, Abs(Subtract(a, b))), least),
    ScaledSquare(a; scale) => Multiply(Square(a), scale),
    Square(a) => Multiply(a, a),
    Bilinear(a, b, c, d, s, t) => Lerp(Lerp(a, b, s), Lerp(c, d, s), t),
    Lerp(a, b, t) => Add(a, Multiply(Subtract(b, a), t)),
    Clamp(a; low, high) => AtMost(AtLeast(a, low), high),

    // Pairs.
    Fract(a) => Subtract(a, Floor(a)),
    MultiplyAdd(a, b, c) => Add(Multiply(a, b), c),
    MultiplySubtract(a, b, c) => Subtract(Multiply(a, b), c),
    SubtractProduct(a, b, c) => Subtract(a, Multiply(b, c)),
    ScaledDifference(a, b, c) => Multiply(Subtract(a, b), c),
    AbsSubtract(a, b) => Subtract(Abs(a), b),
    AndUnsignedLess(a, b, c) => And(a, UnsignedLess(b, c)),
    SelectLess(a, b, yes, no) => Select(Less(a, b), yes, no),
    ToSignedMultiply(a; factor) => IntMultiply(ToSigned(a), factor),
    Bits(a, shift; mask) => And(UnsignedShiftRight(a, shift), mask),
}
