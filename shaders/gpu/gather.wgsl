// Packs the chosen bricks together to be read back, each followed by its outline.

struct Job {
    brick: u32,
    // How many of the brick's cells count, along each axis.
    cells: array<u32, 3>,
    // How far a cell's normal may be from the mean of a block that is merged, for sides of 2, 4 and 8.
    turns: array<f32, 3>,
}

alias Answer = u32;

const SAMPLE_WORDS: u32 = 81u * 5u;
const BRICK_WORDS: u32 = SAMPLE_WORDS + 73u;

fn invoke(index: u32) {
    let job = batch.jobs[index / BRICK_WORDS];
    let word = index % BRICK_WORDS;
    if word < SAMPLE_WORDS {
        reply.answers[index] = samples[job.brick * SAMPLE_WORDS + word];
    } else {
        reply.answers[index] = outline_block(job, word - SAMPLE_WORDS);
    }
}
