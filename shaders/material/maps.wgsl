// Images that are projected along the world's three axes.
// A map is a list of rows in `tables`, one for each size: (first row of its texels, columns, rows, smaller sizes).

fn texel(level: vec4u, at: vec2f) -> vec3f {
    let size = vec2f(level.yz);
    let wrapped = min(vec2u(at - floor((at + 0.5) / size) * size), level.yz - 1u);
    let index = wrapped.x + wrapped.y * level.y;
    let four = tables[level.x + (index >> 2u)];
    let pair = select(four.xy, four.zw, (index & 2u) != 0u);
    return unpack4x8unorm(select(pair.x, pair.y, (index & 1u) != 0u)).rgb;
}

// Trilinear. `width` is that of a pixel, in repeats.
fn map_at(map: u32, uv: vec2f, width: f32) -> vec3f {
    let finest = tables[map];
    let depth = clamp(log2(max(width * f32(max(finest.y, finest.z)), 1e-9)), 0.0, f32(finest.w));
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

fn from_srgb(c: vec3f) -> vec3f {
    return select(pow((c + 0.055) / 1.055, vec3f(2.4)), c / 12.92, c <= vec3f(0.04045));
}

// `maps` holds the albedo, normal, occlusion and height maps, or zero. `form` is tiling, sharpness, -, parallax.
fn mapped(spot: Spot, maps: vec4u, form: vec4f) -> Detail {
    let leaning = abs(spot.normal) / max(abs(spot.normal.x), max(abs(spot.normal.y), abs(spot.normal.z)));
    let raw = max(pow(max(leaning, vec3f(1e-6)), vec3f(form.y)) - 0.01, vec3f());
    let shares = raw / dot(raw, vec3f(1.0));
    let width = spot.footprint * form.x;

    var sum = Detail();
    for (var axis = 0u; axis < 3u; axis++) {
        let along = vec3f(vec3u(axis) == vec3u(0u, 1u, 2u));
        let share = dot(shares, along);
        if share == 0.0 {
            continue;
        }
        // From either side the image is upright and not mirrored. From above, its top is toward -Z.
        let out = along * sign(spot.normal);
        let up = select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, -out.y), axis == 1u);
        let right = cross(up, out);
        var uv = vec2f(dot(spot.position, right), -dot(spot.position, up)) * form.x;
        if maps.w != 0u {
            // The ray meets what is high sooner. The constant keeps grazing rays from running off.
            let lean = vec2f(dot(spot.to_eye, right), -dot(spot.to_eye, up)) / (abs(dot(spot.to_eye, out)) + 0.2);
            var height = 0.0;
            for (var turn = 0u; turn < 3u; turn++) {
                height += (map_at(maps.w, uv + lean * (form.w * height), width).g - 0.5 - height) / f32(turn + 1u);
            }
            uv += lean * (form.w * height);
        }
        var one = Detail(vec3f(1.0), 1.0, vec3f());
        if maps.x != 0u {
            one.colour = from_srgb(map_at(maps.x, uv, width));
        }
        if maps.y != 0u {
            let normal = (map_at(maps.y, uv, width) * 255.0 - 128.0) / 127.0;
            one.slope = -(right * normal.x + up * normal.y) / max(normal.z, 0.1);
        }
        if maps.z != 0u {
            one.occlusion = map_at(maps.z, uv, width).r;
        }
        sum = Detail(sum.colour + share * one.colour, sum.occlusion + share * one.occlusion, sum.slope + share * one.slope);
    }
    return sum;
}
