// Samples stacks of bricks. An invocation takes one column, so terrain heights are found once.

struct Job {
    origin: array<i32, 3>,
    bricks: u32,
    last: array<i32, 3>,
    first_brick: u32,
    low_seams: array<i32, 3>,
    high_seams: array<i32, 3>,
    offset: array<f32, 3>,
    seam_shift: f32,
    near: u32,
}

// For each brick: 1 if a sample is outside the solid, plus 2 if one is inside. One near the surface counts as both.
alias Answer = atomic<u32>;

fn whole(a: array<i32, 3>) -> vec3i { return vec3i(a[0], a[1], a[2]); }

// The outermost samples are moved onto the bounds, so an open mesh ends exactly there.
fn sample_point(job: Job, wanted: vec3i) -> vec3f {
    let index = min(wanted, whole(job.last));
    let shift = select(vec3f(), vec3f(job.seam_shift), (index == whole(job.low_seams)) | (index == whole(job.high_seams)));
    let regular = vec3f(index) * voxel() + (vector(job.offset) - shift);
    let first = bitcast<vec3i>(numbers[3].xyz);
    let last = bitcast<vec3i>(numbers[4].xyz);
    return select(select(regular, lattice_low(), index <= first), lattice_high(), index >= last);
}

fn invoke(index: u32) {
    let job = batch.jobs[index / 81u];
    let place = index % 81u;
    let foot = vec3i(job.origin[0] + i32(place % 9u), job.origin[1], job.origin[2] + i32(place / 9u));
    let heights = column(sample_point(job, foot));

    var signs = 0u;
    var pair = 0u;
    for (var rise = 0u; rise <= 8u * job.bricks; rise++) {
        let value = field_in(heights, sample_point(job, foot + vec3i(0, i32(rise), 0)), 0.0);
        // The upper half of a float is precise enough: vertices are projected afterwards.
        let narrow = bitcast<u32>(select(value, -1e-30, abs(value) < 1e-30)) >> 16u;
        let side = select(1u + (narrow >> 15u), 3u, (narrow & 0x7fffu) < job.near);
        let brick = job.first_brick + rise / 8u;
        let level = rise % 8u;
        if level == 0u && rise > 0u {
            // This sample is also the top of the brick below.
            samples[((brick - 1u) * 81u + place) * 5u + 4u] = narrow;
            atomicOr(&reply.answers[brick - 1u], signs | side);
            signs = 0u;
        }
        signs |= side;
        if level % 2u == 1u {
            samples[(brick * 81u + place) * 5u + level / 2u] = pair | (narrow << 16u);
        }
        pair = narrow;
    }
}
