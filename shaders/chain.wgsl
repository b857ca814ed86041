// The links of tubes and roads. Each lies along X, about the origin.

// The hull of two balls. `size` is half the way between them, their mean radius, and how much it grows in a metre.
fn round_cone(p: vec3f, size: vec4f) -> f32 {
    let away = length(p.yz);
    let x = clamp(p.x + away * size.z * inverseSqrt(max(1.0 - size.z * size.z, 1e-12)), -size.x, size.x);
    return length(vec2f(p.x - x, away)) - size.y - size.z * x;
}

// A stretch of embankment: level across, with mitred ends, and falling away all around. Upside down it is a cut.
// Two rows: (half its length, half its width, its two mitres) and (its rise, the bank's slope and cosine, its depth).
fn embankment(p: vec3f, row: u32) -> f32 {
    let plan = table(row);
    let form = table(row + 1u);
    let z = clamp(p.z, -plan.y, plan.y);
    let start = plan.z * z - plan.x;
    let span = max(plan.x - plan.w * z - start, 1e-9);
    let along = clamp(p.x - start, 0.0, span);
    let over = p.y - form.x * (along / span - 0.5);
    return max(form.z * (over + form.y * length(vec2f(p.x - start - along, p.z - z))), -over - form.w);
}
