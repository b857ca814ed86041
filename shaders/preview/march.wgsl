// One ray for each pixel, or for each square of four.

@group(2) @binding(0) var surfaces: texture_storage_2d<rgba32uint, write>;
@group(2) @binding(1) var cones: texture_2d<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(surfaces)) {
        return;
    }
    let at = (vec2f(id.xy) + 0.5) * frame.stride;
    var surface = Surface();
    // Upsampling reads a little past the divider.
    if at.x < frame.divider + 2.0 {
        surface = trace(at, cones);
    }
    textureStore(surfaces, id.xy, pack_surface(surface));
    report_nan();
}
