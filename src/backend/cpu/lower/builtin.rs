//! Lowers WGSL's built-in functions: to one operation, or to their definition in `builtin.wgsl`.

use naga::{MathFunction, ScalarKind, TypeInner};

use super::{Item, Lowerer};
use crate::backend::cpu::graph::{Value, ZERO};
use crate::backend::cpu::op::Op;
use crate::error::Result;

impl Lowerer<'_> {
    /// `ty` is that of the first argument, and `size` that of the result.
    pub(super) fn builtin(
        &mut self,
        function: MathFunction,
        ty: &TypeInner,
        arguments: &[Vec<Value>],
        size: usize,
    ) -> Result<Vec<Value>> {
        let kind = ty.scalar_kind().unwrap_or(ScalarKind::Float);
        let slices: Vec<&[Value]> = arguments.iter().map(Vec::as_slice).collect();
        if let Some(op) = operation(function, kind) {
            return Ok(self.each(op, &slices));
        }
        let columns = if let &TypeInner::Matrix { columns, .. } = ty { columns as usize } else { 1 };
        Ok(match (function, &slices[..]) {
            (MathFunction::Dot, [a, b]) => vec![self.dot(kind, a, b)],
            (MathFunction::Transpose, [matrix]) => transposed(matrix, columns),
            (MathFunction::Determinant, [matrix]) => vec![self.determinant(matrix, columns)],
            (MathFunction::Frexp, _) => [Op::Mantissa, Op::Exponent].map(|op| self.each(op, &slices)).concat(),
            (MathFunction::Pack2x16float, _) => {
                let halves = self.each(Op::ToHalf, &slices);
                let upper = self.graph.apply(Op::ShiftLeft, [halves[1], Value::Constant(16)]);
                vec![self.graph.apply(Op::Or, [halves[0], upper])]
            }
            (MathFunction::Unpack2x16float, [both]) => {
                let halves = self.each(Op::UnsignedShiftRight, &[both, &[ZERO, Value::Constant(16)]]);
                self.each(Op::FromHalf, &[&halves])
            }
            _ => self.defined(function, kind, arguments, size)?,
        })
    }

    fn defined(
        &mut self,
        function: MathFunction,
        kind: ScalarKind,
        arguments: &[Vec<Value>],
        size: usize,
    ) -> Result<Vec<Value>> {
        let handle = self.function_named(&format!("builtin_{function:?}_{kind:?}").to_lowercase())?;
        let parameters = self.module.functions[handle].arguments.iter();
        let widths: Vec<usize> = parameters.map(|parameter| self.size(parameter.ty)).collect();
        if widths[0] > 1 {
            let padded = |(values, width): (&Vec<Value>, usize)| {
                Item::Data(values.iter().copied().chain(std::iter::repeat(ZERO)).take(width).collect())
            };
            let mut result = self.call(handle, arguments.iter().zip(widths).map(padded).collect())?;
            result.truncate(size);
            return Ok(result);
        }
        let components = arguments[0].len();
        let mut results = Vec::new();
        for index in 0..components {
            let component = |values: &Vec<Value>| Item::Data(vec![values[index % values.len()]]);
            results.extend(self.call(handle, arguments.iter().map(component).collect())?);
        }
        // `modf` gives a structure of vectors, not a vector of structures.
        Ok(transposed(&results, components))
    }

    /// By expansion along the first column.
    fn determinant(&mut self, matrix: &[Value], side: usize) -> Value {
        if side == 1 {
            return matrix[0];
        }
        (0..side).fold(ZERO, |sum, row| {
            let minor: Vec<Value> = (side..side * side).filter(|at| at % side != row).map(|at| matrix[at]).collect();
            let minor = self.determinant(&minor, side - 1);
            let term = self.graph.apply(Op::Multiply, [matrix[row], minor]);
            self.graph.apply(if row % 2 == 0 { Op::Add } else { Op::Subtract }, [sum, term])
        })
    }
}

pub(super) fn transposed(matrix: &[Value], columns: usize) -> Vec<Value> {
    let rows = matrix.len() / columns;
    (0..matrix.len()).map(|at| matrix[at % columns * rows + at / columns]).collect()
}

fn operation(function: MathFunction, kind: ScalarKind) -> Option<Op> {
    use MathFunction as F;
    Some(match function {
        F::CountOneBits => Op::CountOnes,
        F::CountLeadingZeros => Op::LeadingZeros,
        F::ReverseBits => Op::ReverseBits,
        _ if kind != ScalarKind::Float => return None,
        F::Abs => Op::Abs,
        F::Min => Op::Min,
        F::Max => Op::Max,
        F::Sqrt => Op::Sqrt,
        F::Floor => Op::Floor,
        F::Ceil => Op::Ceil,
        F::Trunc => Op::Trunc,
        F::Round => Op::Round,
        F::Sin => Op::Sin,
        F::Cos => Op::Cos,
        F::Tan => Op::Tan,
        F::Asin => Op::Asin,
        F::Acos => Op::Acos,
        F::Atan => Op::Atan,
        F::Atan2 => Op::Atan2,
        F::Sinh => Op::Sinh,
        F::Cosh => Op::Cosh,
        F::Tanh => Op::Tanh,
        F::Asinh => Op::Asinh,
        F::Acosh => Op::Acosh,
        F::Atanh => Op::Atanh,
        F::Exp => Op::Exp,
        F::Exp2 => Op::Exp2,
        F::Log => Op::Log,
        F::Log2 => Op::Log2,
        F::Pow => Op::Pow,
        F::Ldexp => Op::Ldexp,
        _ => return None,
    })
}
