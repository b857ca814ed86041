// Bicubic samples of a grey image that lies on the ground.
// Two rows describe it: (pixels in a metre along x and z, the factor on its numbers, the number for zero) and
// (first row of `tables`, columns, rows, bits a number). The one image whose first row is zero is in `pixels`.

@group(0) @binding(3) var<storage, read> pixels: array<u32>;

// Of the four pixels around a place. The first curve passes through them. The second is softer, and never overshoots.
fn catmull_rom(t: f32) -> vec4f {
    let s = 1.0 - t;
    return 0.5 * vec4f(-t * s * s, 2.0 + t * t * (3.0 * t - 5.0), 2.0 + s * s * (3.0 * s - 5.0), -s * t * t);
}

fn b_spline(t: f32) -> vec4f {
    let s = 1.0 - t;
    return vec4f(s * s * s, 4.0 + t * t * (3.0 * t - 6.0), 4.0 + s * s * (3.0 * s - 6.0), t * t * t) / 6.0;
}

// Numbers of 32 bits are floats, and narrower ones are whole.
fn pixel_at(index: i32, first: u32, bits: u32) -> f32 {
    let crowding = 2u - bits / 16u;
    let at = u32(index) >> crowding;
    var word: u32;
    if first == 0u {
        word = pixels[at];
    } else {
        let four = tables[first + (at >> 2u)];
        let pair = select(four.xy, four.zw, (at & 2u) != 0u);
        word = select(pair.x, pair.y, (at & 1u) != 0u);
    }
    let whole = (word >> ((u32(index) * bits) & 31u)) & (0xffffffffu >> (32u - bits));
    return select(f32(whole), bitcast<f32>(word), bits == 32u);
}

// Past its edge a mask is black, and a heightmap repeats its last pixel.
fn image_at(xz: vec2f, row: u32, is_soft: bool, is_mask: bool) -> f32 {
    let last = vec2i(tables[row + 1u].yz) - 1;
    let place = clamp(xz * table(row).xy + 0.5 * vec2f(last), vec2f(-2.0), vec2f(last + 2));
    let corner = floor(place);
    let f = place - corner;
    let columns = i32(corner.x) + vec4i(-1, 0, 1, 2);
    let rows = i32(corner.y) + vec4i(-1, 0, 1, 2);
    let x = clamp(columns, vec4i(), vec4i(last.x));
    let z = clamp(rows, vec4i(), vec4i(last.y));
    let across = select(catmull_rom(f.x), b_spline(f.x) * select(vec4f(1.0), vec4f(x == columns), is_mask), is_soft);
    let down = select(catmull_rom(f.y), b_spline(f.y) * select(vec4f(1.0), vec4f(z == rows), is_mask), is_soft);

    let first = tables[row + 1u].x;
    let bits = tables[row + 1u].w;
    var sum = 0.0;
    for (var line = 0u; line < 4u; line++) {
        let at = x + z[line] * (last.x + 1);
        let four = vec4f(pixel_at(at.x, first, bits), pixel_at(at.y, first, bits), pixel_at(at.z, first, bits), pixel_at(at.w, first, bits));
        sum += down[line] * dot(across, four - table(row).w);
    }
    return sum * table(row).z;
}

// How far an imprint sinks the surface, and with a `reach` the most within it, or the least if negative.
// `limits` are the least and the greatest depth, and the slope.
fn imprint(xz: vec2f, row: u32, limits: vec3f, reach: f32) -> f32 {
    return clamp(image_at(xz, row, true, true) + select(limits.z * reach, 0.0, reach == 0.0), limits.x, limits.y);
}
