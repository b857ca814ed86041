// Decides which blocks of a sampled brick are flat enough to merge. See `src/backend/outline.rs`.

// Sums over the crossed cells of a block.
struct Sum {
    normal: vec3f,
    // A bit for each axis along which an edge leaves the solid, and three higher ones for entering it.
    slopes: u32,
    // In voxels from the brick's origin.
    position: vec3f,
    count: u32,
    // A bit for each eighth.
    crossed: u32,
}

// Those of the 64 smallest blocks, and then those of the eight above them.
var<workgroup> sums: array<Sum, 72>;
// A bit for each of those eight that is too bent to merge, and a ninth for the brick.
var<workgroup> bent: atomic<u32>;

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

fn slopes(low: vec4f, high: vec4f) -> u32 {
    return u32(any((low < vec4f()) & (high >= vec4f()))) | (u32(any((low >= vec4f()) & (high < vec4f()))) << 3u);
}

// A crossed cell's vertex is one step of Newton's method from its middle.
fn draft(job: Job, code: u32) -> Sum {
    let place = place_of(code);
    let near = vec4f(upright(job.brick, place), upright(job.brick, place + vec3u(1u, 0u, 0u)));
    let far = vec4f(upright(job.brick, place + vec3u(0u, 0u, 1u)), upright(job.brick, place + vec3u(1u, 0u, 1u)));
    let left = vec4f(near.xy, far.xy);
    let right = vec4f(near.zw, far.zw);
    let below = vec4f(near.xz, far.xz);
    let above = vec4f(near.yw, far.yw);
    let changes = slopes(left, right) | (slopes(below, above) << 1u) | (slopes(near, far) << 2u);
    if changes == 0u || any(place >= vec3u(job.cells[0], job.cells[1], job.cells[2])) {
        return Sum();
    }
    // Four times the gradient.
    let gradient = vec3f(dot(right - left, vec4f(1.0)), dot(above - below, vec4f(1.0)), dot(far - near, vec4f(1.0)));
    let square = dot(gradient, gradient);
    let inverse = select(0.0, inverseSqrt(square), square > 1e-37 && square < 1e38);
    let normal = gradient * inverse;
    let way = clamp(normal * (dot(near + far, vec4f(0.5)) * inverse), vec3f(-0.45), vec3f(0.45));
    return Sum(normal, changes, vec3f(place) + 0.5 - way, 1u, 0u);
}

fn added(sum: Sum, part: Sum, eighth: u32) -> Sum {
    let crossed = sum.crossed | (min(part.count, 1u) << eighth);
    return Sum(sum.normal + part.normal, sum.slopes | part.slopes, sum.position + part.position, sum.count + part.count, crossed);
}

fn sum_from(first: u32) -> Sum {
    var sum = Sum();
    for (var eighth = 0u; eighth < 8u; eighth++) {
        sum = added(sum, sums[first + eighth], eighth);
    }
    return sum;
}

fn turns_from(normal: vec3f, block: Sum, turn: f32) -> bool {
    let size = length(block.normal);
    return distance(normal * size, block.normal) >= turn * size;
}

// A byte for the eighths that are crossed, and three for the vertex.
fn block_word(sum: Sum, is_bent: bool, first_code: u32, side: f32) -> u32 {
    if is_bent || sum.count < 2u || (sum.slopes & (sum.slopes >> 3u)) != 0u {
        return sum.crossed;
    }
    let share = (sum.position / f32(sum.count) - vec3f(place_of(first_code))) / side;
    let steps = min(vec3u(share * 256.0), vec3u(255u));
    return sum.crossed | (steps.x << 8u) | (steps.y << 16u) | (steps.z << 24u);
}

// Each of the 64 lanes takes a block of eight cells. Returns the words for that block, and for the two that hold it.
fn outline(job: Job, lane: u32) -> vec3u {
    var normals = array<vec3f, 8>();
    var own = Sum();
    for (var eighth = 0u; eighth < 8u; eighth++) {
        let cell = draft(job, 8u * lane + eighth);
        normals[eighth] = cell.normal;
        own = added(own, cell, eighth);
    }
    sums[lane] = own;
    workgroupBarrier();
    let parent = sum_from(lane & ~7u);
    if lane % 8u == 0u {
        sums[64u + lane / 8u] = parent;
    }
    workgroupBarrier();
    let whole = sum_from(64u);

    var is_bent = vec3(false);
    for (var eighth = 0u; eighth < 8u; eighth++) {
        let normal = normals[eighth];
        is_bent |= vec3(((own.crossed >> eighth) & 1u) != 0u) & vec3(
            turns_from(normal, own, job.turns[0]),
            turns_from(normal, parent, job.turns[1]),
            turns_from(normal, whole, job.turns[2]),
        );
    }
    atomicOr(&bent, (u32(is_bent.y) << (lane / 8u)) | (u32(is_bent.z) << 8u));
    workgroupBarrier();
    let all_bent = atomicLoad(&bent);
    return vec3u(
        block_word(own, is_bent.x, 8u * lane, 2.0),
        block_word(parent, ((all_bent >> (lane / 8u)) & 1u) != 0u, 8u * (lane & ~7u), 4.0),
        block_word(whole, (all_bent >> 8u) != 0u, 0u, 8.0),
    );
}
