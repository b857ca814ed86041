// The search of `user.wgsl`. Its turns are the point itself, two neighbours, up to three rounds of six probes, and three
// taps of a gradient.

// Along no axis or diagonal, where a NaN may lie on a whole line.
const OBLIQUE = vec3f(0.62, 0.51, 0.37);
const FIRST_PROBE = 3u;
const FIRST_TAP = 21u;
// In voxels. Each round goes four times as far as the last. Short probes find the nearest face even beside a narrow gap,
// and long ones reach outside from a coarse level's triangles.
const SHORTEST_PROBE = 0.25;
// In voxels, the depth where no probe gets outside.
const DEEP = 2.0;

struct Search {
    turn: u32,
    is_done: bool,
    result: f32,
    // The value at the first neighbour.
    before: f32,
    // The probe that got furthest outside, and its value.
    outside: vec3f,
    greatest: f32,
}

// Looks at the bits, because `min` can swallow a NaN and a driver may assume that there is none. The step is positive, but
// a compiler cannot know, so fast maths such as Metal's cannot recognise the test and drop it.
fn is_nan(value: f32) -> bool {
    let zero = bitcast<u32>(gradient_step()) >> 31u;
    return ((bitcast<u32>(value) ^ zero) & 0x7fffffffu) > 0x7f800000u;
}

// Bounds are of the function as it is, zeros too, since that is what its `lipschitz` speaks of.
fn needs_no_mending(value: f32, reach: f32) -> bool {
    return !is_nan(value) & ((value != 0.0) | (reach != 0.0));
}

fn axis_of(turn: u32) -> vec3f {
    return vec3f(vec3u(turn % 3u) == vec3u(0u, 1u, 2u));
}

fn next_point(search: Search, p: vec3f, it: Step) -> vec3f {
    let turn = search.turn;
    let near = gradient_step() / it.unit;
    let side = select(1.0, -1.0, turn % 2u == 0u);
    let far = SHORTEST_PROBE * f32(1u << (2u * ((max(turn, FIRST_PROBE) - FIRST_PROBE) / 6u)));
    let probe = p + axis_of(turn) * (side * far * voxel() / it.unit);
    return select(select(p + OBLIQUE * (side * near), probe, turn >= FIRST_PROBE), search.outside + axis_of(turn) * near, turn >= FIRST_TAP);
}

fn searched(so_far: Search, value: f32, point: vec3f, p: vec3f, it: Step) -> Search {
    var search = so_far;
    let turn = search.turn;
    if turn == 0u {
        search.result = value;
    } else if turn == 1u {
        search.before = value;
    } else if turn == 2u {
        let is_number = !is_nan(search.before) && !is_nan(value);
        let mean = 0.5 * (clamp(search.before, -1e12, 1e12) + clamp(value, -1e12, 1e12));
        search.result = select(search.result, mean, is_nan(search.result) && is_number);
        search.is_done = !is_number || search.before != 0.0 || value != 0.0;
    } else if turn < FIRST_TAP {
        if !is_nan(value) && value > search.greatest {
            search.outside = point;
            search.greatest = min(value, 1e12);
        }
        let is_deep = search.greatest == 0.0;
        search.result = select(search.greatest, -DEEP * voxel() / it.unit * min(abs(it.slope), 1.0), is_deep);
        search.is_done = is_deep && turn + 1u == FIRST_TAP;
        search.turn = select(turn, FIRST_TAP - 1u, !is_deep && (turn + 1u - FIRST_PROBE) % 6u == 0u);
    } else {
        let slope = select(min(value, 1e12) - search.greatest, 0.0, is_nan(value)) * it.unit / gradient_step();
        search.result += slope * dot(p - search.outside, axis_of(turn));
        search.is_done = turn == FIRST_TAP + 2u;
        // A function that jumps has no slope to carry on.
        let inside = select(min(search.result, -1e-12), -search.greatest, search.result >= search.greatest);
        search.result = select(search.result, inside, search.is_done);
    }
    // A plain count would have the CPU backend unroll the loop, with the user's function in each turn.
    search.turn += u32(turn > 0u || is_nan(value) || value == 0.0);
    return search;
}

// Notes a NaN that is left, which fails the job.
fn checked(value: f32, shader: u32, world: vec3f) -> f32 {
    if !is_nan(value) {
        return clamp(value, -1e12, 1e12);
    }
    if nan_shader == 0u {
        nan_shader = shader;
        nan_position = world;
    }
    return 0.0;
}
