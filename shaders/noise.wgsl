// Terrain heights: 2D gradient noise on an integer hash, so every device gives the same dunes.

fn scrambled(key: u32) -> u32 {
    var hash = (key ^ (key >> 16u)) * 0x7feb352du;
    hash = (hash ^ (hash >> 15u)) * 0x846ca68bu;
    return hash ^ (hash >> 16u);
}

// The ramp of one lattice corner, whose slope is the two halves of a hash.
fn corner_ramp(key: u32, offset: vec2f) -> f32 {
    let hash = scrambled(key);
    let halves = vec2f(vec2i(vec2u(hash & 0xffffu, hash >> 16u)));
    return dot(halves * (1.0 / 32767.5) - 1.0, offset);
}

fn gradient_noise(uv: vec2f, seed: u32) -> f32 {
    let corner = floor(uv);
    let f = uv - corner;
    let ease = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);

    let stride = vec2u(0x8da6b343u, 0xd8163841u);
    let low = bitcast<vec2u>(vec2i(corner)) * stride;
    let high = low + stride;
    let salt = (seed + 1u) * 0xcb1ab31fu;

    let near_left = corner_ramp(low.x ^ low.y ^ salt, f);
    let near_right = corner_ramp(high.x ^ low.y ^ salt, f - vec2f(1.0, 0.0));
    let far_left = corner_ramp(low.x ^ high.y ^ salt, f - vec2f(0.0, 1.0));
    let far_right = corner_ramp(high.x ^ high.y ^ salt, f - 1.0);
    let near = near_left + (near_right - near_left) * ease.x;
    let far = far_left + (far_right - far_left) * ease.x;
    return near + (far - near) * ease.y;
}

// Sets a warp's noise apart from that of the octaves, whose seeds are consecutive.
const WARP_SEED: u32 = 0x9e3779b9u;

// `form` holds the base height and a range of `tables`, where an octave takes two rows:
// (frequency x, frequency z, amplitude, warp) and (seed, ridged, first of its layer, frequency of the warp).
// `is_warped` is a constant, so that plain terrain pays nothing for warps.
fn terrain_height(xz: vec2f, form: vec4u, is_warped: bool) -> f32 {
    var height = bitcast<f32>(form.x);
    var place = xz;
    for (var at = form.y; at < form.z; at += 2u) {
        let octave = table(at);
        let style = tables[at + 1u];
        if is_warped && style.z != 0u {
            let uv = xz * bitcast<f32>(style.w);
            let push = vec2f(gradient_noise(uv, style.x + WARP_SEED), gradient_noise(uv, style.x - WARP_SEED));
            place = xz + octave.w * push;
        }
        let n = gradient_noise(select(xz, place, is_warped) * octave.xy, style.x);
        height += select(n, 1.0 - 2.0 * abs(n), style.y != 0u) * octave.z;
    }
    return height;
}
