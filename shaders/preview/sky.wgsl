// The sky, its clouds and the fog, in linear colour.

const CLOUD_HEIGHT: f32 = 500.0;
const CLOUD_WAVELENGTH: f32 = 900.0;
// The distance over which clouds fade.
const CLOUD_REACH: f32 = 7000.0;

// The sun's colour, scattered forward by the air.
fn glow(direction: vec3f) -> vec3f {
    let toward = 0.5 + 0.5 * dot(direction, frame.air.to_sun);
    let low = exp(-3.5 * abs(direction.y));
    return frame.air.glow * ((0.06 + 0.5 * low) * pow(toward, 9.0) + 0.45 * pow(toward, 110.0) + pow(toward, 2500.0));
}

fn fog_colour(direction: vec3f) -> vec3f {
    return frame.air.fog_colour + 0.8 * glow(direction);
}

fn disc(direction: vec3f, centre: vec3f, radius: f32) -> f32 {
    return saturate(0.5 + (radius - distance(direction, centre)) / max(frame.pixel_growth, 0.1 * radius));
}

fn stars(direction: vec3f) -> f32 {
    let place = direction * 110.0;
    let random = random_vector(vec3i(floor(place)), 40u);
    let width = max(80.0 * frame.pixel_growth, 0.05);
    let off = length(fract(place) - 0.5 - 0.3 * random) / width;
    return pow(fract(97.0 * random.x), 14.0) * exp(-off * off) * 0.012 / (width * width);
}

fn night() -> f32 {
    return 1.0 - smoothstep(-0.25, -0.08, frame.air.to_sun.y);
}

// Mixed as roots, so that a bright horizon does not wash out the blue above it.
fn air_colour(direction: vec3f) -> vec3f {
    let root = mix(sqrt(frame.air.zenith), sqrt(frame.air.horizon), exp(-5.5 * direction.y));
    // The glow also takes the place of some blue, or the two would make pink.
    let sun = glow(direction);
    return root * root * vec3f(1.0, 1.0, exp(-0.55 * sun.r)) + sun;
}

fn clear_sky(direction: vec3f) -> vec3f {
    let air = frame.air;
    if direction.y < 0.0 {
        // Past the bounds there is no ground: only fog, which darkens downward to set the scene off.
        return fog_colour(direction) * mix(vec3f(0.06, 0.07, 0.1), vec3f(1.0), exp(-14.0 * direction.y * direction.y));
    }
    let lights = stars(direction) * saturate(5.0 * direction.y) + 1.2 * disc(direction, -air.to_sun, 0.014);
    var light = air_colour(direction) + night() * lights;
    light = mix(light, fog_colour(direction), exp(-direction.y / (0.004 + 30.0 * air.fog)));
    return light + 6.0 * air.glow * disc(direction, air.to_sun, 0.016);
}

// From about -0.5 to 0.5. `width` is that of a pixel there.
fn cloud_noise(xz: vec2f, width: f32, octaves: u32) -> f32 {
    var uv = (xz - vec2f(frame.air.cloud_drift, 0.0)) / (CLOUD_WAVELENGTH * vec2f(1.35, 1.0));
    var wavelength = CLOUD_WAVELENGTH;
    var amplitude = 1.0;
    var sum = 0.0;
    for (var index = 0u; index < octaves; index++) {
        sum += amplitude * visible(wavelength, width) * gradient_noise(uv, 50u + index);
        // Turned, so that the octaves' grids do not line up.
        uv = vec2f(1.8 * uv.x - 1.2 * uv.y, 1.2 * uv.x + 1.8 * uv.y) + 0.31;
        wavelength /= 2.16;
        amplitude *= 0.54;
    }
    return sum;
}

// Lays the clouds over what is `depth` away. They are seen from below only, so that they never hide the ground.
fn behind_clouds(light: vec3f, ray: Ray, depth: f32) -> vec3f {
    let air = frame.air;
    let away = (CLOUD_HEIGHT - ray.origin.y) / max(ray.direction.y, 1e-6);
    if away <= 0.0 || away > min(depth, 8.0 * CLOUD_REACH) || air.clouds == 0.0 {
        return light;
    }
    let xz = along(ray, away).xz;
    let width = pixel_size(away) / ray.direction.y;
    // The noise is about normally distributed, so this share of it lies over the threshold.
    let threshold = 0.15 * log((1.001 - air.clouds) / air.clouds) - 0.08;
    let thickness = cloud_noise(xz, width, 7u) - threshold;
    // A cloud's side is bright where it thins out toward the light.
    let sunward = cloud_noise(xz + 110.0 * air.to_light.xz, width, 4u) - threshold;
    let lit = saturate(0.62 + 2.2 * (thickness - sunward) - 0.9 * thickness);
    let colour = 0.5 * air.fog_colour + 0.22 * air.zenith + 0.34 * lit * air.light + 0.7 * glow(ray.direction);
    return mix(light, colour, smoothstep(0.0, 0.3, thickness) * exp(-away / CLOUD_REACH));
}

fn sky(ray: Ray) -> vec3f {
    let light = behind_clouds(clear_sky(ray.direction), ray, 1e30);
    return mix(fog_colour(ray.direction), light, exp(-frame.air.dust * CLOUD_HEIGHT / (abs(ray.direction.y) + 0.05)));
}

// Fog fills the bounds alone, so that a view from far outside is still clear.
fn through_air(light: vec3f, ray: Ray, depth: f32) -> vec3f {
    let clear = exp(-(frame.air.fog + frame.air.dust) * max(depth - span_in_bounds(ray).x, 0.0));
    return behind_clouds(mix(fog_colour(ray.direction), light, clear), ray, depth);
}
