//! Guesses how dear a user's function is, so that a dispatch can be kept short.

use naga::{Block, Function, Handle, Module, Statement};

/// How often a loop is taken to turn. With more, ordinary noise would be sent in needlessly small batches.
const TURNS: f32 = 16.0;
/// Past this a batch is as small as it gets anyway.
const MOST: f32 = 1e9;

/// About how many one call evaluates, taking both sides of each branch.
pub(super) fn expressions(module: &Module, function: Handle<Function>) -> f32 {
    // naga puts each function after those that it calls.
    let mut counts = Vec::new();
    module.functions.iter().for_each(|(_, function)| counts.push(in_block(&function.body, &counts).min(MOST)));
    counts[function.index()]
}

fn in_block(block: &Block, callees: &[f32]) -> f32 {
    let within = |block: &Block| in_block(block, callees);
    let count = |statement: &Statement| match statement {
        Statement::Emit(expressions) => expressions.clone().count() as f32,
        Statement::Call { function, .. } => callees[function.index()],
        Statement::Block(block) => within(block),
        Statement::If { accept, reject, .. } => within(accept) + within(reject),
        Statement::Switch { cases, .. } => cases.iter().map(|case| within(&case.body)).sum(),
        Statement::Loop { body, continuing, .. } => TURNS * (within(body) + within(continuing)),
        _ => 0.0,
    };
    block.iter().map(count).sum()
}
