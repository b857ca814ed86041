// How the world looks: ground, light, sky and haze, in linear colour.
// The field and the mesh both come through here, and nothing here can tell them apart.

const TO_SUN: vec3f = vec3f(-0.8305, 0.4360, 0.3467);
const SUNLIGHT: vec3f = vec3f(2.5, 2.05, 1.55);
const SKYLIGHT: vec3f = vec3f(0.20, 0.26, 0.42);
const GROUNDLIGHT: vec3f = vec3f(0.30, 0.19, 0.12);

const SAND: vec3f = vec3f(0.66, 0.39, 0.18);
const ROCK: vec3f = vec3f(0.40, 0.19, 0.105);
const UNDERSIDE: vec3f = vec3f(0.10, 0.10, 0.12);

const ZENITH: vec3f = vec3f(0.09, 0.24, 0.62);
const HORIZON: vec3f = vec3f(0.88, 0.80, 0.72);
const NADIR: vec3f = vec3f(0.10, 0.105, 0.13);

// Sand lies where the ground is flat enough to hold it.
fn ground_colour(normal: vec3f) -> vec3f {
    return mix(ROCK, SAND, smoothstep(0.55, 0.85, normal.y));
}

fn sky(direction: vec3f) -> vec3f {
    let above = mix(ZENITH, HORIZON, exp(-6.0 * abs(direction.y)));
    let below = mix(NADIR, HORIZON, exp(-7.0 * abs(direction.y)));
    let toward_sun = max(dot(direction, TO_SUN), 0.0);
    return select(below, above, direction.y > 0.0) + SUNLIGHT * (0.1 * pow(toward_sun, 12.0) + pow(toward_sun, 3000.0));
}

// `normal` is on the eye's side of the surface.
fn shade(ray: Ray, depth: f32, normal: vec3f, colour: vec3f) -> vec3f {
    let sunlit = max(dot(normal, TO_SUN), 0.0);
    let ambient = mix(GROUNDLIGHT, SKYLIGHT, 0.5 + 0.5 * normal.y);
    let sheen = 0.04 * pow(max(dot(normal, normalize(TO_SUN - ray.direction)), 0.0), 24.0);
    let lit = colour * ambient + (colour + sheen) * SUNLIGHT * sunlit;

    // Haze fills the bounds alone and scales with them, so it shows depth in a scene of any size.
    let through = max(depth - span_in_bounds(ray).x, 0.0) / distance(lattice_low(), lattice_high());
    return mix(HORIZON, lit, exp(-0.55 * through));
}

// Rolls highlights off, and encodes as sRGB.
fn displayed(light: vec3f) -> vec3f {
    let c = light * inverseSqrt(1.0 + 0.7 * light * light);
    return select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, 12.92 * c, c < vec3f(0.0031308));
}
