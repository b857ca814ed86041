// Fills in a half-resolution march. Where depths disagree there is an outline, and the pixel gets its own ray.

@group(2) @binding(0) var surfaces: texture_storage_2d<rgba32uint, write>;
@group(2) @binding(1) var cones: texture_2d<u32>;
@group(2) @binding(2) var halves: texture_2d<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2f(id.xy) + 0.5;
    if any(at > frame.size) || at.x > frame.divider {
        return;
    }
    let own = vec2i(id.xy / 2u);
    let toward = vec2i(id.xy % 2u) * 2 - 1;
    var surface = surface_at(halves, own);
    let anchor = along(ray_through(vec2f(2 * own + 1)), surface.depth);

    var is_smooth = true;
    var depth = 0.0;
    var normal = vec3f();
    for (var corner = 0; corner < 4; corner++) {
        let offset = vec2i(corner & 1, corner >> 1u);
        let pixel = own + offset * toward;
        let other = surface_at(halves, pixel);
        let gap = along(ray_through(vec2f(2 * pixel + 1)), other.depth) - anchor;
        let is_in_plane = max(abs(dot(gap, surface.normal)), abs(dot(gap, other.normal))) < pixel_size(surface.depth);
        is_smooth &= select(other.depth == 0.0, other.depth > 0.0 && is_in_plane, surface.depth > 0.0);
        let weights = 0.75 - 0.5 * vec2f(offset);
        depth += other.depth * weights.x * weights.y;
        normal += other.normal * weights.x * weights.y;
    }
    if !is_smooth {
        surface = trace(at, cones);
    } else if surface.depth > 0.0 {
        surface.depth = depth;
        surface.normal = normalize(normal);
    }
    textureStore(surfaces, id.xy, pack_surface(surface));
    report_nan();
}
