// How much of each material a point has. Sixteen weights are held as a matrix because those add and scale.

alias Weights = mat4x4f;

fn only(material: u32) -> Weights {
    let at = vec4u(material) - vec4u(0u, 1u, 2u, 3u);
    return Weights(vec4f(at == vec4u()), vec4f(at == vec4u(4u)), vec4f(at == vec4u(8u)), vec4f(at == vec4u(12u)));
}

fn weight(weights: Weights, material: u32) -> f32 {
    let four = weights * vec4f(vec4u(material >> 2u) == vec4u(0u, 1u, 2u, 3u));
    return dot(four, vec4f(vec4u(material & 3u) == vec4u(0u, 1u, 2u, 3u)));
}

// Each slot is four times a material's number, plus its weight. See `mesh/slots.rs`.
fn weights_in(slots: vec4f) -> Weights {
    let held = floor(0.25 * slots + 0.375);
    let shares = slots - 4.0 * held;
    return only(u32(held.x)) * shares.x + only(u32(held.y)) * shares.y + only(u32(held.z)) * shares.z + only(u32(held.w)) * shares.w;
}
