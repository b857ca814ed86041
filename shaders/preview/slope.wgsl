// Samples the steepness of a field that has no slope bound, all over the bounds.

@group(2) @binding(0) var slopes: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Multiples of three unrelated fractions of 2³² fill a cube evenly, and fall in step with no pattern.
    let index = id.x + id.y * textureDimensions(slopes).x;
    let share = vec3f(vec3u(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u) * (index + 1u)) / 4294967296.0;
    let h = gradient_step();
    let p = mix(lattice_low(), lattice_high() - h, share);
    var values = vec4f();
    for (var tap = 0u; tap < 4u; tap++) {
        values[tap] = field(p + select(vec3f(), vec3f(h), vec3u(tap) == vec3u(0u, 1u, 2u)));
    }
    textureStore(slopes, id.xy, vec4u(bitcast<u32>(length(values.xyz - values.w) / h), 0u, 0u, 0u));
}
