// Folds the spheres of a list that can matter at a point. `field/prune.rs` builds the octree.

const LEAF: u32 = 0x80000000u;
const OCTREE_DEPTH: u32 = 20u;

// Where in `cells` the point's list starts: a count, then rows of `tables`.
fn sphere_list_at(p: vec3f, octree: u32) -> u32 {
    let cube = number(octree);
    let entry = numbers[octree + 1u];
    let scaled = (p - cube.xyz) * cube.w;
    if any(scaled < vec3f()) || any(scaled >= vec3f(f32(1u << OCTREE_DEPTH))) {
        return entry.y;
    }
    let finest = vec3u(vec3i(scaled));
    var node = cells[entry.x];
    for (var level = OCTREE_DEPTH - 1u; node < LEAF; level--) {
        let octant = (finest >> vec3u(level)) & vec3u(1u);
        node = cells[node + octant.x + 2u * octant.y + 4u * octant.z];
    }
    return node - LEAF;
}

// `measure` scales a local distance and then shifts it.
fn listed_sphere(p: vec3f, row: u32, measure: vec2f) -> f32 {
    let ball = table(row);
    return sphere(p - ball.xyz, ball.w) * measure.x + measure.y;
}

// Subtracting and intersecting are this too, with signs changed by the caller.
fn add_spheres(so_far: f32, p: vec3f, octree: u32, measure: vec2f, blend: vec2f) -> f32 {
    let list = sphere_list_at(p, octree);
    let end = list + 1u + cells[list];
    var d = so_far;
    var at = list + 1u;
    // Four to a turn hides the loads, and software Vulkan allows only so many turns.
    for (; at + 4u <= end; at += 4u) {
        d = add(d, listed_sphere(p, cells[at], measure), blend);
        d = add(d, listed_sphere(p, cells[at + 1u], measure), blend);
        d = add(d, listed_sphere(p, cells[at + 2u], measure), blend);
        d = add(d, listed_sphere(p, cells[at + 3u], measure), blend);
    }
    for (; at < end; at++) {
        d = add(d, listed_sphere(p, cells[at], measure), blend);
    }
    return d;
}
