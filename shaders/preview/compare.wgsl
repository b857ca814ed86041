// Measures how far the mesh lies from the field's surface in each pixel.

// The distance's bits, and whether only one of the two covers the pixel.
@group(2) @binding(0) var differences: texture_storage_2d<rgba32uint, write>;
@group(2) @binding(1) var marched: texture_2d<u32>;
@group(2) @binding(2) var meshed: texture_2d<u32>;

// The sum counts in this many parts of the tolerance.
const PARTS: f32 = 4096.0;

// By Newton's method, since a field's value is seldom the distance itself.
fn distance_to_surface(start: vec3f) -> f32 {
    var p = start;
    var least = 1e30;
    var left = 1e30;
    for (var turn = 0u; turn < 6u && left > close_enough(); turn++) {
        let plane = tangent(within_bounds(p), false);
        p -= plane.normal * plane.distance;
        if abs(plane.distance) < left {
            left = abs(plane.distance);
            least = distance(p, start);
        }
    }
    return least;
}

// Beside a crease the gradient points at the edge, though a face is nearer. The mesh's normal finds that face.
fn distance_along(start: vec3f, normal: vec3f, at_most: f32) -> f32 {
    var is_inside = false;
    var near = 0.0;
    var far = at_most;
    for (var turn = 0u; turn < 9u; turn++) {
        let reach = select(0.5 * (near + far), 0.0, turn == 0u);
        let is_inside_there = field(within_bounds(start + normal * select(-reach, reach, is_inside))) < 0.0;
        is_inside = select(is_inside, is_inside_there, turn == 0u);
        if is_inside_there == is_inside {
            near = reach;
        } else {
            far = reach;
        }
    }
    return far;
}

fn count(gap: f32) {
    atomicAdd(&tally.compared, 1u);
    atomicMax(&tally.largest, bitcast<u32>(gap));
    let parts = u32(min(gap / frame.tolerance * PARTS + 0.5, 4e9));
    if atomicAdd(&tally.sum[0], parts) > ~parts {
        atomicAdd(&tally.sum[1], 1u);
    }
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(vec2f(id.xy) >= frame.size) {
        return;
    }
    let ray = ray_through(vec2f(id.xy) + 0.5);
    let truth = surface_at(marched, vec2i(id.xy));
    let mesh = surface_at(meshed, vec2i(id.xy));
    var gap = 0.0;
    var is_uncovered = (truth.depth > 0.0) != (mesh.depth > 0.0);
    if mesh.depth > 0.0 {
        let p = along(ray, mesh.depth);
        gap = distance_along(p, mesh.normal, distance_to_surface(p));
        if truth.depth > 0.0 {
            // A piece that the bake lost may stand before ground that it kept.
            let between = abs(mesh.depth - truth.depth);
            let facing = min(abs(dot(ray.direction, truth.normal)), abs(dot(ray.direction, mesh.normal)));
            is_uncovered = between * facing > 4.0 * (gap + frame.tolerance) + pixel_size(mesh.depth);
        }
        count(gap);
    }
    if is_uncovered {
        atomicAdd(&tally.uncovered, 1u);
    }
    textureStore(differences, id.xy, vec4u(bitcast<u32>(gap), u32(is_uncovered), 0u, 0u));
}
