// How shapes are joined. A `blend` holds k and 1 / 4k, or two zeros for a sharp join.

fn add(so_far: f32, shape: f32, blend: vec2f) -> f32 {
    let overlap = max(blend.x - abs(so_far - shape), 0.0);
    return min(so_far, shape) - overlap * overlap * blend.y;
}

// The first user's shader to return NaN, counted from one, and where.
var<private> nan_shader: u32;
var<private> nan_position: vec3f;

// Looks at the bits, because `min` can swallow a NaN and a driver may assume that there is none.
fn checked(value: f32, shader: u32, world: vec3f) -> f32 {
    if (bitcast<u32>(value) & 0x7fffffffu) <= 0x7f800000u {
        return clamp(value, -1e12, 1e12);
    }
    if nan_shader == 0u {
        nan_shader = shader;
        nan_position = world;
    }
    return 0.0;
}
