// Packs the chosen bricks together to be read back, each with its outline. A workgroup takes one brick.

struct Job {
    brick: u32,
    // How many of the brick's cells count, along each axis.
    cells: array<u32, 3>,
    // How far a cell's normal may be from the mean of a block that is merged, for sides of 2, 4 and 8.
    turns: array<f32, 3>,
}

const SAMPLE_WORDS: u32 = 81u * 5u;

struct Answer { samples: array<u32, SAMPLE_WORDS>, outline: array<u32, 73> }

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let job = batch.jobs[group.x];
    for (var word = lane; word < SAMPLE_WORDS; word += 64u) {
        reply.answers[group.x].samples[word] = samples[job.brick * SAMPLE_WORDS + word];
    }
    let blocks = outline(job, lane);
    reply.answers[group.x].outline[9u + lane] = blocks.x;
    if lane % 8u == 0u {
        reply.answers[group.x].outline[1u + lane / 8u] = blocks.y;
    }
    if lane == 0u {
        reply.answers[group.x].outline[0] = blocks.z;
    }
    if group.x * 64u + lane + 1u == batch.invocations {
        reply.stamp = batch.stamp;
    }
}
