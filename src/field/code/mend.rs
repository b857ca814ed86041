//! Rewrites what naga can read, but not write as WGSL that it could read again.

use naga::{
    Arena, BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, Module, Range, Scalar, Span,
    Statement, SwitchCase, SwitchValue, Type, TypeInner,
};

/// The writer puts brackets around each operation, and the reader allows only so many.
const DEEPEST_EXPRESSION: u32 = 16;

pub(super) fn spell_out_glsl(module: &mut Module) {
    let word = module.types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, Span::UNDEFINED);
    let pointee = |ty| if let TypeInner::Pointer { base, .. } = module.types[ty].inner { Some(base) } else { None };
    let pointees = |function: &Function| function.arguments.iter().map(|argument| pointee(argument.ty)).collect();
    let pointees: Vec<_> = module.functions.iter().map(|(_, function)| pointees(function)).collect();
    for (_, function) in module.functions.iter_mut() {
        let Function { expressions, local_variables: locals, body, .. } = function;
        Mender { expressions, locals, pointees: &pointees, word }.block(body);
    }
}

/// An expression with a name is written as a `let`.
pub(super) fn name_deep_expressions(function: &mut Function) {
    let mut depths: Vec<u32> = Vec::new();
    for (handle, expression) in function.expressions.iter() {
        let deepest = |parts: &[Handle<Expression>]| parts.iter().map(|part| depths[part.index()]).max().unwrap_or(0);
        let depth = match *expression {
            Expression::Binary { left, right, .. } => 1 + deepest(&[left, right]),
            Expression::Unary { expr, .. } | Expression::As { expr, .. } => 1 + deepest(&[expr]),
            Expression::Math { arg, arg1, arg2, .. } => 1 + deepest(&[arg, arg1.unwrap_or(arg), arg2.unwrap_or(arg)]),
            _ => 0,
        };
        if depth == DEEPEST_EXPRESSION {
            function.named_expressions.entry(handle).or_insert_with(|| "part".into());
        }
        depths.push(depth % DEEPEST_EXPRESSION);
    }
}

struct Mender<'a> {
    expressions: &'a mut Arena<Expression>,
    locals: &'a mut Arena<LocalVariable>,
    /// For each argument of each function, what it points at.
    pointees: &'a [Vec<Option<Handle<Type>>>],
    word: Handle<Type>,
}

impl Mender<'_> {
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
        for (statement, span) in std::mem::take(block).span_into_iter() {
            self.pass_parts_by_copy(statement).into_iter().for_each(|statement| block.push(statement, span));
        }
    }

    /// GLSL passes `p.x` as `inout`, but WGSL has no pointer to a vector's component.
    fn pass_parts_by_copy(&mut self, mut statement: Statement) -> Vec<Statement> {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        if let Statement::Call { function, arguments, .. } = &mut statement {
            for (argument, &pointee) in arguments.iter_mut().zip(&self.pointees[function.index()]) {
                if let Some(ty) = pointee
                    && let Expression::Access { .. } | Expression::AccessIndex { .. } = self.expressions[*argument]
                {
                    let copy = self.variable(ty);
                    self.copy(*argument, copy, &mut before);
                    self.copy(copy, std::mem::replace(argument, copy), &mut after);
                }
            }
        }
        before.into_iter().chain([statement]).chain(after).collect()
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

    fn copy(&mut self, from: Handle<Expression>, to: Handle<Expression>, statements: &mut Vec<Statement>) {
        let value = self.emit(Expression::Load { pointer: from }, statements);
        statements.push(Statement::Store { pointer: to, value });
    }

    fn emit(&mut self, expression: Expression, statements: &mut Vec<Statement>) -> Handle<Expression> {
        let handle = self.expressions.append(expression, Span::UNDEFINED);
        statements.push(Statement::Emit(Range::new_from_bounds(handle, handle)));
        handle
    }
}
