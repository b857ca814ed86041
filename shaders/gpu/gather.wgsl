// Packs the chosen bricks together to be read back.

alias Job = u32;
alias Answer = u32;

const BRICK_WORDS: u32 = 81u * 5u;

fn invoke(index: u32) {
    reply.answers[index] = samples[batch.jobs[index / BRICK_WORDS] * BRICK_WORDS + index % BRICK_WORDS];
}
