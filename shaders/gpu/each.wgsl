// Runs a kernel: one job an invocation.

fn invoke(index: u32) {
    reply.answers[index] = answer(batch.jobs[index]);
}
