//! GLSL programs that use the language widely, from a seed.
//!
//! They compute on integers and on floats that are small multiples of a quarter, and have side effects only where the
//! language fixes their order. So every conforming compiler gives exactly the same result.

use fastrand::Rng;

const START: &str = "
#define JOIN(a, b) a##b
#define TWICE(x) ((x) + (x))
#define APPLY(f, x) f(x)
#if defined(JOIN) && (1 << 3) % 5 == 3 && !defined NOTHING
#define SEVEN 7u
#elif 1
#define SEVEN 0u
#endif
struct Pair { uint low; uvec2 high; };
struct State { uvec3 v; uint list[4]; Pair pair; mat2 m; float f; };
const uint TABLE[] = uint[](3u, 1u, 4u, 15u, 9u);
const float MIXED = mix(2.0, 6.0, 0.25);
uint first = 5u, second = first * 3u;
uint count(uint by) { first += by; return first; }
uint third = count(2u) + second;
bool noted(inout uint x, bool result) { x = x * 3u + 1u; return result; }
void swap(inout uint x, inout uint y) { uint t = x; x = y; y = t; }
void swap(inout uvec2 v) { v = v.yx; }
void split(const in uint x, out uint low, out uvec2 high) { low = x & 15u; high = uvec2(x >> 4, x >> 9); }
uint[2] both(uint x) { return uint[2](x + 1u, x ^ 9u); }
uint sum(uint list[4]) { uint all = 0u; for (int i = 0; i < list.length(); ++i) all += list[i]++ * uint(i + 1); return all; }
";

/// `W` stands for a word, `P` for a place, `T` for a truth, `F` for a float and `B` for a block.
const STATEMENTS: &str = "P = W;|P += W;|P ^= W;|P *= W;|P++;|--P;|a = b = W;|swap(a, s.v.y);|swap(s.v.zx);\
    |split(W, s.list[1], s.pair.high);|s.list[i++ & 3] += 5u;|s.v[++i % 3] <<= 1;|b = a++ + 2u;|s.v.zx = s.v.xy + W;\
    |if (T && noted(c, T)) b++;|if (T OR noted(c, T)) b++;|b = T ? count(1u) : c--;|a = (c += 2u, c * b);\
    |s.pair = T ? Pair(W, s.v.xz) : s.pair;|s.f = mod(F, 16.0);|s.m = mat2(vec4(F, 1, -2, s.f));|s.m[i & 1].y = F;\
    |{ float whole; s.f = modf(F, whole); c += uint(abs(whole)); }|{ uint a = b + 1u; c ^= a; }\
    |{ State t = s; t.list[2]++; b += uint(t == s) + t.list[2]; }|{ uint t[2] = both(W); a += t[i & 1]; }";
const BLOCKS: &str = "if (T) { B } else { B }|if (T) { B } else if (T) return W;\
    |switch (int(W % 5u)) { case 0: B case 1: B break; default: if (T) break; B case 3: B }\
    |switch (W & 7u) { case 6u: default: B case 1u: case 2u: if (T) { B break; } case SEVEN: uint t = a; case 4u: t = b; c += t; }\
    |for (uint j = 0u, k = W % 4u; j < k; j++, c++) { if (T) continue; B if (T) break; }\
    |{ int j = 0; do { B if (++j < 3 && T) continue; B } while (j < 2); }\
    |{ int j = 3; while (bool more = --j > 0) { B } }";
const WORDS: &str = "(W + W)|(W - W)|(W * W)|(W ^ W)|(W OR1 W)|(~W >> 3)|(W / (W % 7u + 1u))|(T ? W : W)|uint(T)\
    |TABLE[W % 5u]|min(W, W)|clamp(W, 9u, 999u)|TWICE(W)|APPLY(TWICE, W)|sum(s.list)|uint(abs(F * 4.0))|both(W)[1]\
    |uint(int(W & 255u) - 99 >> 2)|uvec4(s.v, W).wzyx[i & 3]|floatBitsToUint(abs(F) + 1.0)|packUnorm2x16(vec2(T, 1))";
const TRUTHS: &str = "(W < W)|(W % 2u == 0u)|(T ^^ T)|!T|(F >= F)|any(lessThan(s.v, uvec3(W)))|all(not(bvec2(a & 1u, T)))\
    |(s.v.xy != s.pair.high)";
const FLOATS: &str = "(float(W & 31u) * 0.25)|floor(F)|fract(F)|-max(F, F)|mix(F, F, T)|step(F, F)|sign(F)|trunc(F)\
    |mod(dot(vec2(1, 2) * s.m, vec2(3, -1)), 8.0)|mod(transpose(s.m)[0].y + mat3(s.m)[2][2], 8.0)\
    |mod(outerProduct(vec2(F, 2), vec2(1, 2))[1].x, 4.0)|matrixCompMult(s.m, mat2(1))[1][1]|MIXED";
const PLACES: &str = "a|b|c|second|s.v.x|s.v[1]|s.list[3]|s.pair.low|s.pair.high.y|JOIN(thi, rd)";

pub fn random_glsl(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let body = expand("B B B", 4, rng).replace("OR1", "|").replace("OR", "||");
    format!(
        "{START}uint tangle(inout uint a, inout uint b, inout uint c, inout State s);
        float sdf(vec3 p) {{
            uvec3 start = uvec3(floor(p * 64.0) + 512.0);
            uint a = start.x, b = start.y, c = start.z;
            State s = State(start, uint[](a, 1u, b, 2u), Pair(c, start.yx), mat2(1, 2, 3, 4), 1.5);
            uint all = tangle(a, b, c, s);
            all += a + 3u * b + 5u * c + 7u * first + 11u * second + 13u * third + 17u * sum(s.list) + 19u * s.pair.low;
            all += 23u * s.v.x + 29u * s.v.y + 31u * s.v.z + s.pair.high.x + 37u * s.pair.high.y + uint(abs(s.f) * 4.0);
            return float((all + start.x * 41u) % 65521u + 1u);
        }}
        uint tangle(inout uint a, inout uint b, inout uint c, inout State s) {{ int i = int(c & 7u);\n{body} return uint(i); }}"
    )
}

/// Replaces each capital that stands alone.
fn expand(template: &str, depth: u32, rng: &mut Rng) -> String {
    let pieces = template.split_inclusive(|letter: char| !letter.is_alphanumeric());
    let replaced = |piece: &str| {
        let (name, rest) = piece.split_at(piece.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(piece.len()));
        let is_leaf = depth == 0 || rng.u32(..3) == 0;
        let (choices, count) = match name {
            "B" if depth > 2 && rng.bool() => (BLOCKS, 1),
            "B" => (STATEMENTS, 3),
            "P" => (PLACES, 1),
            "W" => (if is_leaf { "a|b|c|first|third|s.v.z|s.list[0]|SEVEN|0x1Fu" } else { WORDS }, 1),
            "T" => (if is_leaf { "(a < b)|bool(c & 2u)|(i == 3)" } else { TRUTHS }, 1),
            "F" => (if is_leaf { "s.f|-2.75|.5" } else { FLOATS }, 1),
            _ => return piece.to_owned(),
        };
        let choices = Vec::from_iter(choices.split('|'));
        let mut one = |_| {
            expand(choices[rng.usize(..choices.len())], depth.saturating_sub(1), rng)
                + if name == "B" { "\n" } else { "" }
        };
        (0..count).map(&mut one).collect::<String>() + rest
    };
    pieces.map(replaced).collect()
}
