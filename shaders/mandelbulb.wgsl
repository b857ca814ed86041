// The Mandelbulb about the Y axis: z ← zⁿ + p, where the power multiplies both angles of z.

const HALF_TURN: f32 = 3.14159265;
// A ball that is solid at every power.
const BULB_CORE: f32 = 0.125;

// A power that is not whole would tear the shape where an angle wraps, so near there it gives way to a whole one.
fn wound(angles: vec2f, power: f32, whole: f32) -> vec2f {
    let square = angles * angles / (HALF_TURN * HALF_TURN);
    return angles * (power + (whole - power) * square * square * square);
}

// As `atan2`, but defined at the origin, the same on every device, and quick on the CPU. Adding a vector's length to its
// x halves its angle. After two halvings, the arc tangent's series is soon as exact as a float.
fn bearing(y: f32, x: f32) -> f32 {
    let halved = abs(x) + length(vec2f(x, y));
    let t = abs(y) / max(halved + length(vec2f(halved, y)), 1e-30);
    var series = 0.0;
    for (var odd = 15; odd > 0; odd -= 2) {
        series = 1.0 / f32(odd) - t * t * series;
    }
    let acute = 4.0 * t * series;
    return select(acute, HALF_TURN - acute, x < 0.0) * select(1.0, -1.0, y < 0.0);
}

// Zero where the last z has length one.
fn bulb_estimate(p: vec3f, power: f32, whole: f32, iterations: u32, bailout: f32) -> f32 {
    var z = p;
    var radius = length(p);
    var stretch = 1.0;
    for (var turn = 0u; turn < iterations && radius <= bailout; turn++) {
        let angles = wound(vec2f(bearing(length(z.xz), z.y), bearing(z.z, z.x)), power, whole);
        let sines = sin(angles);
        let cosines = cos(angles);
        let growth = pow(max(radius, 1e-18), power - 1.0);
        stretch = power * growth * stretch + 1.0;
        z = p + growth * radius * vec3f(sines.x * cosines.y, cosines.x, sines.x * sines.y);
        radius = length(z);
    }
    // Within, r ln r would return to zero at r = 0. Its tangent does not.
    return 0.5 * select(radius - 1.0, radius * log(max(radius, 1.0)), radius > 1.0) / stretch;
}

// `form` holds the power, the iterations, the bailout, and a radius beyond which every point escapes.
// The estimate has no slope bound. It is held between two balls, and only those answer for a `reach`.
fn mandelbulb(p: vec3f, form: vec4f, reach: f32) -> f32 {
    var estimate = 0.0;
    for (var whole = floor(form.x); whole < form.x + 1.0 && reach == 0.0; whole += 1.0) {
        estimate += (1.0 - abs(whole - form.x)) * bulb_estimate(p, form.x, whole, u32(form.y), form.z);
    }
    let least = length(p) - form.w + reach;
    let most = length(p) - BULB_CORE + reach;
    return select(select(most, least, reach < 0.0), clamp(estimate, least, most), reach == 0.0);
}
