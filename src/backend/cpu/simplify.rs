//! Folds constants and applies identities as nodes are made.
//!
//! No rule changes how a float is rounded, so each kernel sees the same field. Adding a zero is
//! dropped, though that can change the sign of a zero.

use super::graph::{FALSE, Graph, TRUE, Value, ZERO};
use super::op::{ARITY, Op};

const ONE: Value = Value::float(1.0);
const MINUS_ONE: Value = Value::float(-1.0);
const MINUS_ZERO: Value = Value::float(-0.0);

impl Graph {
    /// An operation that commutes has its constant second.
    pub(super) fn simplified(&mut self, op: Op, arguments: [Value; ARITY]) -> Option<Value> {
        use Op::*;
        if arguments.iter().all(|argument| argument.constant().is_some()) {
            let words = arguments.map(|argument| argument.constant().unwrap_or(0));
            return Some(Value::Constant(op.of_constants(words)));
        }
        let [a, b, c] = arguments;
        Some(match (op, b) {
            (Select, _) => return self.simplified_select(a, b, c),
            (Add | Subtract, ZERO | MINUS_ZERO) | (Multiply | Divide | Pow, ONE) => a,
            (IntAdd | IntSubtract | Or | Xor | ShiftLeft | SignedShiftRight | UnsignedShiftRight, ZERO) => a,
            (And, TRUE) | (IntMultiply, Value::Constant(1)) => a,
            (And | IntMultiply, ZERO) | (Or, TRUE) => b,
            (And | Or, _) if a == b => a,
            (Min, Value::Constant(n)) if !f32::from_bits(n).is_nan() => self.apply(AtMost, [a, b]),
            (Max, Value::Constant(n)) if !f32::from_bits(n).is_nan() => self.apply(AtLeast, [a, b]),
            (Multiply, MINUS_ONE) => self.apply(Negate, [a]),
            (Pow, _) if b == Value::float(2.0) => self.apply(Multiply, [a, a]),
            (UnsignedDivide, Value::Constant(n)) if n.is_power_of_two() => {
                self.apply(UnsignedShiftRight, [a, Value::Constant(n.ilog2())])
            }
            (UnsignedRemainder, Value::Constant(n)) if n.is_power_of_two() => {
                self.apply(And, [a, Value::Constant(n - 1)])
            }
            (IntEqual | SignedLess | UnsignedLess, _) => return self.compared_choice(op, a, b),
            _ => match (op, self.formula(a)?, b) {
                (Negate, (Negate, [inner, ..]), _) => inner,
                (Xor | IntAdd, (inner_op, [inner, first @ Value::Constant(_), ..]), Value::Constant(_))
                    if inner_op == op =>
                {
                    let both = self.apply(op, [first, b]);
                    self.apply(op, [inner, both])
                }
                _ => return None,
            },
        })
    }

    fn simplified_select(&mut self, truth: Value, yes: Value, no: Value) -> Option<Value> {
        Some(match (truth, yes, no) {
            (TRUE, ..) => yes,
            (FALSE, ..) => no,
            _ if yes == no => yes,
            (_, TRUE, _) => self.apply(Op::Or, [truth, no]),
            (_, _, FALSE) => self.apply(Op::And, [truth, yes]),
            _ => self.apply(Op::Select, [self.negated(truth)?, no, yes]),
        })
    }

    /// Compares each side of a choice between constants, so that `i < select(4, 7, c)` can be unrolled.
    fn compared_choice(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (choice, is_first) = if a.constant().is_some() { (b, false) } else { b.constant().map(|_| (a, true))? };
        let (Op::Select, [truth, yes @ Value::Constant(_), no @ Value::Constant(_)]) = self.formula(choice)? else {
            return None;
        };
        let [yes, no] = [yes, no].map(|side| self.apply(op, if is_first { [side, b] } else { [a, side] }));
        Some(self.apply(Op::Select, [truth, yes, no]))
    }

    /// What this truth value is the opposite of, if it was made so.
    pub(super) fn negated(&self, truth: Value) -> Option<Value> {
        if let (Op::Xor, [opposite, TRUE, ..]) = self.formula(truth)? { Some(opposite) } else { None }
    }
}
