// The built-in functions that are not single operations, named for naga's function and the kind of
// its first argument. One that takes a scalar first is applied to each component. One that takes a
// vector is given shorter vectors padded with zeros, which fold away.

fn builtin_clamp_float(x: f32, low: f32, high: f32) -> f32 { return min(max(x, low), high); }
fn builtin_saturate_float(x: f32) -> f32 { return clamp(x, 0.0, 1.0); }
fn builtin_radians_float(x: f32) -> f32 { return x * 0.017453292519943295; }
fn builtin_degrees_float(x: f32) -> f32 { return x * 57.29577951308232; }
fn builtin_fract_float(x: f32) -> f32 { return x - floor(x); }
fn builtin_modf_float(x: f32) -> vec2f { return vec2f(x - trunc(x), trunc(x)); }
fn builtin_sign_float(x: f32) -> f32 { return f32(x > 0.0) - f32(x < 0.0); }
fn builtin_fma_float(a: f32, b: f32, c: f32) -> f32 { return a * b + c; }
fn builtin_mix_float(a: f32, b: f32, t: f32) -> f32 { return a * (1.0 - t) + b * t; }
fn builtin_step_float(edge: f32, x: f32) -> f32 { return f32(edge <= x); }
fn builtin_inversesqrt_float(x: f32) -> f32 { return 1.0 / sqrt(x); }
fn builtin_quantizetof16_float(x: f32) -> f32 { return unpack2x16float(pack2x16float(vec2f(x, 0.0))).x; }

fn builtin_smoothstep_float(low: f32, high: f32, x: f32) -> f32 {
    let t = saturate((x - low) / (high - low));
    return t * t * (3.0 - 2.0 * t);
}

fn builtin_length_float(v: vec4f) -> f32 { return sqrt(dot(v, v)); }
fn builtin_distance_float(a: vec4f, b: vec4f) -> f32 { return length(a - b); }
fn builtin_normalize_float(v: vec4f) -> vec4f { return v / length(v); }
fn builtin_cross_float(a: vec3f, b: vec3f) -> vec3f { return a.yzx * b.zxy - a.zxy * b.yzx; }
fn builtin_faceforward_float(n: vec4f, ray: vec4f, facing: vec4f) -> vec4f { return select(-n, n, dot(ray, facing) < 0.0); }
fn builtin_reflect_float(ray: vec4f, n: vec4f) -> vec4f { return ray - 2.0 * dot(n, ray) * n; }

fn builtin_refract_float(ray: vec4f, n: vec4f, ratio: f32) -> vec4f {
    let cosine = dot(n, ray);
    let square = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    return select(ratio * ray - (ratio * cosine + sqrt(square)) * n, vec4f(), square < 0.0);
}

fn builtin_abs_sint(x: i32) -> i32 { return select(x, -x, x < 0); }
fn builtin_abs_uint(x: u32) -> u32 { return x; }
fn builtin_sign_sint(x: i32) -> i32 { return i32(x > 0) - i32(x < 0); }
fn builtin_min_sint(a: i32, b: i32) -> i32 { return select(a, b, b < a); }
fn builtin_min_uint(a: u32, b: u32) -> u32 { return select(a, b, b < a); }
fn builtin_max_sint(a: i32, b: i32) -> i32 { return select(a, b, a < b); }
fn builtin_max_uint(a: u32, b: u32) -> u32 { return select(a, b, a < b); }
fn builtin_clamp_sint(x: i32, low: i32, high: i32) -> i32 { return min(max(x, low), high); }
fn builtin_clamp_uint(x: u32, low: u32, high: u32) -> u32 { return min(max(x, low), high); }

fn builtin_counttrailingzeros_sint(x: u32) -> u32 { return countTrailingZeros(x); }
fn builtin_counttrailingzeros_uint(x: u32) -> u32 { return countLeadingZeros(reverseBits(x)); }
fn builtin_firsttrailingbit_sint(x: u32) -> u32 { return firstTrailingBit(x); }
fn builtin_firsttrailingbit_uint(x: u32) -> u32 { return select(countTrailingZeros(x), ~0u, x == 0u); }
fn builtin_firstleadingbit_sint(x: i32) -> u32 { return firstLeadingBit(u32(x ^ (x >> 31u))); }
fn builtin_firstleadingbit_uint(x: u32) -> u32 { return 31u - countLeadingZeros(x); }

// How many of the bits that are asked for lie within the word.
fn bits_within(offset: u32, count: u32) -> u32 { return min(count, 32u - min(offset, 32u)); }

fn builtin_extractbits_sint(x: i32, offset: u32, count: u32) -> i32 {
    let kept = bits_within(offset, count);
    return select((x << (32u - offset - kept)) >> (32u - kept), 0, kept == 0u);
}

fn builtin_extractbits_uint(x: u32, offset: u32, count: u32) -> u32 {
    let kept = bits_within(offset, count);
    return select((x << (32u - offset - kept)) >> (32u - kept), 0u, kept == 0u);
}

fn builtin_insertbits_sint(x: u32, bits: u32, offset: u32, count: u32) -> u32 { return insertBits(x, bits, offset, count); }

fn builtin_insertbits_uint(x: u32, bits: u32, offset: u32, count: u32) -> u32 {
    let mask = extractBits(~0u, offset, count) << offset;
    return (x & ~mask) | ((bits << offset) & mask);
}

fn builtin_pack4xu8_uint(v: vec4u) -> u32 { return dot(v & vec4u(0xffu), vec4u(1u, 0x100u, 0x10000u, 0x1000000u)); }
fn builtin_pack4xi8_sint(v: vec4u) -> u32 { return pack4xU8(v); }
fn builtin_pack4xu8clamp_uint(v: vec4u) -> u32 { return pack4xU8(min(v, vec4u(255u))); }
fn builtin_pack4xi8clamp_sint(v: vec4i) -> u32 { return pack4xI8(clamp(v, vec4i(-128), vec4i(127))); }
fn builtin_unpack4xu8_uint(x: u32) -> vec4u { return (vec4u(x) << vec4u(24u, 16u, 8u, 0u)) >> vec4u(24u); }
fn builtin_unpack4xi8_uint(x: i32) -> vec4i { return (vec4i(x) << vec4u(24u, 16u, 8u, 0u)) >> vec4u(24u); }
fn builtin_dot4u8packed_uint(a: u32, b: u32) -> u32 { return dot(unpack4xU8(a), unpack4xU8(b)); }
fn builtin_dot4i8packed_uint(a: u32, b: u32) -> i32 { return dot(unpack4xI8(a), unpack4xI8(b)); }

fn nearest_steps(v: vec4f, least: f32, steps: f32) -> vec4i {
    return vec4i(floor(0.5 + steps * clamp(v, vec4f(least), vec4f(1.0))));
}

fn two_halves(v: vec4i) -> i32 { return (v.x & 0xffff) | (v.y << 16u); }

fn builtin_pack4x8unorm_float(v: vec4f) -> u32 { return pack4xI8(nearest_steps(v, 0.0, 255.0)); }
fn builtin_pack4x8snorm_float(v: vec4f) -> u32 { return pack4xI8(nearest_steps(v, -1.0, 127.0)); }
fn builtin_pack2x16unorm_float(v: vec4f) -> i32 { return two_halves(nearest_steps(v, 0.0, 65535.0)); }
fn builtin_pack2x16snorm_float(v: vec4f) -> i32 { return two_halves(nearest_steps(v, -1.0, 32767.0)); }
fn builtin_unpack4x8unorm_uint(x: u32) -> vec4f { return vec4f(unpack4xU8(x)) / 255.0; }
fn builtin_unpack4x8snorm_uint(x: u32) -> vec4f { return max(vec4f(unpack4xI8(x)) / 127.0, vec4f(-1.0)); }
fn builtin_unpack2x16unorm_uint(x: u32) -> vec2f { return vec2f(vec2u(x & 0xffffu, x >> 16u)) / 65535.0; }
fn builtin_unpack2x16snorm_uint(x: i32) -> vec2f { return max(vec2f(vec2i(x << 16u, x) >> vec2u(16u)) / 32767.0, vec2f(-1.0)); }
