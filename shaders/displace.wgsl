// Roughens a shape with 3D gradient noise.

// The ramp of one lattice corner, whose slope is three times ten bits of a hash.
fn solid_ramp(key: u32, offset: vec3f) -> f32 {
    let parts = (vec3u(scrambled(key)) >> vec3u(0u, 10u, 20u)) & vec3u(0x3ffu);
    return dot(vec3f(vec3i(parts)) * (1.0 / 511.5) - 1.0, offset);
}

// Across the four corners of a cell that share their z.
fn solid_face(low: vec2u, high: vec2u, depth_key: u32, f: vec3f, ease: vec2f) -> f32 {
    let keys = vec2u(low.y, high.y) ^ vec2u(depth_key);
    let low_left = solid_ramp(low.x ^ keys.x, f);
    let low_right = solid_ramp(high.x ^ keys.x, f - vec3f(1.0, 0.0, 0.0));
    let high_left = solid_ramp(low.x ^ keys.y, f - vec3f(0.0, 1.0, 0.0));
    let high_right = solid_ramp(high.x ^ keys.y, f - vec3f(1.0, 1.0, 0.0));
    let below = low_left + (low_right - low_left) * ease.x;
    let above = high_left + (high_right - high_left) * ease.x;
    return below + (above - below) * ease.y;
}

// From -1 to 1.
fn solid_noise(p: vec3f, seed: u32) -> f32 {
    let corner = floor(p);
    let f = p - corner;
    let ease = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);

    let stride = vec3u(0x8da6b343u, 0x6c8e9cf5u, 0xd8163841u);
    let low = bitcast<vec3u>(vec3i(corner)) * stride;
    let high = low + stride;
    let salt = (seed + 1u) * 0xcb1ab31fu;
    let near = solid_face(low.xy, high.xy, low.z ^ salt, f, ease.xy);
    let far = solid_face(low.xy, high.xy, high.z ^ salt, f - vec3f(0.0, 0.0, 1.0), ease.xy);
    return clamp(near + (far - near) * ease.z, -1.0, 1.0);
}

// How far the surface moves outward. With a `reach`, the least that this can be within it, or the most if negative.
// `octaves` is a range of `tables`, where an octave takes three rows:
// (frequencies, amplitude), (seed, ridged, first of its layer) and (slope bound, warp, frequency of the warp).
fn displacement(p: vec3f, octaves: vec2u, is_warped: bool, reach: f32) -> f32 {
    var sum = 0.0;
    var place = p;
    var at = octaves.x;
    loop {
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
        sum += select(clamp(bump - more.x * reach, -abs(octave.w), abs(octave.w)), bump, reach == 0.0);
        at += 3u;
        if at >= octaves.y {
            break;
        }
    }
    return sum;
}
