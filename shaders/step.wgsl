// One step of the fold: a shape, where it stands, and how it joins the field so far. `field/step.rs` writes its rows.
// Each step is placed straight in the world, and all distances are the world's.

struct Step {
    position: vec3f,
    // What the shape's own distance is multiplied by.
    unit: f32,
    // The rows of the matrix from the world into the shape's space.
    unturn: mat3x3f,
    // For a smooth join, k and 1 / 4k. For a linear one, the weights of the field so far and of the shape.
    blend: vec2f,
    // The bound on its slope, negative where a greater distance makes the whole field smaller.
    slope: f32,
    // The shape's own numbers, or where in `tables` they are.
    form: vec4u,
    flags: u32,
    // Its displacement: a range of `tables`, and the furthest that this moves the surface.
    octaves: vec2u,
    bumps: f32,
}

// Every smooth join is `add`, with signs changed. The first two flags say which.
const CUTS: u32 = 0x80000000u;
const INTERSECTS: u32 = 0x40000000u;
const IS_INVERTED: u32 = 0x20000000u;
const IS_TURNED: u32 = 0x10000000u;
const IS_LINEAR: u32 = 0x08000000u;
const HAS_SPHERES: u32 = 0x04000000u;
// Paint is a linear join in which the shape weighs nothing. So its `slope` is free, and holds 1 / 4k.
const PAINTS: u32 = 0x02000000u;

// The field before its first shape.
const NOTHING: f32 = 1e24;

fn kind_of(it: Step) -> u32 { return it.flags & 0xfffu; }
// How many groups are around it.
fn depth_of(it: Step) -> u32 { return (it.flags >> 12u) & 0x7fu; }
fn material_of(it: Step) -> u32 { return (it.flags >> 19u) & 0x1fu; }
fn size_of(it: Step) -> vec4f { return bitcast<vec4f>(it.form); }

fn step_of(place: vec4u, x: vec4u, y: vec4u, z: vec4u, form: vec4u, more: vec4u) -> Step {
    let unturn = mat3x3f(bitcast<vec3f>(x.xyz), bitcast<vec3f>(y.xyz), bitcast<vec3f>(z.xyz));
    let last = bitcast<vec4f>(vec4u(x.w, y.w, z.w, more.w));
    return Step(bitcast<vec3f>(place.xyz), bitcast<f32>(place.w), unturn, last.xy, last.z, form, more.x, more.yz, last.w);
}

fn step_at(row: u32) -> Step {
    return step_of(numbers[row], numbers[row + 1u], numbers[row + 2u], numbers[row + 3u], numbers[row + 4u], numbers[row + 5u]);
}

// The point in the shape's own space.
fn placed(world: vec3f, it: Step) -> vec3f {
    let offset = world - it.position;
    return select(offset, offset * it.unturn, (it.flags & IS_TURNED) != 0u);
}

// Negated if the word's highest bit is set.
fn flipped(value: f32, word: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(value) ^ (word & 0x80000000u));
}

// The two below spell out the case of no `reach`, which lets a compiler drop the rest.

// How far `reach` moves the shape's distance.
fn shift(it: Step, reach: f32) -> f32 {
    return select(it.slope * reach, 0.0, reach == 0.0);
}

// `reach` in the shape's own space, with the sign that its distance needs.
fn own_reach(it: Step, reach: f32) -> f32 {
    return select(flipped(reach, it.flags << 2u) / it.unit, 0.0, reach == 0.0);
}

fn joined(so_far: f32, shape: f32, it: Step) -> f32 {
    let smoothly = flipped(add(flipped(so_far, it.flags), flipped(shape, it.flags << 1u), it.blend), it.flags);
    return select(smoothly, so_far * it.blend.x + shape * it.blend.y, (it.flags & IS_LINEAR) != 0u);
}

// The noise is spared where no bump could bring the shape within a blend of the field so far.
fn feels_bumps(so_far: f32, plain: f32, it: Step) -> bool {
    let lead = flipped(plain, it.flags << 1u) - flipped(so_far, it.flags);
    return ((lead < it.blend.x + it.bumps) | ((it.flags & IS_LINEAR) != 0u)) & (it.bumps > 0.0);
}

fn displaced(plain: f32, so_far: f32, p: vec3f, it: Step, is_warped: bool, reach: f32) -> f32 {
    if feels_bumps(so_far, plain, it) {
        return plain - displacement(mat4x3f(p, p, p, p), it.octaves, is_warped, own_reach(it, reach)).x * it.unit;
    }
    return plain;
}

// In the shape's own space, a distance from which on it changes nothing in its join.
fn idle_from(so_far: f32, it: Step, reach: f32) -> f32 {
    let idle = 1.01 * (max(flipped(so_far, it.flags), 0.0) + it.blend.x + it.bumps + abs(reach)) + gradient_step();
    return select(min(idle / it.unit, 1e15), 1e15, (it.flags & (IS_LINEAR | INTERSECTS)) != 0u);
}
