// Folds a run of steps that are data. `plain_distances` and the constants about the runs are written for each scene.
//
// A group's steps come before the one that joins it, and fold into the next deeper of `folds`.

const END_OF_SPHERES: u32 = 0x80000000u;

// The field so far, with its sign changed for a cut, and the share of its materials that is left.
struct Heap { d: vec4f, left: f32 }

fn with_sphere(heap: Heap, places: mat4x3f, count: u32, row: u32, it: Step, reach: f32) -> Heap {
    let ball = table(row);
    let moved = select(flipped(shift(it, reach), it.flags << 1u), 0.0, reach == 0.0);
    var next = heap;
    for (var tap = 0u; tap < count; tap++) {
        let shape = (length(places[tap] - ball.xyz) - ball.w) * flipped(it.unit, it.flags << 1u) + moved;
        next.d[tap] = add(heap.d[tap], shape, it.blend);
        next.left = heap.left * (1.0 - share_unflipped(heap.d[tap], shape, it));
    }
    return next;
}

// `only_step` is not zero if all lists hold the same one, which lets the CPU take its numbers as constants.
fn fold_list(start: vec4f, taps: Taps, list: u32, only_step: u32, reach: f32, paints: bool) -> vec4f {
    var folds: array<vec4f, DEEPEST + 1u>;
    for (var depth = 0u; depth <= DEEPEST; depth++) {
        folds[depth] = select(vec4f(NOTHING), start, depth == 0u);
    }
    var at = list + 3u;
    var entry = cells[at];
    while entry != 0u {
        at++;
        let it = step_at(select(entry, only_step, only_step != 0u));
        let places = mat4x3f(placed(taps.points[0], it), placed(taps.points[1], it), placed(taps.points[2], it), placed(taps.points[3], it));
        let depth = select(0u, depth_of(it), DEEPEST > 0u);
        let deeper = select(0u, min(depth + 1u, DEEPEST), DEEPEST > 0u);
        let so_far = folds[depth];
        var result = vec4f();
        var share: f32;
        if RUNS_HAVE_SPHERES && (!RUNS_HAVE_OTHERS || (it.flags & HAS_SPHERES) != 0u) {
            // Spheres come in fours, which hides the loads. Software Vulkan allows only so many turns, too.
            var heap = Heap(all_flipped(so_far, it.flags), 1.0);
            loop {
                let rows = vec4u(cells[at], cells[at + 1u], cells[at + 2u], cells[at + 3u]);
                heap = with_sphere(heap, places, taps.count, rows.x, it, reach);
                heap = with_sphere(heap, places, taps.count, rows.y, it, reach);
                heap = with_sphere(heap, places, taps.count, rows.z, it, reach);
                heap = with_sphere(heap, places, taps.count, rows.w & ~END_OF_SPHERES, it, reach);
                at += 4u;
                if rows.w >= END_OF_SPHERES {
                    break;
                }
            }
            result = select(all_flipped(heap.d, it.flags), so_far, (it.flags & PAINTS) != 0u);
            share = 1.0 - heap.left;
        } else {
            var shapes = plain_distances(taps, places, it, so_far, folds[deeper], reach);
            var is_felt = false;
            for (var tap = 0u; tap < taps.count; tap++) {
                is_felt |= feels_bumps(so_far[tap], shapes[tap], it);
            }
            if is_felt {
                shapes -= displacement(places, it.octaves, RUNS_ARE_WARPED, own_reach(it, reach)) * it.unit;
            }
            for (var tap = 0u; tap < taps.count; tap++) {
                result[tap] = joined(so_far[tap], shapes[tap], it);
            }
            share = share_in_step(so_far.x, shapes.x, it);
        }
        if paints {
            paint(it, depth, deeper, share);
        }
        folds[deeper] = vec4f(NOTHING);
        folds[depth] = result;
        entry = select(cells[at], 0u, only_step != 0u);
    }
    return folds[0];
}

fn all_flipped(values: vec4f, word: u32) -> vec4f {
    return vec4f(flipped(values.x, word), flipped(values.y, word), flipped(values.z, word), flipped(values.w, word));
}

fn are_in_window(values: vec4f, count: u32, word: u32) -> bool {
    var ends = values.xx;
    for (var tap = 1u; tap < count; tap++) {
        ends = vec2f(min(ends.x, values[tap]), max(ends.y, values[tap]));
    }
    return (window(word).x < ends.x) & (ends.y < window(word).y);
}

// What becomes of a result outside the window that its list is right for: there is none, it is folded again from a
// longer list, or it makes do with the window's edge. Culling always does the last.
const NO_TIERS: u32 = 0u;
const FOLDS_AGAIN: u32 = 1u;

// A list starts with three words: the window of values that its steps leave alone, the window of results that it is
// right for, and a longer list for the other results.
//
// The run's four rows are those of `list_at`, with the only step and one of the above as their last words, and (the
// deepest dent of its trails and imprints, their slope, how far outside a list they lie, the values that it leaves alone).
fn run(so_far: vec4f, taps: Taps, row: u32, reach: f32, paints: bool) -> vec4f {
    let tiers = numbers[row + 2u].w;
    var d = so_far;
    if (numbers[row + 3u].w == 0u) | !are_in_window(so_far - reach, taps.count, numbers[row + 3u].w) {
        var list = list_at(taps.points[0], number(row), numbers[row + 1u], numbers[row + 2u].xyz);
        // Only an empty list leaves alone the field before its first shape.
        if (so_far.x == NOTHING) | !are_in_window(so_far - reach, taps.count, cells[list]) {
            let coat = coats[0];
            loop {
                d = fold_list(so_far, taps, list, numbers[row + 1u].w, reach, paints);
                if tiers == NO_TIERS {
                    break;
                }
                if (reach != 0.0) | (tiers != FOLDS_AGAIN) {
                    let edges = window(cells[list + 1u]) + reach;
                    d = select(d, max(d, edges.xxxx), reach >= 0.0);
                    d = select(d, min(d, edges.yyyy), reach <= 0.0);
                    break;
                }
                let longer = cells[list + 2u];
                if (longer == 0u) | are_in_window(d, taps.count, cells[list + 1u]) {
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
