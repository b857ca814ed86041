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

// A user's shader may be undefined past the bounds, and sphere lists are not pruned there.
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

struct Sounding {
    value: f32,
    // No surface is nearer than this.
    clearance: f32,
}

fn sound(p: vec3f) -> Sounding {
    let heights = column(p);
    let value = field_in(heights, p, 0.0);
    var clearance = abs(value) / frame.slope;

    // The steepest shape may be far away. Try wider balls, in which each shape is held to its own slope.
    let side = sign(value);
    var radius = abs(value);
    for (var attempt = 0u; attempt < 3u * frame.is_bounded && radius > 1.2 * clearance; attempt++) {
        let margin = side * field_in(heights, p, -side * radius);
        if margin >= 0.0 {
            clearance = radius + margin / frame.slope;
            break;
        }
        // The radius is too wide by at least the margin over the steepest slope.
        let narrower = radius + margin / frame.slope;
        radius = 0.97 * select(radius * abs(value) / (abs(value) - margin), narrower, attempt == 0u);
    }
    return Sounding(value, clearance);
}

// A depth along the ray, and the field there.
struct Station { depth: f32, value: f32 }

// Where the sign changes between two stations.
fn crossing(ray: Ray, before: Station, after: Station) -> f32 {
    var near = before;
    var far = after;
    for (var turn = 0u; turn < 16u && far.depth - near.depth > 0.6 * pixel_size(far.depth); turn++) {
        let depth = 0.5 * (near.depth + far.depth);
        let middle = Station(depth, field(within_bounds(along(ray, depth))));
        if (middle.value < 0.0) == (near.value < 0.0) {
            near = middle;
        } else {
            far = middle;
        }
    }
    return mix(near.depth, far.depth, saturate(abs(near.value) / max(abs(near.value - far.value), 1e-30)));
}

// `cones` holds the depth up to which each square of pixels is known to be clear.
fn trace(at: vec2f, cones: texture_2d<u32>) -> Surface {
    let ray = ray_through(at);
    let span = span_in_bounds(ray);
    let end = min(span.y, frame.ray_length);
    let cone = textureLoad(cones, min(vec2u(at) / CONE_PIXELS, textureDimensions(cones) - 1u), 0);
    var here = Station(max(span.x, bitcast<f32>(cone.x)), 0.0);
    var before = here;
    var surface = Surface();
    if here.depth > end {
        return surface;
    }
    loop {
        let sounding = sound(within_bounds(along(ray, here.depth)));
        here.value = sounding.value;
        surface.tag++;
        if surface.tag > 1u && (here.value < 0.0) != (before.value < 0.0) {
            break;
        }
        if here.depth >= end {
            return surface;
        }
        before = here;
        if surface.tag >= frame.step_limit {
            // Such a ray is creeping along a surface, so a hit looks better than a hole.
            atomicAdd(&tally.out_of_steps, 1u);
            break;
        }
        let shortest = max(frame.epsilon * pixel_size(here.depth), max(frame.grain, here.depth * 1e-6));
        here.depth = min(here.depth + max(sounding.clearance, shortest), end);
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
