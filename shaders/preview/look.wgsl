// How the world looks: ground, light, sky and haze, in linear colour.
// The field and the mesh both come through here, and nothing here can tell them apart.

const TO_SUN: vec3f = vec3f(-0.9100, 0.3400, -0.2373);
const SUNLIGHT: vec3f = vec3f(2.9, 2.3, 1.65);
const SKYLIGHT: vec3f = vec3f(0.19, 0.23, 0.44);
const GROUNDLIGHT: vec3f = vec3f(0.30, 0.19, 0.12);
// From across the sun, so that shaded sides keep their form.
const TO_BACKLIGHT: vec3f = vec3f(0.62, 0.10, 0.78);
const BACKLIGHT: vec3f = vec3f(0.36, 0.27, 0.27);

const SAND: vec3f = vec3f(0.64, 0.34, 0.135);
const DARK_ROCK: vec3f = vec3f(0.29, 0.10, 0.05);
const PALE_ROCK: vec3f = vec3f(0.52, 0.25, 0.125);
const UNDERSIDE: vec3f = vec3f(0.10, 0.10, 0.12);

const ZENITH: vec3f = vec3f(0.07, 0.25, 0.62);
const HORIZON: vec3f = vec3f(0.92, 0.80, 0.68);
const NADIR: vec3f = vec3f(0.030, 0.034, 0.048);

// Sand lies where the ground is flat enough to hold it. The rock is layered, at a scale that suits the bounds.
fn ground_colour(p: vec3f, normal: vec3f) -> vec3f {
    let q = p * exp2(8.0 - floor(log2(distance(lattice_low(), lattice_high()))));
    let height = q.y + 1.5 * gradient_noise(q.xz / 12.0, 1u);
    let layer = gradient_noise(vec2f(0.4 * height, 0.3), 2u) + 0.5 * gradient_noise(vec2f(1.7 * height, 0.3), 3u);
    let rock = mix(DARK_ROCK, PALE_ROCK, saturate(0.5 + 1.1 * layer));
    return mix(rock, SAND, smoothstep(0.76, 0.9, normal.y + 0.08 * layer));
}

fn sky(direction: vec3f) -> vec3f {
    let above = mix(ZENITH, HORIZON, exp(-10.0 * abs(direction.y)));
    let below = mix(NADIR, HORIZON, exp(-160.0 * direction.y * direction.y));
    let toward_sun = max(dot(direction, TO_SUN), 0.0);
    return select(below, above, direction.y > 0.0) + SUNLIGHT * (0.1 * pow(toward_sun, 12.0) + pow(toward_sun, 3000.0));
}

// `normal` is on the eye's side of the surface.
fn shade(ray: Ray, depth: f32, normal: vec3f, colour: vec3f) -> vec3f {
    let sunlit = max(dot(normal, TO_SUN), 0.0);
    let ambient = mix(GROUNDLIGHT, SKYLIGHT, 0.5 + 0.5 * normal.y) + BACKLIGHT * max(dot(normal, TO_BACKLIGHT), 0.0);
    let sheen = 0.04 * pow(max(dot(normal, normalize(TO_SUN - ray.direction)), 0.0), 24.0);
    let lit = colour * ambient + (colour + sheen) * SUNLIGHT * sunlit;

    // Haze fills the bounds alone and scales with them, so it shows depth in a scene of any size.
    let through = max(depth - span_in_bounds(ray).x, 0.0) / distance(lattice_low(), lattice_high());
    return mix(HORIZON, lit, exp(-0.55 * through * through - 0.05 * through));
}

// Rolls highlights off, and encodes as sRGB.
fn displayed(light: vec3f) -> vec3f {
    let c = light * inverseSqrt(1.0 + 0.7 * light * light);
    return select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, 12.92 * c, c < vec3f(0.0031308));
}
