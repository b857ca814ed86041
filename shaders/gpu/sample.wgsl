// Samples stacks of bricks. An invocation takes one column, so terrain heights are found once.

struct Job { origin: array<i32, 3>, bricks: u32, last: array<i32, 3>, first_brick: u32 }

// For each brick: 1 if a sample is outside the solid, plus 2 if one is inside.
alias Answer = atomic<u32>;

fn invoke(index: u32) {
    let job = batch.jobs[index / 81u];
    let place = index % 81u;
    let last = vec3i(job.last[0], job.last[1], job.last[2]);
    let foot = vec3i(job.origin[0] + i32(place % 9u), job.origin[1], job.origin[2] + i32(place / 9u));
    let heights = column(lattice_point(min(foot, last)));

    var signs = 0u;
    var pair = 0u;
    for (var rise = 0u; rise <= 8u * job.bricks; rise++) {
        let value = field_in(heights, lattice_point(min(foot + vec3i(0, i32(rise), 0), last)), 0.0);
        // The upper half of a float is precise enough: vertices are projected afterwards.
        let narrow = bitcast<u32>(select(value, 0.0, abs(value) < 1e-30)) >> 16u;
        let side = 1u + (narrow >> 15u);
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
