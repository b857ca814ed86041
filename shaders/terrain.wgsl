// Heights from layers of noise.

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
