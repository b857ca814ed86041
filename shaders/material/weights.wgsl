// How much of each material a point has. The fold carries sixteen weights, as a matrix because those add and scale.

alias Weights = mat4x4f;

fn only(material: u32) -> Weights {
    let at = vec4u(material) - vec4u(0u, 1u, 2u, 3u);
    return Weights(vec4f(at == vec4u()), vec4f(at == vec4u(4u)), vec4f(at == vec4u(8u)), vec4f(at == vec4u(12u)));
}

fn weight(weights: Weights, material: u32) -> f32 {
    let four = weights * vec4f(vec4u(material >> 2u) == vec4u(0u, 1u, 2u, 3u));
    return dot(four, vec4f(vec4u(material & 3u) == vec4u(0u, 1u, 2u, 3u)));
}

fn mixed(a: Weights, b: Weights, share: f32) -> Weights {
    return a * (1.0 - share) + b * share;
}

// The share of the shape in `add(so_far, shape, blend)`.
fn share_in_join(so_far: f32, shape: f32, blend: vec2f) -> f32 {
    let eased = smoothstep(-0.25, 0.25, (so_far - shape) * blend.y);
    return select(f32(shape < so_far), eased, blend.y > 0.0);
}

// Lets `cover` settle on `ground` as the normal's y goes through a range. Noise frays the edge, within the range.
fn settled(weights: Weights, ground: u32, cover: u32, spot: Spot) -> Weights {
    let range = number(material_row(ground) + 4u).zw;
    let level = saturate((spot.normal.y - range.x) / (range.y - range.x));
    var fray = 0.0;
    if level > 0.0 && level < 1.0 {
        let tiling = number(material_row(ground) + 1u).x;
        fray = fractal(spot.position * tiling, 6.0, 5u, spot.footprint * tiling).w;
    }
    let share = smoothstep(0.0, 1.0, level + 6.0 * fray * level * (1.0 - level));
    return weights + (only(cover) - only(ground)) * (weight(weights, ground) * share);
}
