// The materials and their maps, as `field/look.rs` lays them out in the buffers.

fn material_numbered(material: u32) -> Material {
    let row = LOOK_ROW + 1u + 6u * material;
    let rest = number(row + 4u);
    return Material(
        number(row).rgb, numbers[row].w, number(row + 1u), number(row + 2u), number(row + 3u).xyz, rest.xy, rest.zw, numbers[row + 5u],
    );
}

// A map is a list of rows in `tables`, one for each size: (first row of its texels, columns, rows, smaller sizes).
fn texel(level: vec4u, at: vec2f) -> vec3f {
    let size = vec2f(level.yz);
    let wrapped = min(vec2u(at - floor((at + 0.5) / size) * size), level.yz - 1u);
    let index = wrapped.x + wrapped.y * level.y;
    let four = tables[level.x + (index >> 2u)];
    let pair = select(four.xy, four.zw, (index & 2u) != 0u);
    return unpack4x8unorm(select(pair.x, pair.y, (index & 1u) != 0u)).rgb;
}

// Trilinear.
fn map_at(map: u32, uv: vec2f, width: f32) -> vec3f {
    let finest = tables[map];
    let depth = min(mip_level(finest.yz, width), f32(finest.w));
    var sum = vec3f();
    for (var tap = 0u; tap < 8u; tap++) {
        let is_far = (vec3u(tap) & vec3u(1u, 2u, 4u)) != vec3u();
        let level = tables[map + min(u32(depth) + u32(is_far.z), finest.w)];
        let place = fract(uv) * vec2f(level.yz) - 0.5;
        let f = fract(vec3f(place, depth));
        let weights = select(1.0 - f, f, is_far);
        sum += weights.x * weights.y * weights.z * texel(level, floor(place) + vec2f(is_far.xy));
    }
    return sum;
}

fn zone_numbered(index: u32) -> Zone {
    let row = LOOK_ROW + 1u + 6u * MATERIALS + 2u * index;
    return Zone(number(row), number(row + 1u).xy);
}
