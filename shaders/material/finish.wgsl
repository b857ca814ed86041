// What the surface is like at a spot, before any light falls on it.
// Engines run this too. Only `material_numbered` and `map_at` are another's there: see `stored.wgsl` and `engine.wgsl`.

struct Material {
    tint: vec3f,
    pattern: u32,
    // Tiling, sharpness, normal scale and parallax.
    form: vec4f,
    // As in `Finish`.
    gloss: vec4f,
    phong: vec3f,
    // Along x and z.
    wind: vec2f,
    cover_slope: vec2f,
    // Albedo, normal, occlusion and height, or zero.
    maps: vec4u,
}

struct Spot {
    position: vec3f,
    normal: vec3f,
    // Zero for a bake, which has no parallax.
    to_eye: vec3f,
    // The width of a pixel or a texel there. Finer detail is averaged away.
    footprint: f32,
}

// What a pattern or a set of maps does to a material.
struct Detail {
    colour: vec3f,
    occlusion: f32,
    // The gradient of its relief.
    slope: vec3f,
}

struct Finish {
    // The linear albedo, and how much of the sky's light gets into the detail.
    colour: vec4f,
    // Smoothness, metallic, glitter and rim.
    gloss: vec4f,
    // The share that Phong's model lights, and that times its ambient term and its exponent.
    phong: vec3f,
    slope: vec3f,
}

fn detail_of(it: Material, spot: Spot) -> Detail {
    let tiling = it.form.x;
    var detail = Detail(vec3f(1.0), 1.0, vec3f());
    if (PATTERNS & SAND) != 0u && it.pattern == SAND {
        detail = sand(spot.position * tiling, spot.normal, spot.footprint * tiling, vec3f(it.wind.x, 0.0, it.wind.y));
    } else if (PATTERNS & ROCK) != 0u && it.pattern == ROCK {
        detail = rock(spot.position * tiling, spot.normal, spot.footprint * tiling);
    }
    if HAS_MAPS && any(it.maps != vec4u()) {
        let maps = mapped(spot, it.maps, it.form);
        detail = Detail(detail.colour * maps.colour, detail.occlusion * maps.occlusion, detail.slope + maps.slope);
    }
    return detail;
}

fn finish_at(spot: Spot, weights: Weights) -> Finish {
    var sum = Finish();
    for (var material = 0u; material < MATERIALS; material++) {
        let share = weight(weights, material);
        // Interpolation leaves traces. With less here they would be shaded, and with more a border would show a step.
        if share > 1e-4 {
            let it = material_numbered(material);
            let detail = detail_of(it, spot);
            sum.colour += share * saturate(vec4f(detail.colour * it.tint, detail.occlusion));
            sum.gloss += share * it.gloss;
            sum.phong += share * it.phong;
            sum.slope += share * it.form.z * detail.slope;
        }
    }
    return sum;
}
