// Decides which blocks of a sampled brick are flat enough to merge. See `src/backend/outline.rs`.

// One step of Newton's method from the middle of a cell.
struct Draft {
    is_crossed: bool,
    // The axes along which an edge leaves the solid, and those along which one enters it.
    leaves: vec3<bool>,
    enters: vec3<bool>,
    normal: vec3f,
    // In voxels from the brick's origin.
    position: vec3f,
}

// A code has the bits of x, y and z interleaved, so that each block's cells are one run.
fn place_of(code: u32) -> vec3u {
    let bits = vec3u(code) >> vec3u(0u, 1u, 2u);
    return (bits & vec3u(1u)) | ((bits >> vec3u(2u)) & vec3u(2u)) | ((bits >> vec3u(4u)) & vec3u(4u));
}

// The samples at the two ends of an upright edge.
fn upright(brick: u32, foot: vec3u) -> vec2f {
    let first = brick * SAMPLE_WORDS + (foot.z * 9u + foot.x) * 5u;
    let levels = foot.y + vec2u(0u, 1u);
    let pairs = vec2u(samples[first + levels.x / 2u], samples[first + levels.y / 2u]);
    return bitcast<vec2f>((pairs >> (levels % 2u * 16u)) << vec2u(16u));
}

fn any_leaves(low: vec4f, high: vec4f) -> bool {
    return any((low < vec4f()) & (high >= vec4f()));
}

fn draft(job: Job, code: u32) -> Draft {
    let place = place_of(code);
    let near = vec4f(upright(job.brick, place), upright(job.brick, place + vec3u(1u, 0u, 0u)));
    let far = vec4f(upright(job.brick, place + vec3u(0u, 0u, 1u)), upright(job.brick, place + vec3u(1u, 0u, 1u)));
    let left = vec4f(near.xy, far.xy);
    let right = vec4f(near.zw, far.zw);
    let below = vec4f(near.xz, far.xz);
    let above = vec4f(near.yw, far.yw);

    var found = Draft();
    found.leaves = vec3(any_leaves(left, right), any_leaves(below, above), any_leaves(near, far));
    found.enters = vec3(any_leaves(right, left), any_leaves(above, below), any_leaves(far, near));
    found.is_crossed = any(found.leaves | found.enters) && all(place < vec3u(job.cells[0], job.cells[1], job.cells[2]));
    if found.is_crossed {
        // Four times the gradient.
        let gradient = vec3f(dot(right - left, vec4f(1.0)), dot(above - below, vec4f(1.0)), dot(far - near, vec4f(1.0)));
        let square = dot(gradient, gradient);
        let inverse = select(0.0, inverseSqrt(square), square > 1e-37 && square < 1e38);
        let height = dot(near + far, vec4f(0.5)) * inverse;
        found.normal = gradient * inverse;
        found.position = vec3f(place) + 0.5 - clamp(found.normal * height, vec3f(-0.45), vec3f(0.45));
    }
    return found;
}

// A byte for the eighths that are crossed, and three for the vertex.
fn outline_block(job: Job, block: u32) -> u32 {
    let level = 2u - u32(block >= 1u) - u32(block >= 9u);
    let size = 8u << (3u * level);
    let first = (block - 73u / size) * size;

    var crossed = 0u;
    var leaves = vec3(false);
    var enters = vec3(false);
    var normals = vec3f();
    var positions = vec4f();
    for (var cell = 0u; cell < size; cell++) {
        let here = draft(job, first + cell);
        if here.is_crossed {
            crossed |= 1u << (cell >> (3u * level));
            leaves |= here.leaves;
            enters |= here.enters;
            normals += here.normal;
            positions += vec4f(here.position, 1.0);
        }
    }

    var is_flat = positions.w > 1.0 && !any(leaves & enters) && dot(normals, normals) > 0.0;
    let turn = select(select(job.turns[0], job.turns[1], level == 1u), job.turns[2], level == 2u);
    for (var cell = 0u; is_flat && cell < size; cell++) {
        let here = draft(job, first + cell);
        is_flat = !here.is_crossed || distance(here.normal, normalize(normals)) <= turn;
    }
    if !is_flat {
        return crossed;
    }
    let steps = min(vec3u((positions.xyz / positions.w - vec3f(place_of(first))) * f32(128u >> level)), vec3u(255u));
    return crossed | (steps.x << 8u) | (steps.y << 16u) | (steps.z << 24u);
}
