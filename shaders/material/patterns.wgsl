// Sand and rock that need no image. Each term fades out as it gets finer than the spot's footprint.

// As `Pattern` in `scene/material.rs`.
const SAND: u32 = 1u;
const ROCK: u32 = 2u;

// From -1 to 1 in each component.
fn random_vector(cell: vec3i, seed: u32) -> vec3f {
    let keys = bitcast<vec3u>(cell) * vec3u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    let parts = vec3u(scrambled(keys.x + keys.y + keys.z + seed * 0x27d4eb2fu)) >> vec3u(0u, 10u, 20u);
    return vec3f(vec3i(parts & vec3u(0x3ffu))) / 511.5 - 1.0;
}

// The gradient and then the value of 3D gradient noise, which is mostly within ±0.5.
fn sloped_noise(p: vec3f, seed: u32) -> vec4f {
    let f = fract(p);
    let ease = f * f * (3.0 - 2.0 * f);
    let haste = 6.0 * f * (1.0 - f);
    var sum = vec4f();
    for (var index = 0u; index < 8u; index++) {
        let is_far = (vec3u(index) & vec3u(1u, 2u, 4u)) != vec3u();
        let slope = random_vector(vec3i(floor(p)) + vec3i(is_far), seed);
        let ramp = dot(slope, f - vec3f(is_far));
        let w = select(1.0 - ease, ease, is_far);
        sum += vec4f(slope, ramp) * (w.x * w.y * w.z) + vec4f(select(-haste, haste, is_far) * w.yzx * w.zxy * ramp, 0.0);
    }
    return sum;
}

// How much is left of a wave this long.
fn visible(wavelength: f32, footprint: f32) -> f32 {
    return saturate(0.5 * wavelength / footprint - 0.75);
}

fn octave(p: vec3f, wavelength: f32, footprint: f32, seed: u32) -> vec4f {
    let share = visible(wavelength, footprint);
    if share == 0.0 {
        return vec4f();
    }
    return share * sloped_noise(p / wavelength + 0.37 * f32(seed), seed);
}

// Octaves that are all about as steep, while their values shrink.
fn fractal(p: vec3f, longest: f32, octaves: u32, footprint: f32) -> vec4f {
    var sum = vec4f();
    var wavelength = longest;
    var weights = vec4f(1.0);
    for (var seed = 0u; seed < octaves && visible(wavelength, footprint) > 0.0; seed++) {
        sum += weights * octave(p, wavelength, footprint, 20u + seed);
        wavelength *= 0.41;
        weights *= vec4f(0.98, 0.98, 0.98, 0.68);
    }
    return sum;
}

// The slope of ripples that are steeper in their lee. Two trains take turns, so crests fork and end.
fn ripples(p: vec3f, wind: vec3f, wavelength: f32, footprint: f32) -> vec3f {
    let share = visible(0.8 * wavelength, footprint);
    if share == 0.0 {
        return vec3f();
    }
    let q = vec3f(dot(p, wind), 0.0, dot(p, vec3f(-wind.z, 0.0, wind.x))) / wavelength;
    let sway = vec2f(gradient_noise(q.xz / vec2f(7.0, 5.0), 1u), gradient_noise(q.xz / vec2f(6.0, 7.0), 2u));
    let meander = 5.0 * gradient_noise(q.xz / 31.0, 3u);
    let phases = 6.2832 * fract((q.x + meander) * vec2f(1.0, 1.13) + 1.7 * sway);
    let slopes = cos(phases) - 0.35 * cos(2.0 * phases);
    return wind * (share * mix(slopes.x, slopes.y, smoothstep(-0.15, 0.15, gradient_noise(q.xz / vec2f(6.0, 4.0), 4u))));
}

fn sand(p: vec3f, normal: vec3f, footprint: f32, wind: vec3f) -> Detail {
    let patches = visible(47.0, footprint) * gradient_noise(p.xz / 47.0, 5u);
    let mottle = octave(p, 2.9, footprint, 1u);
    let lumps = octave(p, 0.21, footprint, 2u);
    let grains = octave(p, 0.023, footprint, 3u) + octave(p, 0.006, footprint, 4u);
    let shade = clamp(0.84 + 0.14 * patches + 0.06 * mottle.w + 0.07 * lumps.w + 0.3 * grains.w, 0.45, 1.0);

    // Avalanches wipe the slip faces clean.
    let rippled = smoothstep(0.84, 0.95, normal.y);
    let coarse = 0.1 * smoothstep(-0.35, 0.3, patches + 0.4 * mottle.w);
    let waves = coarse * ripples(p, wind, 1.1, footprint) + 0.11 * ripples(p, wind, 0.17, footprint);
    return Detail(vec3f(shade), 1.0, rippled * waves + 0.015 * mottle.xyz + 0.03 * lumps.xyz + 0.1 * grains.xyz);
}

fn rock(p: vec3f, normal: vec3f, footprint: f32) -> Detail {
    let rough = fractal(p, 19.0, 9u, footprint);
    // Beds are noise that is flattened, and stains are noise that is drawn out downward.
    let warped = p + vec3f(0.0, 1.3 * rough.w, 0.0);
    let flattened = warped * vec3f(0.03, 1.0, 0.03);
    let beds = octave(flattened, 13.0, footprint, 5u) + 0.8 * octave(flattened, 3.7, footprint, 6u);
    let seams = octave(flattened, 1.1, footprint, 7u) + 0.7 * octave(flattened, 0.27, footprint, 8u);
    let steep = 1.0 - smoothstep(0.35, 0.9, abs(normal.y));
    let stains = steep * smoothstep(0.05, 0.45, octave(p * vec3f(1.0, 0.08, 1.0), 2.3, footprint, 9u).w + 0.4 * rough.w);

    let bed = saturate(0.5 + (0.5 + 0.6 * steep) * (beds.w + 0.5 * seams.w));
    let colour = mix(vec3f(0.52, 0.42, 0.4), vec3f(1.0, 1.12, 1.2), bed) * (0.88 + 0.3 * rough.w) * (1.0 - 0.22 * stains);
    let ledges = vec3f(0.0, steep * (0.3 * beds.y + 0.34 * seams.y), 0.0);
    return Detail(colour, saturate(1.0 + 0.5 * rough.w), 0.27 * rough.xyz + ledges);
}
