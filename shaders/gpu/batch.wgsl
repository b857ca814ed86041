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
