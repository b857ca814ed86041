// Samples the field all over the bounds: how steep it is, and where its surface lies.

// The foot of the sample on the surface, or `NO_FOOT`, and then the slope.
@group(2) @binding(0) var samples: texture_storage_2d<rgba32uint, write>;

const NO_FOOT: u32 = 0x7f800000u;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Multiples of three unrelated fractions of 2³² fill a cube evenly, and fall in step with no pattern.
    let count = textureDimensions(samples);
    let share = vec3f(vec3u(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u) * (id.x + id.y * count.x + 1u)) / 4294967296.0;
    let h = gradient_step();
    let p = mix(lattice_low(), lattice_high() - h, share);
    var values = vec4f();
    for (var tap = 0u; tap < 4u; tap++) {
        values[tap] = field(p + select(vec3f(), vec3f(h), vec3u(tap) == vec3u(0u, 1u, 2u)));
    }
    let gradient = (values.xyz - values.w) / h;
    let slope = length(gradient);

    let spacing = distance(lattice_low(), lattice_high()) / pow(f32(count.x * count.y), 1.0 / 3.0);
    var foot = vec3u(NO_FOOT);
    if abs(values.w) < 0.6 * spacing * slope {
        foot = bitcast<vec3u>(within_bounds(p - gradient / slope * (values.w / slope)));
    }
    textureStore(samples, id.xy, vec4u(foot, bitcast<u32>(slope)));
}
