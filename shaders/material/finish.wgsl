// What the surface is like at a spot, before any light falls on it. `weights_at` is written for each scene.
//
// Each material has six rows of `numbers`:
// (tint, pattern), (tiling, sharpness, normal scale, parallax), (smoothness, metallic, glitter, rim),
// (is Phong, ambient, exponent, -), (wind along x and z, the range of its cover) and its four maps.

fn material_row(material: u32) -> u32 {
    return LOOK_ROW + 1u + 6u * material;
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

fn detail_of(row: u32, spot: Spot) -> Detail {
    let form = number(row + 1u);
    var detail = Detail(vec3f(1.0), 1.0, vec3f());
    if (PATTERNS & SAND) != 0u && numbers[row].w == SAND {
        let wind = number(row + 4u).xy;
        detail = sand(spot.position * form.x, spot.normal, spot.footprint * form.x, vec3f(wind.x, 0.0, wind.y));
    } else if (PATTERNS & ROCK) != 0u && numbers[row].w == ROCK {
        detail = rock(spot.position * form.x, spot.normal, spot.footprint * form.x);
    }
    if HAS_MAPS && any(numbers[row + 5u] != vec4u()) {
        let maps = mapped(spot, numbers[row + 5u], form);
        detail = Detail(detail.colour * maps.colour, detail.occlusion * maps.occlusion, detail.slope + maps.slope);
    }
    return detail;
}

fn finish_at(spot: Spot, weights: Weights) -> Finish {
    var sum = Finish();
    for (var material = 0u; material < MATERIALS; material++) {
        let share = weight(weights, material);
        if share > 0.0 {
            let row = material_row(material);
            let detail = detail_of(row, spot);
            sum.colour += share * saturate(vec4f(detail.colour * number(row).rgb, detail.occlusion));
            sum.gloss += share * number(row + 2u);
            sum.phong += share * number(row + 3u).xyz;
            sum.slope += share * number(row + 1u).z * detail.slope;
        }
    }
    return sum;
}

// What the field says about the space over a point of the surface.
struct Outlook {
    // How much of the sky it sees.
    openness: f32,
    // The field there, which a mesh does not quite bring to zero, and its growth along the normal.
    value: f32,
    slope: f32,
}

// Over open ground the field keeps growing as it began. What it falls short by is hidden.
fn outlook_from(p: vec3f, normal: vec3f) -> Outlook {
    let reach = number(LOOK_ROW).x;
    let first = max(reach / 32.0, gradient_step());
    var outlook = Outlook(1.0, 0.0, 1.0);
    // A user's field may be clamped, and then says nothing where it is at its ceiling. A sixth tap, beside the fifth, finds that.
    var values = vec3f();
    var hidden = vec3f();
    // One call in a loop, because drivers inline each call of the whole field.
    for (var turn = 0u; turn < select(2u, 5u + u32(HAS_CODE), reach > 0.0); turn++) {
        let tap = min(turn, 4u);
        let height = select(f32(tap) * first, reach * exp2(1.25 * (f32(tap) - 4.0)), tap > 1u) * select(1.0, 0.9, turn == 5u);
        // The further taps lean uphill and downhill in turn, to find what a ray along a crevice would miss.
        let lean = select(0.0, 0.9 - 1.8 * f32(tap & 1u), tap > 1u);
        let over = p + (normal + lean * (vec3f(0.0, 1.0, 0.0) - normal * normal.y)) * height + select(vec3f(), vec3f(0.03, 0.05, 0.07) * reach, turn == 5u);
        // A user's shader may be undefined past the bounds, and nothing stands there.
        let within = clamp(over, lattice_low(), lattice_high());
        let own = field(within);
        let value = own + distance(over, within) * outlook.slope;
        let growth = (value - outlook.value) / max(height, 1e-20);
        outlook.value = select(outlook.value, value, tap == 0u);
        outlook.slope = select(outlook.slope, max(growth, 1e-3), tap == 1u);
        let is_own = vec3u(turn) == vec3u(2u, 3u, 4u);
        values = select(values, vec3f(own), is_own);
        hidden = select(hidden, vec3f(0.3 * saturate(1.0 - growth / outlook.slope)), is_own);
        hidden = select(hidden, vec3f(), vec3(turn == 5u && own > 0.0) & (values == vec3f(own)));
    }
    outlook.openness -= hidden.x + hidden.y + hidden.z;
    return outlook;
}
