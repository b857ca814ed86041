// 2D gradient noise on an integer hash, so every device gives the same dunes.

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
