// Distances to the basic shapes, each about its own origin. `size` holds the numbers of the keys, in the order of
// `scene/primitive.rs`.

fn sphere(p: vec3f, size: vec4f) -> f32 {
    return length(p) - size.x;
}

// The distance to a box, from how far the point is beyond its nearer face on each axis.
fn beyond_faces(beyond: vec3f) -> f32 {
    let deepest = max(beyond.x, max(beyond.y, beyond.z));
    return select(length(max(beyond, vec3f())), deepest, deepest <= 0.0);
}

fn sharp_box(p: vec3f, half_size: vec3f) -> f32 {
    return beyond_faces(abs(p) - half_size);
}

fn walls(p: vec3f, low: vec3f, high: vec3f) -> f32 {
    return beyond_faces(max(low - p, p - high));
}

// (sides, round)
fn box(p: vec3f, size: vec4f) -> f32 {
    return sharp_box(p, 0.5 * size.xyz - size.w) - size.w;
}

// (sides, thickness). Mirroring leaves one bar along each axis.
fn box_frame(p: vec3f, size: vec4f) -> f32 {
    let half_size = 0.5 * size.xyz;
    let bar = 0.5 * size.w;
    let across = abs(p) - (half_size - bar);
    let along_x = sharp_box(vec3f(p.x, across.yz), vec3f(half_size.x, bar, bar));
    let along_y = sharp_box(vec3f(p.y, across.xz), vec3f(half_size.y, bar, bar));
    let along_z = sharp_box(vec3f(p.z, across.xy), vec3f(half_size.z, bar, bar));
    return min(along_x, min(along_y, along_z));
}

// (radius, tube)
fn torus(p: vec3f, size: vec4f) -> f32 {
    return length(vec2f(length(p.xz) - size.x, p.y)) - size.y;
}

// Where a point lies in the half plane that sweeps out a shape about the Y axis.
fn lathe(p: vec3f) -> vec2f {
    return vec2f(length(p.xz), p.y);
}

// (radius, height, round)
fn cylinder(p: vec3f, size: vec4f) -> f32 {
    let beyond = abs(lathe(p)) - (vec2f(size.x, 0.5 * size.y) - size.z);
    return length(max(beyond, vec2f())) + min(max(beyond.x, beyond.y), 0.0) - size.z;
}

// (radius, height). A cylinder that is all edge.
fn capsule(p: vec3f, size: vec4f) -> f32 {
    return cylinder(p, size.xyxw);
}

// (radius, height, top radius)
fn cone(p: vec3f, size: vec4f) -> f32 {
    let q = lathe(p);
    let past_cap = abs(q.y) - 0.5 * size.y;
    let to_cap = vec2f(max(q.x - select(size.x, size.z, q.y > 0.0), 0.0), past_cap);
    let flank = vec2f(size.z - size.x, size.y);
    let from_rim = q - vec2f(size.x, -0.5 * size.y);
    let to_flank = from_rim - flank * saturate(dot(from_rim, flank) / dot(flank, flank));
    let is_inside = past_cap < 0.0 && from_rim.x * flank.y < from_rim.y * flank.x;
    return min(length(to_cap), length(to_flank)) * select(1.0, -1.0, is_inside);
}

// The nearest point is r²p / (r² + t), for the t that puts it on the surface. Newton's method on the reciprocal of
// that point's norm is nearly linear, and never overshoots from below. `u` is t plus the least r², which keeps its digits.
fn ellipsoid(p: vec3f, size: vec4f) -> f32 {
    let radii = size.xyz;
    let least = min(radii.x, min(radii.y, radii.z));
    let excess = radii * radii - least * least;
    // On a plane of symmetry the nearest point can be either of two.
    let q = max(abs(p), vec3f(1e-5 * least));
    let start = radii * q - excess;
    var u = max(start.x, max(start.y, start.z));
    for (var turn = 0u; turn < 8u; turn++) {
        let shrink = 1.0 / (u + excess);
        let foot = radii * q * shrink;
        let square = dot(foot, foot);
        u += max(sqrt(square) - 1.0, 0.0) * square / dot(foot * foot, shrink);
    }
    return (u - least * least) * length(q / (u + excess));
}
