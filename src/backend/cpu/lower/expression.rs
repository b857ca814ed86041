//! Lowers expressions and operators, one scalar at a time.

use naga::{
    Arena, BinaryOperator, Expression, Handle, Literal, RelationalFunction, ScalarKind, TypeInner, UnaryOperator,
};

use super::memory::{Choice, Pointer};
use super::{Frame, Item, Lowerer, types};
use crate::backend::cpu::graph::{FALSE, TRUE, Value, ZERO};
use crate::backend::cpu::op::Op;
use crate::error::Result;

impl<'a> Lowerer<'a> {
    pub(super) fn item(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Result<Item> {
        frame.expressions[handle.index()].clone().map_or_else(|| self.evaluate(frame, handle), Ok)
    }

    pub(super) fn data(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Result<Vec<Value>> {
        match self.item(frame, handle)? {
            Item::Data(values) => self.spend(values.len()).map(|()| values),
            Item::Pointer(_) => Err(self.cannot_run("a pointer as a value")),
        }
    }

    pub(super) fn scalar(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Result<Value> {
        Ok(self.data(frame, handle)?[0])
    }

    pub(super) fn pointer(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Result<Pointer> {
        match self.item(frame, handle)? {
            Item::Pointer(pointer) => Ok(pointer),
            Item::Data(_) => Err(self.cannot_run("a value as a pointer")),
        }
    }

    pub(super) fn type_of(&self, frame: &Frame<'a>, handle: Handle<Expression>) -> &'a TypeInner {
        frame.info[handle].ty.inner_with(&self.module.types)
    }

    pub(super) fn kind_of(&self, frame: &Frame<'a>, handle: Handle<Expression>) -> ScalarKind {
        self.type_of(frame, handle).scalar_kind().unwrap_or(ScalarKind::Float)
    }

    pub(super) fn evaluate(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Result<Item> {
        Ok(Item::Pointer(match frame.function.expressions[handle] {
            Expression::FunctionArgument(index) => return Ok(frame.arguments[index as usize].clone()),
            Expression::GlobalVariable(global) => self.globals[global.index()].clone(),
            Expression::LocalVariable(local) => Pointer::to_slot(frame.locals[local.index()]),
            Expression::AccessIndex { base, index } => return self.access(frame, handle, base, Value::Constant(index)),
            Expression::Access { base, index } => {
                let index = self.scalar(frame, index)?;
                return self.access(frame, handle, base, index);
            }
            _ => return self.compute(frame, handle).map(Item::Data),
        }))
    }

    fn access(
        &mut self,
        frame: &Frame<'a>,
        part: Handle<Expression>,
        whole: Handle<Expression>,
        index: Value,
    ) -> Result<Item> {
        let ty = types::pointee(self.module, self.type_of(frame, whole));
        Ok(match self.item(frame, whole)? {
            Item::Pointer(pointer) => Item::Pointer(self.index_pointer(pointer, &ty, index)),
            Item::Data(scalars) => {
                let choice = self.index_choice(Choice::at(0), &ty, index);
                Item::Data(self.pick(&scalars, &choice, types::size(self.module, self.type_of(frame, part))))
            }
        })
    }

    fn compute(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Result<Vec<Value>> {
        Ok(match frame.function.expressions[handle] {
            Expression::Compose { ty, ref components } => {
                self.size_within_limit(ty)?;
                components.iter().map(|&part| self.data(frame, part)).collect::<Result<Vec<_>>>()?.concat()
            }
            Expression::Splat { size, value } => vec![self.scalar(frame, value)?; size as usize],
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.data(frame, vector)?;
                pattern[..size as usize].iter().map(|&component| vector[component as usize]).collect()
            }
            Expression::Load { pointer } => {
                let pointer = self.pointer(frame, pointer)?;
                self.load(&pointer, self.type_of(frame, handle))
            }
            Expression::Unary { op, expr } => {
                let values = self.data(frame, expr)?;
                match (op, self.kind_of(frame, expr)) {
                    (UnaryOperator::Negate, ScalarKind::Float) => self.each(Op::Negate, &[&values]),
                    (UnaryOperator::Negate, _) => self.each(Op::IntSubtract, &[&[ZERO], &values]),
                    _ => self.each(Op::Xor, &[&values, &[TRUE]]),
                }
            }
            Expression::Binary { op, left, right } => {
                let (a, b) = (self.data(frame, left)?, self.data(frame, right)?);
                match (op, self.type_of(frame, left), self.type_of(frame, right)) {
                    (_, TypeInner::Scalar(_), _) | (_, _, TypeInner::Scalar(_)) => {
                        self.binary(op, self.kind_of(frame, left), &a, &b)
                    }
                    (BinaryOperator::Multiply, &TypeInner::Matrix { columns, .. }, _) => {
                        self.product(&a, &b, columns as usize)
                    }
                    (BinaryOperator::Multiply, _, TypeInner::Matrix { .. }) => self.product(&a, &b, a.len()),
                    _ => self.binary(op, self.kind_of(frame, left), &a, &b),
                }
            }
            Expression::Select { condition, accept, reject } => {
                let [when, yes, no] = [condition, accept, reject].map(|part| self.data(frame, part));
                self.each(Op::Select, &[&when?, &yes?, &no?])
            }
            Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let (op, start) = if fun == RelationalFunction::All { (Op::And, TRUE) } else { (Op::Or, FALSE) };
                vec![self.data(frame, argument)?.into_iter().fold(start, |a, b| self.graph.apply(op, [a, b]))]
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let arguments = [Some(arg), arg1, arg2, arg3].into_iter().flatten();
                let arguments = arguments.map(|argument| self.data(frame, argument)).collect::<Result<Vec<_>>>()?;
                let size = types::size(self.module, self.type_of(frame, handle));
                self.builtin(fun, self.type_of(frame, arg), &arguments, size)?
            }
            Expression::As { expr, convert: None, .. } => self.data(frame, expr)?,
            Expression::As { expr, kind, convert: Some(1 | 4) } => {
                let values = self.data(frame, expr)?;
                self.convert(values, self.kind_of(frame, expr), kind)
            }
            _ => self.constant(handle, &frame.function.expressions)?,
        })
    }

    pub(super) fn constant(&self, handle: Handle<Expression>, arena: &Arena<Expression>) -> Result<Vec<Value>> {
        Ok(match arena[handle] {
            Expression::Literal(Literal::F32(number)) => vec![Value::float(number)],
            Expression::Literal(Literal::I32(number)) => vec![Value::Constant(number as u32)],
            Expression::Literal(Literal::U32(number)) => vec![Value::Constant(number)],
            Expression::Literal(Literal::Bool(holds)) => vec![if holds { TRUE } else { FALSE }],
            Expression::Constant(constant) => {
                self.constant(self.module.constants[constant].init, &self.module.global_expressions)?
            }
            Expression::ZeroValue(ty) => self.zeros(ty)?,
            Expression::Splat { size, value } => self.constant(value, arena)?.repeat(size as usize),
            Expression::Compose { ty, ref components } => {
                self.size_within_limit(ty)?;
                components.iter().map(|&part| self.constant(part, arena)).collect::<Result<Vec<_>>>()?.concat()
            }
            ref other => return Err(self.cannot_run(&format!("{other:?}"))),
        })
    }

    /// Applies an operation to each component. A scalar stands for all of them.
    pub(super) fn each(&mut self, op: Op, arguments: &[&[Value]]) -> Vec<Value> {
        let size = arguments.iter().map(|values| values.len()).max().unwrap_or(0);
        let component = |index: usize| arguments.iter().map(|values| values[index % values.len()]).collect::<Vec<_>>();
        (0..size).map(|index| self.graph.apply_to(op, &component(index))).collect()
    }

    fn binary(&mut self, operator: BinaryOperator, kind: ScalarKind, a: &[Value], b: &[Value]) -> Vec<Value> {
        use BinaryOperator as B;
        let by_kind = |float, signed, unsigned| match kind {
            ScalarKind::Float => float,
            ScalarKind::Sint => signed,
            _ => unsigned,
        };
        let op = match operator {
            B::Greater => return self.binary(B::Less, kind, b, a),
            B::GreaterEqual => return self.binary(B::LessEqual, kind, b, a),
            B::NotEqual => return self.opposite(B::Equal, kind, a, b),
            B::LessEqual if kind != ScalarKind::Float => return self.opposite(B::Greater, kind, a, b),
            B::Modulo if kind == ScalarKind::Float => {
                let ratio = self.each(Op::Divide, &[a, b]);
                let times = self.each(Op::Trunc, &[&ratio]);
                let whole = self.each(Op::Multiply, &[b, &times]);
                return self.each(Op::Subtract, &[a, &whole]);
            }
            B::Add => by_kind(Op::Add, Op::IntAdd, Op::IntAdd),
            B::Subtract => by_kind(Op::Subtract, Op::IntSubtract, Op::IntSubtract),
            B::Multiply => by_kind(Op::Multiply, Op::IntMultiply, Op::IntMultiply),
            B::Divide => by_kind(Op::Divide, Op::SignedDivide, Op::UnsignedDivide),
            B::Modulo if kind == ScalarKind::Sint => Op::SignedRemainder,
            B::Modulo => Op::UnsignedRemainder,
            B::Equal => by_kind(Op::Equal, Op::IntEqual, Op::IntEqual),
            B::Less => by_kind(Op::Less, Op::SignedLess, Op::UnsignedLess),
            B::LessEqual => Op::LessEqual,
            B::And | B::LogicalAnd => Op::And,
            B::InclusiveOr | B::LogicalOr => Op::Or,
            B::ExclusiveOr => Op::Xor,
            B::ShiftLeft => Op::ShiftLeft,
            B::ShiftRight if kind == ScalarKind::Sint => Op::SignedShiftRight,
            B::ShiftRight => Op::UnsignedShiftRight,
        };
        self.each(op, &[a, b])
    }

    fn opposite(&mut self, operator: BinaryOperator, kind: ScalarKind, a: &[Value], b: &[Value]) -> Vec<Value> {
        let truths = self.binary(operator, kind, a, b);
        self.each(Op::Xor, &[&truths, &[TRUE]])
    }

    /// Of two matrices, column by column. `inner` is the columns of the first and the rows of the second.
    fn product(&mut self, a: &[Value], b: &[Value], inner: usize) -> Vec<Value> {
        let rows = super::builtin::transposed(a, inner);
        let pairs = b.chunks(inner).flat_map(|column| rows.chunks(inner).map(move |row| (row, column)));
        pairs.map(|(row, column)| self.dot(ScalarKind::Float, row, column)).collect()
    }

    pub(super) fn dot(&mut self, kind: ScalarKind, a: &[Value], b: &[Value]) -> Value {
        let terms = self.binary(BinaryOperator::Multiply, kind, a, b);
        terms.into_iter().fold(ZERO, |sum, term| self.binary(BinaryOperator::Add, kind, &[sum], &[term])[0])
    }

    fn convert(&mut self, values: Vec<Value>, from: ScalarKind, to: ScalarKind) -> Vec<Value> {
        use ScalarKind::{Bool, Float, Sint, Uint};
        match (from, to) {
            (Bool, Float) => self.each(Op::And, &[&values, &[Value::float(1.0)]]),
            (Bool, Sint | Uint) => self.each(Op::And, &[&values, &[Value::Constant(1)]]),
            (Float | Sint | Uint, Bool) => self.opposite(BinaryOperator::Equal, from, &values, &[ZERO]),
            (Float, Sint) => self.each(Op::ToSigned, &[&values]),
            (Float, Uint) => self.each(Op::ToUnsigned, &[&values]),
            (Sint, Float) => self.each(Op::FromSigned, &[&values]),
            (Uint, Float) => self.each(Op::FromUnsigned, &[&values]),
            _ => values,
        }
    }
}
