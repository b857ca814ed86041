//! Every built-in function, against Rust's own or its definition.

use glam::{Vec3, Vec3Swizzles};

use super::{devices, is_close, load, random_points, scene, values};
use crate::scene::Shape;

/// Takes `p`, which lies within one of the origin along each axis.
type OfFloats = fn(Vec3) -> f32;
/// Takes `a` and `b`, which are any words.
type OfWords = fn(u32, u32) -> u32;

const OF_FLOATS: &[(&str, OfFloats)] = &[
    ("sin(3.0 * p.x)", |p| (3.0 * p.x).sin()),
    ("cos(3.0 * p.x)", |p| (3.0 * p.x).cos()),
    ("tan(p.x)", |p| p.x.tan()),
    ("asin(p.x)", |p| p.x.asin()),
    ("acos(p.x)", |p| p.x.acos()),
    ("atan(9.0 * p.x)", |p| (9.0 * p.x).atan()),
    ("atan2(p.y, p.x)", |p| p.y.atan2(p.x)),
    ("sinh(p.x)", |p| p.x.sinh()),
    ("cosh(p.x)", |p| p.x.cosh()),
    ("tanh(3.0 * p.x)", |p| (3.0 * p.x).tanh()),
    ("asinh(p.x)", |p| p.x.asinh()),
    ("acosh(p.x + 2.0)", |p| (p.x + 2.0).acosh()),
    ("atanh(p.x * 0.9)", |p| (p.x * 0.9).atanh()),
    ("exp(5.0 * p.x)", |p| (5.0 * p.x).exp()),
    ("exp2(5.0 * p.x)", |p| (5.0 * p.x).exp2()),
    ("log(abs(p.x))", |p| p.x.abs().ln()),
    ("log2(abs(p.x))", |p| p.x.abs().log2()),
    ("pow(abs(p.x), p.y)", |p| p.x.abs().powf(p.y)),
    ("sqrt(abs(p.x)) + inverseSqrt(abs(p.y))", |p| p.x.abs().sqrt() + p.y.abs().sqrt().recip()),
    ("floor(4.0 * p.x) + ceil(4.0 * p.y)", |p| (4.0 * p.x).floor() + (4.0 * p.y).ceil()),
    ("round(floor(8.0 * p.x) / 2.0) + trunc(4.0 * p.y)", |p| {
        ((8.0 * p.x).floor() / 2.0).round_ties_even() + (4.0 * p.y).trunc()
    }),
    ("fract(4.0 * p.x) + 4.0 * p.y % 0.75", |p| (4.0 * p.x).rem_euclid(1.0) + 4.0 * p.y % 0.75),
    ("modf(4.0 * p).fract.y + modf(4.0 * p).whole.z", |p| (4.0 * p.y).fract() + (4.0 * p.z).trunc()),
    ("frexp(p).fract.y + f32(frexp(p).exp.z)", |p| libm::frexpf(p.y).0 + libm::frexpf(p.z).1 as f32),
    ("ldexp(p.x, i32(8.0 * p.y))", |p| p.x * (8.0 * p.y).trunc().exp2()),
    ("sign(p.x) + step(p.y, p.z) / 2.0", |p| p.x.signum() + f32::from(p.y <= p.z) / 2.0),
    ("clamp(p.x, -0.5, 0.25) + saturate(2.0 * p.y)", |p| p.x.clamp(-0.5, 0.25) + (2.0 * p.y).clamp(0.0, 1.0)),
    ("min(p.x, p.y) - max(p.y, p.z)", |p| p.x.min(p.y) - p.y.max(p.z)),
    ("mix(p.xy, p.yx, p.z).y + fma(p.x, p.y, p.z)", |p| p.xy().lerp(p.yx(), p.z).y + p.x * p.y + p.z),
    ("smoothstep(-2.0, 2.0, p.x)", |p| 0.5 + 0.375 * p.x - p.x.powi(3) / 32.0),
    ("radians(p.x) + degrees(p.y)", |p| p.x.to_radians() + p.y.to_degrees()),
    ("length(p.x) + distance(p.xy, p.zx) + normalize(p).y", |p| p.x.abs() + p.xy().distance(p.zx()) + p.normalize().y),
    ("dot(cross(p, p.zxx), vec3f(1.0, 2.0, 3.0))", |p| p.cross(p.zxx()).dot(Vec3::new(1.0, 2.0, 3.0))),
    ("reflect(p, p.yzx).x + faceForward(p, p.yzx, p.zzy).x", |p| {
        p.reflect(p.yzx().normalize()).lerp(p, 1.0 - p.length_squared()).x - p.x * p.yzx().dot(p.zzy()).signum()
    }),
    ("refract(normalize(p), vec3f(0.0, 1.0, 0.0), 1.2).y", |p| p.normalize().refract(Vec3::Y, 1.2).y),
    ("quantizeToF16(p.x) + unpack2x16float(pack2x16float(p.yz)).y", |p| p.x + p.z),
    ("f32(all(p > vec3f())) + f32(any(p.xy <= p.zz)) / 2.0", |p| {
        f32::from(p.min_element() > 0.0) + f32::from(p.x.min(p.y) <= p.z) / 2.0
    }),
    ("unpack4x8snorm(pack4x8snorm(p.xxyz)).z", |p| (p.y * 127.0).round() / 127.0),
    ("unpack4x8unorm(pack4x8unorm(p.xxyz)).w", |p| (p.z.max(0.0) * 255.0).round() / 255.0),
    ("unpack2x16snorm(pack2x16snorm(p.xy)).y + unpack2x16unorm(pack2x16unorm(p.zx)).x", |p| p.y + p.z.max(0.0)),
];

const OF_WORDS: &[(&str, OfWords)] = &[
    ("a * b + (a - b)", |a, b| a.wrapping_mul(b).wrapping_add(a.wrapping_sub(b))),
    ("a / (b % 5u) + a % (b % 7u)", |a, b| {
        a.checked_div(b % 5).unwrap_or(a).wrapping_add(a.checked_rem(b % 7).unwrap_or(0))
    }),
    ("u32(i32(a) / 7 + i32(b) % 1000)", |a, b| (a as i32 / 7 + b as i32 % 1000) as u32),
    ("(a << (b & 31u)) ^ (a >> 7u) ^ u32(i32(a) >> (b & 31u))", |a, b| {
        a << (b & 31) ^ a >> 7 ^ (a as i32 >> (b & 31)) as u32
    }),
    ("~a & b | u32(-i32(a))", |a, b| !a & b | a.wrapping_neg()),
    ("min(a, b) ^ u32(max(i32(a), i32(b)) / 2)", |a, b| a.min(b) ^ ((a as i32).max(b as i32) / 2) as u32),
    ("u32(abs(i32(a)) + sign(i32(b))) ^ clamp(b, 9u, 1u << 30u)", |a, b| {
        ((a as i32).abs() + (b as i32).signum()) as u32 ^ b.clamp(9, 1 << 30)
    }),
    ("countOneBits(a) ^ reverseBits(b)", |a, b| a.count_ones() ^ b.reverse_bits()),
    ("countLeadingZeros(a) + 64u * countTrailingZeros(b)", |a, b| a.leading_zeros() + 64 * b.trailing_zeros()),
    ("firstLeadingBit(a) + 64u * firstTrailingBit(b)", |a, b| a.ilog2() + 64 * b.trailing_zeros()),
    ("u32(firstLeadingBit(i32(a)))", |a, _| a.min(!a).ilog2()),
    ("extractBits(a, b % 32u, 9u) ^ u32(extractBits(i32(b), 8u, 8u))", |a, b| {
        a >> (b % 32) & 511 ^ (b >> 8) as i8 as u32
    }),
    ("insertBits(a, b, 4u, 8u)", |a, b| a & !0xff0 | b << 4 & 0xff0),
    ("pack4xU8(unpack4xU8(a).wzyx) ^ pack4xI8Clamp(unpack4xI8(b))", |a, b| a.swap_bytes() ^ b),
    ("dot4U8Packed(a, b)", |a, b| (0..4).map(|byte| (a >> (8 * byte) & 255) * (b >> (8 * byte) & 255)).sum()),
    ("u32(f32(a >> 8u)) + u32(i32(f32(i32(b) >> 8u)) & 0xffff)", |a, b| (a >> 8) + (b >> 8 & 0xffff)),
];

/// Puts all the formulas in one shader, where the whole part of x chooses among them. A field that is zero
/// throughout a volume would be mended, so each is moved off it by too little to tell.
fn assert_all(prelude: &str, formulas: &[String], tolerance: f32, expected: impl Fn(usize, Vec3) -> f32) {
    let cases: String = formulas
        .iter()
        .enumerate()
        .map(|(at, formula)| format!("case {at}: {{ let it = {formula}; return select(it, 1e-20, it == 0.0); }}\n"))
        .collect();
    let source =
        format!("fn sdf(q: vec3f) -> f32 {{ {prelude} switch i32(q.x) {{ {cases} default: {{ return 0.0; }} }} }}");
    let spread = |(at, p): (usize, Vec3)| (p / 4.0).with_x((at % formulas.len()) as f32 + (p.x + 4.0) / 8.01);
    let points: Vec<Vec3> = random_points(40 * formulas.len()).into_iter().enumerate().map(spread).collect();
    for device in devices() {
        let field = load(&device, &scene([Shape::wgsl(&source, None)]));
        // WGSL allows a GPU's inverse trigonometry to be far coarser than a float.
        let tolerance = if device.adapter().api == "cpu" { tolerance } else { 4.0 * tolerance };
        for (value, &q) in values(&*field, &points).unwrap().into_iter().zip(&points) {
            let (formula, expected) = (&formulas[q.x as usize], expected(q.x as usize, q));
            assert!(
                is_close(value, expected + 1e-20, tolerance),
                "{formula} is {value}, not {expected}, at {q} on {}",
                device.adapter()
            );
        }
    }
}

#[test]
fn of_floats() {
    let formulas: Vec<String> = OF_FLOATS.iter().map(|(formula, _)| formula.to_string()).collect();
    let prelude = "let p = vec3f(2.0 * fract(q.x) - 1.0, q.yz);";
    assert_all(prelude, &formulas, 5e-4, |at, q| OF_FLOATS[at].1(q.with_x(2.0 * q.x.fract() - 1.0)));
}

#[test]
fn of_words() {
    // A float holds the remainder exactly, and each bit of the word changes it.
    let formulas: Vec<String> = OF_WORDS.iter().map(|(formula, _)| format!("f32(({formula}) % 65521u)")).collect();
    let prelude = "let a = bitcast<u32>(q.y) * 0x9e3779b9u; let b = bitcast<u32>(q.z) * 0x9e3779b9u;";
    let word = |x: f32| x.to_bits().wrapping_mul(0x9e37_79b9);
    assert_all(prelude, &formulas, 0.0, |at, q| (OF_WORDS[at].1(word(q.y), word(q.z)) % 65521) as f32);
}
