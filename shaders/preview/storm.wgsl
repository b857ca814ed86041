// A sandstorm over the picture, in display colour.

// Each block has a random value, which drifts with time and wraps. Its thresholds pick one of three colours.
fn in_storm(colour: vec3f, at: vec2f) -> vec3f {
    let storm = frame.storm;
    let block = vec2u(at / frame.size * storm.blocks);
    let value = fract(f32(scrambled(scrambled(block.x + 1u) + block.y) >> 8u) / 16777216.0 + storm.drift);
    let index = u32(value >= storm.thresholds.x) + u32(value >= storm.thresholds.y);
    return mix(colour, frame.storm.colours[index].rgb, storm.opacity);
}
