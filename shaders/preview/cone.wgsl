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
    var before = Station();
    var depth = 0.0;
    var is_sure = true;
    for (var turn = 0u; turn < frame.step_limit && before.depth + before.clearance < end; turn++) {
        var here = sound(axis, depth);
        let p = along(axis, depth);
        let radius = 0.7072 * f32(CONE_PIXELS - 1u) * pixel_size(depth) + frame.grain;
        // The bounds are convex, so the way to them and the way on within them meet at a right angle or wider.
        // Stopping short keeps the rays' first sample off the surface, where it would have no side.
        here.clearance = 0.99 * length(vec2f(distance(p, within_bounds(p)), here.clearance)) - radius;

        is_sure = !is_sure && (here.clearance < 0.0 || !is_bridged(before, here, 0.0));
        if is_sure {
            depth = before.depth + before.clearance;
            continue;
        }
        if here.clearance < 0.5 * radius {
            break;
        }
        depth += bold_step(before, here, 0.0);
        before = here;
    }
    textureStore(cones, id.xy, vec4u(bitcast<u32>(before.depth + before.clearance), 0u, 0u, 0u));
    report_nan();
}
