// The signed distance to a closed mesh, from a bounding volume hierarchy in `tables`.
//
// A node is two rows: (its lowest corner, the row after all that is within it) and (its highest corner, how many
// triangles follow). Each of those is three rows. A node that has none is followed by its two halves.

fn length_squared(v: vec3f) -> f32 {
    return dot(v, v);
}

fn squared_to_node(p: vec3f, row: u32) -> f32 {
    return length_squared(p - clamp(p, table(row).xyz, table(row + 1u).xyz));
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

// From a row on, the first leaf that comes nearer than a distance or, if that is negative, that the ray up meets.
// Points that run side by side then all test triangles at once. See Aila and Laine, "Understanding the Efficiency of Ray
// Traversal on GPUs" (2009).
fn next_leaf(p: vec3f, start: u32, end: u32, nearest: f32) -> u32 {
    var at = start;
    while at < end {
        let is_on_ray = all(table(at).xz <= p.xz) & all(p <= table(at + 1u).xyz);
        let is_entered = select(squared_to_node(p, at) < nearest, is_on_ray, nearest < 0.0);
        if is_entered & (tables[at + 1u].w != 0u) {
            break;
        }
        at = select(tables[at].w, at + 2u, is_entered);
    }
    return at;
}

fn is_in_mesh(p: vec3f, root: u32) -> bool {
    let end = tables[root].w;
    var winding = 0;
    var at = select(end, root, p.y >= table(root).y);
    loop {
        at = next_leaf(p, at, end, -1.0);
        if at >= end {
            break;
        }
        let past = tables[at].w;
        for (at += 2u; at < past; at += 3u) {
            winding += exits(table(at).xyz - p, table(at + 1u).xyz - p, table(at + 2u).xyz - p, normal_at(at));
        }
    }
    // A part that is inside out is solid too.
    return winding != 0;
}

fn normal_at(row: u32) -> vec3f {
    return cross(table(row + 1u).xyz - table(row).xyz, table(row + 2u).xyz - table(row).xyz);
}

// Outside, it gives `enough` in place of anything greater.
fn mesh_distance(p: vec3f, root: u32, enough: f32) -> f32 {
    let is_inside = is_in_mesh(p, root);
    var nearest = select(enough * enough, 1e30, is_inside);
    if squared_to_node(p, root) < nearest {
        // A corner in the leaf that seems nearest rules out most nodes.
        var at = root;
        while tables[at + 1u].w == 0u {
            let second = tables[at + 2u].w;
            at = select(second, at + 2u, squared_to_node(p, at + 2u) < squared_to_node(p, second));
        }
        nearest = min(nearest, 1.001 * length_squared(table(at + 2u).xyz - p));
        at = root;
        loop {
            at = next_leaf(p, at, tables[root].w, nearest);
            if at >= tables[root].w {
                break;
            }
            let past = tables[at].w;
            for (at += 2u; at < past; at += 3u) {
                let own = squared_to_triangle(table(at).xyz - p, table(at + 1u).xyz - p, table(at + 2u).xyz - p, normal_at(at));
                nearest = min(nearest, own);
            }
        }
    }
    return select(sqrt(nearest), -sqrt(nearest), is_inside);
}

// In the shape's own space, a distance from which on it changes nothing in its join.
fn idle_from(so_far: f32, it: Step, reach: f32) -> f32 {
    let idle = 1.01 * (max(flipped(so_far, it.flags), 0.0) + it.blend.x + it.bumps + abs(reach)) + gradient_step();
    return select(min(idle / it.unit, 1e15), 1e15, (it.flags & (IS_LINEAR | INTERSECTS)) != 0u);
}
