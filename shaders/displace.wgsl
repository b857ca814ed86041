// Roughens a shape with 3D gradient noise.

// One lattice corner's slope, which is three times ten bits of a hash, and its ramp.
fn solid_ramp(key: u32, offset: vec3f) -> vec4f {
    let parts = (vec3u(scrambled(key)) >> vec3u(0u, 10u, 20u)) & vec3u(0x3ffu);
    let slope = vec3f(vec3i(parts)) * (1.0 / 511.5) - 1.0;
    return vec4f(slope, dot(slope, offset));
}

// From one gradient and value to another. `pace` is the gradient of the `share`.
fn eased(start: vec4f, end: vec4f, share: f32, pace: f32, axis: u32) -> vec4f {
    var between = start + (end - start) * share;
    between[axis] += (end.w - start.w) * pace;
    return between;
}

// Across the four corners of a cell that share their z.
fn solid_face(low: vec2u, high: vec2u, depth_key: u32, f: vec3f, ease: vec2f, pace: vec2f) -> vec4f {
    let keys = vec2u(low.y, high.y) ^ vec2u(depth_key);
    let low_left = solid_ramp(low.x ^ keys.x, f);
    let low_right = solid_ramp(high.x ^ keys.x, f - vec3f(1.0, 0.0, 0.0));
    let high_left = solid_ramp(low.x ^ keys.y, f - vec3f(0.0, 1.0, 0.0));
    let high_right = solid_ramp(high.x ^ keys.y, f - vec3f(1.0, 1.0, 0.0));
    let below = eased(low_left, low_right, ease.x, pace.x, 0u);
    return eased(below, eased(high_left, high_right, ease.x, pace.x, 0u), ease.y, pace.y, 1u);
}

// From -1 to 1, at a point and at three that are only a gradient step from it. Those follow from its gradient, which
// costs a third of finding each anew.
fn solid_noise(places: mat4x3f, frequency: vec3f, seed: u32) -> vec4f {
    let p = places[0] * frequency;
    let corner = floor(p);
    let f = p - corner;
    let ease = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    let bulge = f - f * f;
    let pace = bulge * bulge * 30.0;

    let stride = vec3u(0x8da6b343u, 0x6c8e9cf5u, 0xd8163841u);
    let low = bitcast<vec3u>(vec3i(corner)) * stride;
    let high = low + stride;
    let salt = (seed + 1u) * 0xcb1ab31fu;
    let near = solid_face(low.xy, high.xy, low.z ^ salt, f, ease.xy, pace.xy);
    let far = solid_face(low.xy, high.xy, high.z ^ salt, f - vec3f(0.0, 0.0, 1.0), ease.xy, pace.xy);
    let noise = eased(near, far, ease.z, pace.z, 2u);
    let rises = (noise.xyz * frequency) * mat3x3f(places[1] - places[0], places[2] - places[0], places[3] - places[0]);
    return clamp(vec4f(noise.w, noise.w + rises), vec4f(-1.0), vec4f(1.0));
}

// How far the surface moves outward. With a `reach`, the least that this can be within it, or the most if negative.
// `octaves` is a range of `tables`, where an octave takes three rows:
// (frequencies, amplitude), (seed, ridged, first of its layer) and (slope bound, warp, frequency of the warp).
fn displacement(places: mat4x3f, octaves: vec2u, is_warped: bool, reach: f32) -> vec4f {
    var sum = vec4f();
    var warped = places;
    var at = octaves.x;
    loop {
        let octave = table(at);
        let style = tables[at + 1u];
        let more = table(at + 2u);
        if is_warped && style.z != 0u {
            let seeds = style.x + WARP_SEED * vec3u(1u, 2u, 3u);
            let x = solid_noise(places, more.zzz, seeds.x);
            let y = solid_noise(places, more.zzz, seeds.y);
            warped = places + transpose(mat3x4f(x, y, solid_noise(places, more.zzz, seeds.z))) * more.y;
        }
        var n: vec4f;
        if is_warped {
            n = solid_noise(warped, octave.xyz, style.x);
        } else {
            n = solid_noise(places, octave.xyz, style.x);
        }
        let bump = select(n, 1.0 - 2.0 * abs(n), style.y != 0u) * octave.w;
        sum += select(clamp(bump - more.x * reach, -abs(octave.wwww), abs(octave.wwww)), bump, reach == 0.0);
        at += 3u;
        if at >= octaves.y {
            break;
        }
    }
    return sum;
}
