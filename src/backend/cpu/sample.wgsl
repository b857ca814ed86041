// One sample of a brick, as `Sample` holds it.
fn narrow_sample(world: vec3f, heights: Column) -> u32 {
    let value = field_in(heights, world, 0.0);
    return bitcast<u32>(select(value, -1e-30, abs(value) < 1e-30)) >> 16u;
}
