// What every dispatch is given, and what it reports beside its answers.

struct Batch {
    invocations: u32,
    // Never zero. Its echo shows that the dispatch ran to its end.
    stamp: u32,
    // Always two, but the compiler cannot know.
    two: u32,
    // Only every so many invocations do anything.
    spacing: u32,
    jobs: array<Job>,
}

struct Reply {
    stamp: u32,
    cut_short: u32,
    nan_count: atomic<u32>,
    nan_shader: u32,
    nan_position: array<f32, 3>,
    padding: u32,
    answers: array<Answer>,
}

@group(1) @binding(0) var<storage, read> batch: Batch;
@group(1) @binding(1) var<storage, read_write> reply: Reply;
// Sampled bricks, which stay on the device unless their sign changes.
@group(1) @binding(2) var<storage, read_write> samples: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x / batch.spacing;
    if index >= batch.invocations || index * batch.spacing != id.x {
        return;
    }
    invoke(index);

    // Software Vulkan silently ends all loops once an invocation has made 65,535 turns.
    var turns = 1u;
    for (; turns < 3u * batch.two; turns *= batch.two) {}
    if turns < 3u * batch.two {
        reply.cut_short = 1u;
    }
    if nan_shader != 0u && atomicAdd(&reply.nan_count, 1u) == 0u {
        reply.nan_shader = nan_shader;
        reply.nan_position = array(nan_position.x, nan_position.y, nan_position.z);
    }
    if index + 1u == batch.invocations {
        reply.stamp = batch.stamp;
    }
}
