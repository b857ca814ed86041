//! Rewrites what SPIR-V can say and WGSL cannot.

use naga::{
    Arena, BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, Module, Range, Scalar, Span,
    Statement, SwitchCase, SwitchValue, Type, TypeInner,
};

/// SPIR-V's header in words, and two of its opcodes.
const HEADER: usize = 5;
const SIGNED_REMAINDER: u32 = 138;
const SIGNED_MODULO: u32 = 139;

/// glslang makes `%` a modulo, which naga works out in floats. The two differ only below zero, where GLSL leaves `%`
/// undefined and drivers give the remainder.
pub(super) fn with_remainders(mut words: Vec<u32>) -> Vec<u32> {
    let mut at = HEADER;
    while let Some(first) = words.get_mut(at) {
        if *first & 0xffff == SIGNED_MODULO {
            *first ^= SIGNED_MODULO ^ SIGNED_REMAINDER;
        }
        at += (*first as usize >> 16).max(1);
    }
    words
}

pub(super) fn for_wgsl(module: &mut Module) {
    let word = module.types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, Span::UNDEFINED);
    for (_, function) in module.functions.iter_mut() {
        let Function { expressions, local_variables: locals, body, .. } = function;
        Rewriter { expressions, locals, word }.block(body);
    }
    // `1.0 / 0.0` is a common way to say "further than anything".
    for (_, expression) in module.global_expressions.iter_mut() {
        if let Expression::Literal(Literal::F32(value)) = expression {
            *value = value.clamp(f32::MIN, f32::MAX);
        }
    }
}

struct Rewriter<'a> {
    expressions: &'a mut Arena<Expression>,
    locals: &'a mut Arena<LocalVariable>,
    word: Handle<Type>,
}

impl Rewriter<'_> {
    fn block(&mut self, block: &mut Block) {
        for statement in block.iter_mut() {
            match statement {
                Statement::Block(inner) => self.block(inner),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.block(first);
                    self.block(second);
                }
                Statement::Switch { selector, cases } => {
                    cases.iter_mut().for_each(|case| self.block(&mut case.body));
                    if cases.iter().any(|case| case.fall_through && !case.body.is_empty()) {
                        *statement = self.switch_without_falling(*selector, std::mem::take(cases));
                    }
                }
                _ => {}
            }
        }
    }

    /// WGSL's cases cannot fall through. So one switch finds the first case, and each from there on runs in turn.
    fn switch_without_falling(&mut self, selector: Handle<Expression>, mut cases: Vec<SwitchCase>) -> Statement {
        let (first, mut steps) = (self.variable(self.word), Vec::new());
        for (number, case) in (0..).zip(&mut cases) {
            let number = self.expressions.append(Expression::Literal(Literal::U32(number)), Span::UNDEFINED);
            let note = Block::from_vec(vec![Statement::Store { pointer: first, value: number }]);
            let mut accept = std::mem::replace(&mut case.body, note);
            if !std::mem::take(&mut case.fall_through) {
                accept = Block::from_vec(vec![Statement::Block(accept), Statement::Break]);
            }
            let left = self.emit(Expression::Load { pointer: first }, &mut steps);
            let condition =
                self.emit(Expression::Binary { op: BinaryOperator::LessEqual, left, right: number }, &mut steps);
            steps.push(Statement::If { condition, accept, reject: Block::new() });
        }
        // Gives `break` something to leave.
        let all = SwitchCase { value: SwitchValue::Default, body: Block::from_vec(steps), fall_through: false };
        Statement::Block(Block::from_vec([cases, vec![all]].map(|cases| Statement::Switch { selector, cases }).into()))
    }

    fn variable(&mut self, ty: Handle<Type>) -> Handle<Expression> {
        let local = self.locals.append(LocalVariable { name: None, ty, init: None }, Span::UNDEFINED);
        self.expressions.append(Expression::LocalVariable(local), Span::UNDEFINED)
    }

    fn emit(&mut self, expression: Expression, statements: &mut Vec<Statement>) -> Handle<Expression> {
        let handle = self.expressions.append(expression, Span::UNDEFINED);
        statements.push(Statement::Emit(Range::new_from_bounds(handle, handle)));
        handle
    }
}
