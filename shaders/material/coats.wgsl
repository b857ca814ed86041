// The weights that the fold carries along.

fn mixed(a: Weights, b: Weights, share: f32) -> Weights {
    return a * (1.0 - share) + b * share;
}

// The share of the shape in `add(so_far, shape, blend)`.
fn share_in_join(so_far: f32, shape: f32, blend: vec2f) -> f32 {
    let eased = smoothstep(-0.25, 0.25, (so_far - shape) * blend.y);
    return select(f32(shape < so_far), eased, blend.y > 0.0);
}

// Both have their signs changed as for adding. Paint joins a field that is zero.
fn share_unflipped(so_far: f32, shape: f32, it: Step) -> f32 {
    let paints = (it.flags & PAINTS) != 0u;
    return share_in_join(select(so_far, 0.0, paints), shape, vec2f(0.0, select(it.blend.y, it.slope, paints)));
}

fn share_in_step(so_far: f32, shape: f32, it: Step) -> f32 {
    let smoothly = share_unflipped(flipped(so_far, it.flags), flipped(shape, it.flags << 1u), it);
    return select(smoothly, saturate(it.blend.y), (it.flags & (IS_LINEAR | PAINTS)) == IS_LINEAR);
}

// In place of a step's own material: that which was there, and that of the group which it joins.
const KEPT: u32 = 16u;
const OF_GROUP: u32 = 17u;

// The weights of the fold at each depth.
var<private> coats: array<Weights, DEEPEST + 1u>;

fn paint(it: Step, depth: u32, deeper: u32, share: f32) {
    let own = mixed(only(material_of(it)), coats[deeper], f32(DEEPEST > 0u && material_of(it) == OF_GROUP));
    coats[depth] = mixed(coats[depth], own, select(share, 0.0, material_of(it) == KEPT));
}
