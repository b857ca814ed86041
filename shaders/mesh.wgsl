// The signed distance to a closed mesh, from the trees of `scene/prop/tree.rs` in `tables`.
//
// A box is three rows: its centre and two axes, each followed by one of its half sides. The triangles come after the last
// box, and are three rows too.

const LEAF_TRIANGLES = 2u;

// Box `n` starts `3n` rows after `row`.
struct BoxTree { row: u32, leaves: u32 }

// A walk through a tree needs no stack: `trail` has a bit for each level whose other box is still to be opened. See Áfra
// and Szirmay-Kalos, "Stackless Multi-BVH Traversal for CPU, MIC and GPU Ray Tracing" (2014). It ends at node zero.
struct TreeWalk { node: u32, trail: u32 }

fn length_squared(v: vec3f) -> f32 {
    return dot(v, v);
}

// From here on, corners are given as seen from the point.
fn squared_to_edge(a: vec3f, b: vec3f) -> f32 {
    let span = b - a;
    return length_squared(a + span * saturate(-dot(a, span) / max(length_squared(span), 1e-30)));
}

fn squared_to_triangle(a: vec3f, b: vec3f, c: vec3f, normal: vec3f) -> f32 {
    let sides = vec3f(dot(cross(a, b - a), normal), dot(cross(b, c - b), normal), dot(cross(c, a - c), normal));
    let height = dot(a, normal) * inverseSqrt(max(length_squared(normal), 1e-36));
    let to_border = min(squared_to_edge(a, b), min(squared_to_edge(b, c), squared_to_edge(c, a)));
    return select(to_border, min(height * height, to_border), min(sides.x, min(sides.y, sides.z)) > 0.0);
}

// How an edge crosses the half line along +Z, seen from above. Two products are compared, and never subtracted, so the two
// triangles along an edge get exactly opposite answers.
fn passage(a: vec3f, b: vec3f) -> i32 {
    let is_rightward = b.x > 0.0;
    let left = select(b, a, is_rightward);
    let right = select(a, b, is_rightward);
    return select(0, select(-1, 1, is_rightward), ((a.x > 0.0) != is_rightward) & (left.z * right.x > right.z * left.x));
}

// 1 if a ray straight up leaves the solid through the triangle, and -1 if it enters.
fn exits(a: vec3f, b: vec3f, c: vec3f, normal: vec3f) -> i32 {
    let winding = passage(a, b) + passage(b, c) + passage(c, a);
    // An upright triangle's plane says little, so its corners are asked first.
    let is_above = (min(a.y, min(b.y, c.y)) > 0.0) | ((max(a.y, max(b.y, c.y)) > 0.0) & (dot(a, normal) * f32(winding) > 0.0));
    return select(0, winding, is_above);
}

// The squared distance to a box. For the ray up, 0 if that meets it and else 1.
fn gap_to_box(p: vec3f, row: u32, is_ray: bool) -> f32 {
    let centre = table(row);
    let u = table(row + 1u);
    let v = table(row + 2u);
    let axes = mat3x3f(u.xyz, v.xyz, cross(u.xyz, v.xyz));
    let offset = (centre.xyz - p) * axes;
    let extent = vec3f(centre.w, u.w, v.w);
    if is_ray {
        let up = vec3f(axes[0].y, axes[1].y, axes[2].y);
        let pace = 1.0 / select(up, vec3f(1e-12), abs(up) < vec3f(1e-12));
        let enters = offset * pace - extent * abs(pace);
        let leaves = offset * pace + extent * abs(pace);
        return f32(max(max(enters.x, enters.y), max(enters.z, 0.0)) > min(leaves.x, min(leaves.y, leaves.z)));
    }
    return length_squared(max(abs(offset) - extent, vec3f()));
}

fn backtracked(walk: TreeWalk) -> TreeWalk {
    // The lowest bit's place is its exponent as a float, which every SIMD width has an instruction for.
    let levels = ((bitcast<u32>(f32(i32(walk.trail & (0u - walk.trail)))) >> 23u) - 127u) & 31u;
    return TreeWalk(select((walk.node >> levels) ^ 1u, 0u, walk.trail == 0u), (walk.trail >> levels) ^ 1u);
}

// The next leaf whose gap is under a limit, nearer boxes first. Points that run side by side then all test triangles at
// once. See Aila and Laine, "Understanding the Efficiency of Ray Traversal on GPUs" (2009).
fn next_leaf(p: vec3f, tree: BoxTree, start: TreeWalk, limit: f32, is_ray: bool) -> TreeWalk {
    var walk = start;
    while walk.node - 1u < tree.leaves - 1u {
        let row = tree.row + 6u * walk.node;
        let left = gap_to_box(p, row, is_ray);
        let right = gap_to_box(p, row + 3u, is_ray);
        let is_entered = min(left, right) < limit;
        let back = backtracked(walk);
        walk.node = select(back.node, 2u * walk.node + u32(right < left), is_entered);
        walk.trail = select(back.trail, 2u * walk.trail + u32(max(left, right) < limit), is_entered);
    }
    return walk;
}

// The corners as seen from the point, and the normal.
fn leaf_triangle(p: vec3f, tree: BoxTree, leaf: u32, index: u32) -> mat4x3f {
    let row = tree.row + 3u * (2u * tree.leaves + LEAF_TRIANGLES * (leaf - tree.leaves) + index);
    let a = table(row).xyz;
    let b = table(row + 1u).xyz;
    let c = table(row + 2u).xyz;
    return mat4x3f(a - p, b - p, c - p, cross(b - a, c - a));
}

fn is_in_mesh(p: vec3f, tree: BoxTree) -> bool {
    var winding = 0;
    var walk = TreeWalk(1u, 0u);
    loop {
        walk = next_leaf(p, tree, walk, 0.5, true);
        if walk.node == 0u {
            break;
        }
        for (var index = 0u; index < LEAF_TRIANGLES; index++) {
            let it = leaf_triangle(p, tree, walk.node, index);
            winding += exits(it[0], it[1], it[2], it[3]);
        }
        walk = backtracked(walk);
    }
    // A part that is inside out is solid too.
    return winding != 0;
}

// It gives `enough` in place of anything greater.
fn distance_to_triangles(p: vec3f, tree: BoxTree, enough: f32) -> f32 {
    var nearest = enough * enough;
    var walk = TreeWalk(1u, 0u);
    loop {
        walk = next_leaf(p, tree, walk, nearest, false);
        if walk.node == 0u {
            break;
        }
        for (var index = 0u; index < LEAF_TRIANGLES; index++) {
            let it = leaf_triangle(p, tree, walk.node, index);
            nearest = min(nearest, squared_to_triangle(it[0], it[1], it[2], it[3]));
        }
        walk = backtracked(walk);
    }
    return sqrt(nearest);
}

// Outside, it gives `enough` in place of anything greater.
fn mesh_distance(p: vec3f, form: vec4u, enough: f32) -> f32 {
    let solid = BoxTree(form.x, form.y);
    let skin = BoxTree(form.z, form.w);
    let gap = gap_to_box(p, solid.row + 3u, false);
    if gap >= enough * enough {
        return enough;
    }
    var is_inside = false;
    if gap == 0.0 {
        is_inside = is_in_mesh(p, solid);
    }
    let size = distance_to_triangles(p, skin, select(enough, 1e15, is_inside));
    return select(size, -size, is_inside);
}
