// The groove that a ball leaves, with its rims.
//
//      ___.-.         .-.___
//            ╲       ╱
//             ' - . '
//                 0   │ │  │
//                edge ┘ │  └ end
//                     crest

// The distance to a path, or `known` if that is less. Three rows describe the index of its segments, and each of those
// is a row for its start and one for its span.
fn path_distance(p: vec3f, row: u32, known: f32) -> f32 {
    var nearest = known;
    for (var at = list_at(p, table(row), tables[row + 1u], tables[row + 2u].xyz) + 3u; cells[at] != 0u; at++) {
        let offset = p - table(cells[at]).xyz;
        let span = table(cells[at] + 1u);
        nearest = min(nearest, length(offset - span.xyz * saturate(dot(offset, span.xyz) * span.w)));
    }
    return nearest;
}

// How far the surface sinks at this distance from the path.
// Two rows: (radius, depth, rim, steepest slope) and (edge, crest, end, the width of the crest's rounding).
fn groove_depth(away: f32, row: u32, is_from_above: bool) -> f32 {
    let ball = table(row);
    let marks = table(row + 1u);
    let within = min(away, marks.x);
    let lift = ball.x - ball.y;
    // Distance in space grows as the groove deepens. This parabola then gives the same arc.
    let in_space = min(0.5 * (marks.x * marks.x - within * within) / lift, ball.y);
    let bowl = select(in_space, sqrt(ball.x * ball.x - within * within) - lift, is_from_above);
    let wall = bowl - (away - within) * ball.w;
    let bank = ball.z * (1.0 - smoothstep(marks.y, marks.z, away));
    return -add(-wall, bank, vec2f(marks.w, 0.25 / max(marks.w, 1e-30)));
}

// With a `reach`, the most that it sinks within that, or the least if negative. The crest is the only dip.
// `form` holds the path's row, the groove's row, how far off the path is known, and whether it is laid from above.
fn trail(p: vec3f, form: vec4u, reach: f32) -> f32 {
    let row = form.y;
    let is_from_above = form.w != 0u;
    let away = path_distance(vec3f(p.x, select(p.y, 0.0, is_from_above), p.z), form.x, bitcast<f32>(form.z));
    let near = max(away - abs(reach), 0.0);
    let far = away + abs(reach);
    let is_most = reach > 0.0;
    let inner = groove_depth(select(clamp(table(row + 1u).y, near, far), near, is_most), row, is_from_above);
    return select(inner, max(inner, groove_depth(far, row, is_from_above)), is_most);
}
