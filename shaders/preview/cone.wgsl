// Marches one cone for each square of pixels, so that its rays share their way through open space.

@group(2) @binding(0) var cones: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let corner = vec2f(id.xy * CONE_PIXELS);
    if any(corner >= frame.size) {
        return;
    }
    let axis = ray_through(corner + 0.5 * f32(CONE_PIXELS));
    let end = select(0.0, min(frame.far, frame.ray_length), corner.x < frame.divider);
    var depth = 0.0;
    for (var turn = 0u; turn < frame.step_limit && depth < end; turn++) {
        let p = along(axis, depth);
        let nearest = within_bounds(p);
        // The bounds are convex, so the way to them and the way on within them meet at a right angle or wider.
        let clearance = length(vec2f(distance(p, nearest), sound(nearest).clearance));
        let radius = 0.7072 * f32(CONE_PIXELS - 1u) * pixel_size(depth) + frame.grain;
        if clearance < 2.0 * radius {
            break;
        }
        // Stopping short keeps the rays' first sample off the surface, where it would have no side.
        depth += 0.99 * clearance - radius;
    }
    textureStore(cones, id.xy, vec4u(bitcast<u32>(depth), 0u, 0u, 0u));
    report_nan();
}
