// Follows a ray to where the field changes its sign.

// What the stages count, for the processor to read. See `draw/tally.rs`.
struct Tally {
    out_of_steps: atomic<u32>,
    nan_count: atomic<u32>,
    nan_shader: u32,
    nan_position: array<f32, 3>,
    compared: atomic<u32>,
    uncovered: atomic<u32>,
    // Positive floats are ordered as their bits are.
    largest: atomic<u32>,
    // The low and the high word.
    sum: array<atomic<u32>, 2>,
}

@group(1) @binding(1) var<storage, read_write> tally: Tally;

// The side of the square of pixels that one cone holds.
const CONE_PIXELS: u32 = 4u;

// A user's shader may be undefined past the bounds, and nothing is pruned for there.
fn within_bounds(p: vec3f) -> vec3f {
    return clamp(p, lattice_low(), lattice_high());
}

// The depths at which the ray enters and leaves the bounds.
fn span_in_bounds(ray: Ray) -> vec2f {
    let direction = select(ray.direction, vec3f(1e-12), abs(ray.direction) < vec3f(1e-12));
    let to_low = (lattice_low() - ray.origin) / direction;
    let to_high = (lattice_high() - ray.origin) / direction;
    let enters = min(to_low, to_high);
    let leaves = max(to_low, to_high);
    return vec2f(max(max(enters.x, enters.y), max(enters.z, 0.0)), min(min(leaves.x, leaves.y), leaves.z));
}

// A place along a ray.
struct Station {
    depth: f32,
    value: f32,
    // No surface is nearer than this.
    clearance: f32,
}

// A wider ball costs a few plain steps. With less than this to gain, rays are slower for trying it. With much more, one steep
// shape slows them everywhere.
const WORTH_A_TRY: f32 = 4.0;

// The share of the field's value that was clear at the ray's last try. The slope nearby changes slowly.
var<private> trust: f32 = 1.0;

fn sound(ray: Ray, depth: f32) -> Station {
    let p = within_bounds(along(ray, depth));
    let heights = column(p);
    let value = field_in(heights, p, 0.0);
    var clearance = abs(value) / frame.slope;

    // The steepest shape may be far away. Try wider balls, in which each shape is held to its own slope.
    let side = sign(value);
    var radius = abs(value) * trust;
    trust = min(1.0, max(1.1 * trust, 1.0 / frame.slope));
    for (var attempt = 0u; attempt < 3u * frame.is_bounded && radius > WORTH_A_TRY * clearance; attempt++) {
        let margin = side * field_in(heights, p, -side * radius);
        trust = min(1.0, 0.92 * radius / max(abs(value) - margin, 1e-20));
        if margin >= 0.0 {
            clearance = radius + margin / frame.slope;
            break;
        }
        radius = abs(value) * trust;
    }
    return Station(depth, value, clearance);
}

// A step may leave one station's clear ball, if it lands where the next one's reaches back to it:
//
//     (    before    )(  here  )
//     ───────●────────────●───────▶
fn is_bridged(before: Station, here: Station, gap: f32) -> bool {
    return here.depth <= before.depth + (before.clearance + gap) + here.clearance;
}

// The step that should just be bridged, if the clearance keeps its trend.
fn bold_step(before: Station, here: Station, gap: f32) -> f32 {
    let trend = clamp((here.clearance - before.clearance) / max(here.depth - before.depth, 1e-20), -1.0, 0.4);
    return max((1.9 * here.clearance + gap) / (1.0 - 0.9 * trend), here.clearance + gap);
}

// Where the sign changes between two stations, by false position.
fn crossing(ray: Ray, before: Station, after: Station) -> f32 {
    var near = before;
    var far = after;
    var depth = near.depth;
    for (var turn = 0u; turn < 16u; turn++) {
        let share = saturate(abs(near.value) / max(abs(near.value - far.value), 1e-30));
        let previous = depth;
        depth = mix(near.depth, far.depth, share);
        if min(far.depth - near.depth, select(1e30, 8.0 * abs(depth - previous), turn > 0u)) <= pixel_size(depth) {
            break;
        }
        // Alone, false position crawls where the field is far from straight.
        depth = select(depth, 0.5 * (near.depth + far.depth), turn % 3u == 2u);
        let middle = Station(depth, field(within_bounds(along(ray, depth))), 0.0);
        if (middle.value < 0.0) == (near.value < 0.0) {
            near = middle;
        } else {
            far = middle;
        }
    }
    return depth;
}

// `cones` holds the depth up to which each square of pixels is known to be clear.
fn trace(at: vec2f, cones: texture_2d<u32>) -> Surface {
    let ray = ray_through(at);
    let span = span_in_bounds(ray);
    let end = min(span.y, frame.ray_length);
    let cone = textureLoad(cones, min(vec2u(at) / CONE_PIXELS, textureDimensions(cones) - 1u), 0);
    var depth = max(span.x, bitcast<f32>(cone.x));
    var surface = Surface();
    if depth > end {
        return surface;
    }
    var before: Station;
    var here: Station;
    var gap: f32;
    var is_sure = true;
    loop {
        here = sound(ray, depth);
        if surface.tag == 0u {
            before = here;
        }
        surface.tag++;
        if surface.tag > frame.step_limit {
            // Such a ray is creeping along a surface, so a hit looks better than a hole.
            atomicAdd(&tally.out_of_steps, 1u);
            here = before;
            break;
        }
        // After a step that was too bold, the ray goes back and takes a sure one.
        is_sure = !is_sure && !is_bridged(before, here, gap);
        if is_sure {
            depth = min(before.depth + before.clearance + gap, end);
            continue;
        }
        if (here.value < 0.0) != (before.value < 0.0) {
            break;
        }
        if depth >= end {
            return surface;
        }
        gap = max(frame.epsilon * pixel_size(depth), max(frame.grain, depth * 1e-6));
        depth = min(depth + bold_step(before, here, gap), end);
        before = here;
    }
    surface.depth = max(crossing(ray, before, here), 1e-20);
    surface.normal = tangent(within_bounds(along(ray, surface.depth)), false).normal;
    surface.is_underside = before.value < 0.0;
    return surface;
}

fn report_nan() {
    if nan_shader != 0u && atomicAdd(&tally.nan_count, 1u) == 0u {
        tally.nan_shader = nan_shader;
        tally.nan_position = triple(nan_position);
    }
}
