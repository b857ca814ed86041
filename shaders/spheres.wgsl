// Folds the spheres of a list that can matter at a point. `field/prune` builds the octree.

const LEAF: u32 = 0x80000000u;
const END_OF_LIST: u32 = 0x80000000u;

// Where in `cells` the point's list starts. A grid takes the place of the tree's upper levels.
fn sphere_list_at(p: vec3f, octree: u32) -> u32 {
    let frame = number(octree);
    let grid = numbers[octree + 1u].x;
    let levels_below = numbers[octree + 1u].y;
    let size = numbers[octree + 2u].xyz;

    // Nothing rounds here, so a point's cell does not depend on where the grid starts.
    let finest = vec3u(vec3i(floor(p * frame.w) - frame.xyz));
    let coarse = finest >> vec3u(levels_below);
    // The word before the grid stands for all that lies outside it.
    let place = select(0u, 1u + coarse.y + size.y * (coarse.x + size.x * coarse.z), all(coarse < size));
    var node = cells[grid + place];
    for (var level = levels_below - 1u; node < LEAF; level--) {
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
    var d = so_far;
    // A list holds rows of `tables` in fours, which hides the loads. Software Vulkan allows only so many turns, too.
    var at = sphere_list_at(p, octree);
    // No member is nearer than the word before the list, so ground far from the spheres folds none.
    if d + blend.x < bitcast<f32>(cells[at - 1u]) * abs(measure.x) + measure.y {
        return d;
    }
    loop {
        let rows = vec4u(cells[at], cells[at + 1u], cells[at + 2u], cells[at + 3u]);
        d = add(d, listed_sphere(p, rows.x, measure), blend);
        d = add(d, listed_sphere(p, rows.y, measure), blend);
        d = add(d, listed_sphere(p, rows.z, measure), blend);
        d = add(d, listed_sphere(p, rows.w & ~END_OF_LIST, measure), blend);
        at += 4u;
        if rows.w >= END_OF_LIST {
            break;
        }
    }
    return d;
}
