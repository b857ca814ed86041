// Folds a run of steps that are data. `plain_distance` and the constants about the runs are written for each scene.
//
// A group's steps come before the one that joins it, and fold into the next deeper of `folds`.

const END_OF_SPHERES: u32 = 0x80000000u;

// `state` is the field so far, with its sign changed for a cut, and the share of its materials that is left.
fn with_sphere(state: vec2f, p: vec3f, row: u32, it: Step, reach: f32) -> vec2f {
    let ball = table(row);
    let distance = (length(p - ball.xyz) - ball.w) * flipped(it.unit, it.flags << 1u);
    let shape = distance + select(flipped(shift(it, reach), it.flags << 1u), 0.0, reach == 0.0);
    return vec2f(add(state.x, shape, it.blend), state.y * (1.0 - share_in_join(state.x, shape, it.blend)));
}

// `only_step` is not zero if all lists hold the same one, which lets the CPU take its numbers as constants.
fn fold_list(start: f32, heights: Column, world: vec3f, list: u32, only_step: u32, reach: f32, paints: bool) -> f32 {
    var folds: array<f32, DEEPEST + 1u>;
    for (var depth = 0u; depth <= DEEPEST; depth++) {
        folds[depth] = select(NOTHING, start, depth == 0u);
    }
    var at = list + 3u;
    var entry = cells[at];
    while entry != 0u {
        at++;
        let it = step_at(select(entry, only_step, only_step != 0u));
        let p = placed(world, it);
        let depth = select(0u, depth_of(it), DEEPEST > 0u);
        let deeper = select(0u, min(depth + 1u, DEEPEST), DEEPEST > 0u);
        let so_far = folds[depth];
        var result: f32;
        var share: f32;
        if RUNS_HAVE_SPHERES && (!RUNS_HAVE_OTHERS || (it.flags & HAS_SPHERES) != 0u) {
            // Spheres come in fours, which hides the loads. Software Vulkan allows only so many turns, too.
            var state = vec2f(flipped(so_far, it.flags), 1.0);
            loop {
                let rows = vec4u(cells[at], cells[at + 1u], cells[at + 2u], cells[at + 3u]);
                state = with_sphere(state, p, rows.x, it, reach);
                state = with_sphere(state, p, rows.y, it, reach);
                state = with_sphere(state, p, rows.z, it, reach);
                state = with_sphere(state, p, rows.w & ~END_OF_SPHERES, it, reach);
                at += 4u;
                if rows.w >= END_OF_SPHERES {
                    break;
                }
            }
            result = flipped(state.x, it.flags);
            share = 1.0 - state.y;
        } else {
            let plain = plain_distance(heights, world, p, it, folds[deeper], reach);
            let shape = displaced(plain, so_far, p, it, RUNS_ARE_WARPED, reach);
            result = joined(so_far, shape, it);
            share = share_in_step(so_far, shape, it);
        }
        if paints {
            paint(it, depth, deeper, share);
        }
        folds[deeper] = NOTHING;
        folds[depth] = result;
        entry = select(cells[at], 0u, only_step != 0u);
    }
    return folds[0];
}

// A list starts with three words: the window of values that its steps leave alone, the window of results that it is
// right for, and a longer list for the other results. Culling and rays make do with the window's edge instead.
//
// The run's four rows are those of `list_at`, with the only step and whether results must be true as their last words,
// and (the deepest dent of its trails and imprints, their slope, how far outside a list they lie, the first window).
fn run(so_far: f32, heights: Column, world: vec3f, row: u32, reach: f32, paints: bool) -> f32 {
    var d = so_far;
    if !is_in_window(so_far - reach, numbers[row + 3u].w) {
        var list = list_at(world, number(row), numbers[row + 1u], numbers[row + 2u].xyz);
        if !is_in_window(so_far - reach, cells[list]) {
            let coat = coats[0];
            loop {
                d = fold_list(so_far, heights, world, list, numbers[row + 1u].w, reach, paints);
                let right_for = cells[list + 1u];
                let longer = cells[list + 2u];
                if (reach != 0.0) | (numbers[row + 2u].w == 0u) {
                    let edges = window(right_for) + reach;
                    d = select(d, max(d, edges.x), reach >= 0.0);
                    d = select(d, min(d, edges.y), reach <= 0.0);
                    break;
                }
                if (longer == 0u) | is_in_window(d, right_for) {
                    break;
                }
                list = longer;
                if paints {
                    coats[0] = coat;
                }
            }
        }
    }
    let dent = number(row + 3u);
    return select(d + sign(reach) * clamp((abs(reach) - dent.z) * dent.y, 0.0, dent.x), d, reach == 0.0);
}
