// The field at a point, or at a few. `column` and `fold` are written for each scene.

// Points within a gradient step of the first. They share one list, and each step's loads and branches.
struct Taps {
    points: mat4x3f,
    columns: array<Column, 4>,
    // One or four. It is a constant at every call.
    count: u32,
}

// The greatest size of any value that this job has met. A shape that could change only greater ones changes no answer,
// so kernels report it for the tiles' keys.
var<private> greatest_met: f32;

fn met(value: f32) -> f32 {
    greatest_met = max(greatest_met, abs(value));
    return value;
}

fn one_tap(heights: Column, p: vec3f) -> Taps {
    return Taps(mat4x3f(p, p, p, p), array(heights, heights, heights, heights), 1u);
}

fn field_in(heights: Column, p: vec3f, reach: f32) -> f32 {
    return fold(one_tap(heights, p), reach, false).x;
}

fn field(p: vec3f) -> f32 {
    return met(field_in(column(p), p, 0.0));
}

// At a point, and at the three that take one coordinate each from `beside`.
fn field_around(p: vec3f, beside: vec3f) -> vec4f {
    var taps = Taps(mat4x3f(p, vec3f(beside.x, p.yz), vec3f(p.x, beside.y, p.z), vec3f(p.xy, beside.z)), array<Column, 4>(), 4u);
    // One call in a loop, because drivers inline each. The point above has the first one's column.
    for (var turn = 0u; turn < 3u; turn++) {
        let heights = column(select(p, beside, vec3u(turn) == vec3u(1u, 3u, 2u)));
        if turn == 0u {
            taps.columns[0] = heights;
            taps.columns[2] = heights;
        } else if turn == 1u {
            taps.columns[1] = heights;
        } else {
            taps.columns[3] = heights;
        }
    }
    return fold(taps, 0.0, false);
}
