// Distances to the basic shapes, each about its own origin.

fn sphere(p: vec3f, radius: f32) -> f32 {
    return length(p) - radius;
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

// `size` holds the half sides and the radius of the edges.
fn round_box(p: vec3f, size: vec4f) -> f32 {
    return sharp_box(p, size.xyz - size.w) - size.w;
}

// `size` holds the half sides and half the thickness. Mirroring leaves one bar along each axis.
fn box_frame(p: vec3f, size: vec4f) -> f32 {
    let bar = size.w;
    let across = abs(p) - (size.xyz - bar);
    let along_x = sharp_box(vec3f(p.x, across.yz), vec3f(size.x, bar, bar));
    let along_y = sharp_box(vec3f(p.y, across.xz), vec3f(size.y, bar, bar));
    let along_z = sharp_box(vec3f(p.z, across.xy), vec3f(size.z, bar, bar));
    return min(along_x, min(along_y, along_z));
}

fn torus(p: vec3f, radius: f32, tube: f32) -> f32 {
    return length(vec2f(length(p.xz) - radius, p.y)) - tube;
}
