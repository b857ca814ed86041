// Roughens a shape with 3D gradient noise.

// The ramp of one lattice corner, whose slope is three times ten bits of a hash.
fn solid_ramp(key: u32, offset: vec3f) -> f32 {
    let parts = (vec3u(scrambled(key)) >> vec3u(0u, 10u, 20u)) & vec3u(0x3ffu);
    return dot(vec3f(vec3i(parts)) * (1.0 / 511.5) - 1.0, offset);
}

// From -1 to 1.
fn solid_noise(p: vec3f, seed: u32) -> f32 {
    let corner = floor(p);
    let f = p - corner;
    let ease = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);

    let stride = vec3u(0x8da6b343u, 0x6c8e9cf5u, 0xd8163841u);
    let low = bitcast<vec3u>(vec3i(corner)) * stride;
    let salt = (seed + 1u) * 0xcb1ab31fu;
    var sum = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let is_far = (vec3u(index) & vec3u(1u, 2u, 4u)) != vec3u();
        let keys = select(low, low + stride, is_far);
        let weights = select(1.0 - ease, ease, is_far);
        let ramp = solid_ramp(keys.x ^ keys.y ^ keys.z ^ salt, select(f, f - 1.0, is_far));
        sum += weights.x * weights.y * weights.z * ramp;
    }
    return clamp(sum, -1.0, 1.0);
}

// How far the surface moves outward. With a `reach`, the least that this can be within it, or the most if negative.
// The row holds a range of `tables`, where an octave takes three rows:
// (frequencies, amplitude), (seed, ridged, first of its layer) and (slope bound, warp, frequency of the warp).
fn displacement(p: vec3f, row: u32, is_warped: bool, reach: f32) -> f32 {
    var sum = 0.0;
    var place = p;
    for (var at = numbers[row].x; at < numbers[row].y; at += 3u) {
        let octave = table(at);
        let style = tables[at + 1u];
        let more = table(at + 2u);
        if is_warped && style.z != 0u {
            let q = p * more.z;
            let seeds = style.x + WARP_SEED * vec3u(1u, 2u, 3u);
            place = p + more.y * vec3f(solid_noise(q, seeds.x), solid_noise(q, seeds.y), solid_noise(q, seeds.z));
        }
        let n = solid_noise(select(p, place, is_warped) * octave.xyz, style.x);
        let bump = select(n, 1.0 - 2.0 * abs(n), style.y != 0u) * octave.w;
        sum += clamp(bump - more.x * reach, -abs(octave.w), abs(octave.w));
    }
    return sum;
}
