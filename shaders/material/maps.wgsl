// Images that are projected along the world's three axes.

// `width` is that of a pixel, in repeats.
fn mip_level(size: vec2u, width: f32) -> f32 {
    return log2(max(width * f32(max(size.x, size.y)), 1.0));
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
