// How shapes are joined. A `blend` holds k and 1 / 4k, or two zeros for a sharp join.

fn add(so_far: f32, shape: f32, blend: vec2f) -> f32 {
    let overlap = max(blend.x - abs(so_far - shape), 0.0);
    return min(so_far, shape) - overlap * overlap * blend.y;
}

// The first user's shader to return NaN, counted from one, and where.
var<private> nan_shader: u32;
var<private> nan_position: vec3f;
