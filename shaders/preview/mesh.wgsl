// Rasterises tiles into surfaces. Each triangle fetches its own corners, so that it knows its edges.

@group(0) @binding(0) var<storage, read> positions: array<f32>;
@group(0) @binding(1) var<storage, read> normals: array<f32>;
@group(0) @binding(2) var<storage, read> indices: array<u32>;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) weights: vec3f,
    @location(3) @interpolate(flat) tag: u32,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) tag: u32) -> Corner {
    let at = 3u * indices[corner];
    let from_eye = vec3f(positions[at], positions[at + 1u], positions[at + 2u]) - frame.eye;
    let normal = vec3f(normals[at], normals[at + 1u], normals[at + 2u]);

    // The inverse of `ray_through`. Depth falls with distance, where floats are densest.
    let ahead = dot(from_eye, frame.forward);
    let pixel = pixel_size(ahead);
    let across = vec2f(dot(from_eye, frame.right), dot(from_eye, frame.up)) - frame.jitter * vec2f(1.0, -1.0) * pixel;
    let depth = frame.pixel_growth * frame.near + frame.pixel_at_eye * (1.0 - ahead / frame.far);
    let weights = vec3f(vec3u(corner % 3u) == vec3u(0u, 1u, 2u));
    return Corner(vec4f(2.0 * across / frame.size, depth, pixel), from_eye, normal, weights, tag);
}

@fragment
fn fragment(in: Corner, @builtin(front_facing) is_front: bool) -> @location(0) vec4u {
    let to_edges = in.weights / max(fwidth(in.weights), vec3f(1e-9));
    let edge = min(to_edges.x, min(to_edges.y, to_edges.z)) / EDGE_PIXELS;
    let depth = select(dot(in.from_eye, frame.forward), length(in.from_eye), frame.pixel_growth > 0.0);
    if depth < frame.mesh_from {
        discard;
    }
    return pack_surface(Surface(depth, normalize(in.normal), edge, true, !is_front, in.tag));
}
