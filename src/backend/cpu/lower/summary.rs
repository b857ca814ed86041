//! What is known of a piece of code before it is lowered: what it writes, and roughly what it costs.

use std::collections::BTreeSet;

use naga::{Block, Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Statement};

/// A variable, as one function sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Root {
    Local(Handle<LocalVariable>),
    Global(Handle<GlobalVariable>),
    /// What this argument points at.
    Argument(u32),
}

pub(super) struct Summary {
    writes: BTreeSet<Root>,
    weight: usize,
}

/// naga puts each function after those that it calls.
pub(super) fn summarise(module: &Module) -> Vec<Summary> {
    let mut summaries = Vec::new();
    for (_, function) in module.functions.iter() {
        let mut writes = BTreeSet::new();
        list_writes(&function.body, function, &summaries, &mut writes);
        summaries.push(Summary { writes, weight: weight(&function.body, &summaries, usize::MAX) });
    }
    summaries
}

pub(super) fn list_writes(block: &Block, function: &Function, callees: &[Summary], writes: &mut BTreeSet<Root>) {
    for statement in block {
        match statement {
            Statement::Store { pointer, .. } => writes.extend(root(function, *pointer)),
            Statement::Call { function: callee, arguments, .. } => {
                writes.extend(callees[callee.index()].writes.iter().filter_map(|&written| match written {
                    Root::Local(_) => None,
                    Root::Global(_) => Some(written),
                    Root::Argument(index) => root(function, arguments[index as usize]),
                }));
            }
            _ => children(statement).into_iter().for_each(|child| list_writes(child, function, callees, writes)),
        }
    }
}

/// A count of expressions, which stops once it has `enough`. Loops are free, since idle lanes never enter them.
pub(super) fn weight(statements: &[Statement], callees: &[Summary], enough: usize) -> usize {
    let mut sum: usize = 0;
    for statement in statements {
        sum = sum.saturating_add(match statement {
            _ if sum >= enough => break,
            Statement::Emit(expressions) => expressions.clone().count(),
            Statement::Call { function, .. } => callees[function.index()].weight,
            Statement::Loop { .. } => 0,
            _ => children(statement).iter().map(|child| weight(child, callees, enough)).fold(0, usize::saturating_add),
        });
    }
    sum
}

fn children(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

fn root(function: &Function, pointer: Handle<Expression>) -> Option<Root> {
    match function.expressions[pointer] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => root(function, base),
        Expression::LocalVariable(local) => Some(Root::Local(local)),
        Expression::GlobalVariable(global) => Some(Root::Global(global)),
        Expression::FunctionArgument(index) => Some(Root::Argument(index)),
        _ => None,
    }
}
