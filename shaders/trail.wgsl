// The groove that a ball leaves, with its rims.
//
//      ___.-.         .-.___
//            ╲       ╱
//             ' - . '
//                 0   │ │  │
//                edge ┘ │  └ end
//                     crest

// The distance to a path, or the row's z if that is less. The row's x and y are a range of `tables` that lists a tree
// of capsules depth first: (start, radius) and (span, the row after its subtree). The leaves are the segments.
fn path_distance(p: vec3f, row: u32) -> f32 {
    var nearest = number(row).z;
    for (var at = numbers[row].x; at < numbers[row].y;) {
        let start = table(at);
        let span = table(at + 1u).xyz;
        let after = tables[at + 1u].w;
        let offset = p - start.xyz;
        let away = length(offset - span * saturate(dot(offset, span) / max(dot(span, span), 1e-30))) - start.w;
        nearest = select(nearest, min(nearest, away), after == at + 2u);
        at = select(after, at + 2u, away < nearest);
    }
    return nearest;
}

// How far the surface sinks at this distance from the path.
// Two rows: (radius, depth, rim, steepest slope) and (edge, crest, end, the width of the crest's rounding).
fn groove_depth(away: f32, row: u32, is_from_above: bool) -> f32 {
    let ball = number(row);
    let marks = number(row + 1u);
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
fn groove(away: f32, row: u32, is_from_above: bool, reach: f32) -> f32 {
    let near = max(away - abs(reach), 0.0);
    let far = away + abs(reach);
    let is_most = reach > 0.0;
    let inner = groove_depth(select(clamp(number(row + 1u).y, near, far), near, is_most), row, is_from_above);
    return select(inner, max(inner, groove_depth(far, row, is_from_above)), is_most);
}
