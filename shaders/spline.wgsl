// The signed distance to a dense mesh, from the octree of `scene/prop/spline.rs` in `tables`.
//
// Two rows come first: (the centre, half the root's side) and (half the sides of the mesh's box, the most that the distance
// can exceed that box's). A node is two rows with the first rows of its octants, or zeros, and then two for each line of six
// coefficients along X: its first four and its last four.

// Of a uniform quadratic B-spline, for a cell's own coefficient and its two neighbours'.
fn spline_weights(share: f32) -> vec3f {
    let before = 0.5 * (1.0 - share) * (1.0 - share);
    let after = 0.5 * share * share;
    return vec3f(before, 1.0 - before - after, after);
}

// The point is within ±1 in the root's cube.
fn spline_value(point: vec3f, root: u32) -> f32 {
    var p = point;
    var node = root;
    loop {
        let is_upper = p > vec3f();
        let four = tables[node + u32(is_upper.z)];
        let two = select(four.xy, four.zw, is_upper.y);
        let octant = select(two.x, two.y, is_upper.x);
        if octant <= node {
            break;
        }
        node = octant;
        p = 2.0 * p - select(vec3f(-1.0), vec3f(1.0), is_upper);
    }
    let cell = clamp(floor(2.0 * p), vec3f(-2.0), vec3f(1.0));
    let share = 2.0 * p - cell;
    let index = vec3u(vec3i(cell + 2.0));
    let along_x = spline_weights(share.x);
    let in_row = select(vec4f(along_x, 0.0), vec4f(0.0, along_x), (index.x & 1u) != 0u);
    let first = node + 2u + 12u * index.z + 2u * index.y + (index.x >> 1u);
    var layers = vec3f();
    for (var z = 0u; z < 3u; z++) {
        let row = first + 12u * z;
        layers[z] = dot(in_row * mat3x4f(table(row), table(row + 2u), table(row + 4u)), spline_weights(share.y));
    }
    return dot(layers, spline_weights(share.z));
}

// A distance over `enough` may come out too small, but not under that.
fn spline_distance(p: vec3f, row: u32, enough: f32) -> f32 {
    let frame = table(row);
    let hull = table(row + 1u);
    let offset = p - frame.xyz;
    let least = sharp_box(offset, hull.xyz);
    if least >= enough {
        return least;
    }
    // Beyond the ball in the root, the distance grows as from a point.
    let away = max(length(offset), frame.w);
    return clamp(spline_value(offset / away, row + 2u) + (away - frame.w), least, least + hull.w);
}
