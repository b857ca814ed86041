//! Lowers calls, blocks and statements.

use naga::{Expression, Function, Handle, Statement, SwitchCase, SwitchValue};

use super::flow::Ending;
use super::loops::Loop;
use super::{DEEPEST_NESTING, Frame, Item, Lowerer, TURNS_SLOT, summary};
use crate::backend::cpu::graph::{FALSE, Node, TRUE, Value, ZERO};
use crate::backend::cpu::op::Op;
use crate::error::Result;
use crate::field::Program;

/// From this weight on, it is cheaper to take idle lanes out than to compute for them.
const WORTH_A_REGION: usize = 48;
/// What an expression costs to lower, beside its scalars.
const EXPRESSION_WORK: usize = 16;

/// The labels that jumps go to.
#[derive(Clone, Copy)]
pub(super) struct Targets {
    pub on_break: usize,
    pub on_continue: usize,
    pub on_return: usize,
}

impl<'a> Lowerer<'a> {
    pub(super) fn call(&mut self, handle: Handle<Function>, arguments: Vec<Item>) -> Result<Vec<Value>> {
        let function = &self.module.functions[handle];
        let (caller, shader) = (self.user_shader, function.name.as_deref().and_then(Program::shader_of));
        if let Some(shader) = shader.filter(|&shader| self.program.closures().any(|it| it == shader))
            && let Some(Item::Data(point)) = arguments.first()
            && let Some(&point) = point.first_chunk()
        {
            return Ok(vec![Value::Node(self.graph.push(Node::Call { when: self.active, shader, point }))]);
        }
        self.user_shader = caller.or(shader);
        self.spend(EXPRESSION_WORK + function.expressions.len())?;

        let result = self.slots.len();
        if let Some(returned) = &function.result {
            self.declare(returned.ty, None, &function.expressions)?;
        }
        let first_local = self.slots.len();
        self.labelled(|this, end| {
            let locals = function.local_variables.iter();
            let locals = locals.map(|(_, local)| this.declare(local.ty, local.init, &function.expressions));
            let locals = locals.collect::<Result<_>>()?;
            let (info, expressions) = (&this.shader.info[handle], vec![None; function.expressions.len()]);
            let mut frame = Frame { function, info, arguments, result, locals, expressions };
            this.block(&mut frame, &function.body, Targets { on_break: end, on_continue: end, on_return: end })
        })?;

        self.user_shader = caller;
        if caller.is_none() {
            self.slots[TURNS_SLOT] = ZERO;
        }
        self.slots.truncate(first_local);
        Ok(self.slots.split_off(result))
    }

    pub(super) fn block(&mut self, frame: &mut Frame<'a>, statements: &'a [Statement], targets: Targets) -> Result<()> {
        self.nesting += 1;
        if self.nesting > DEEPEST_NESTING {
            return Err(self.too_large(&format!("nests its blocks and calls more than {DEEPEST_NESTING} deep")));
        }
        for (index, statement) in statements.iter().enumerate() {
            let rest = &statements[index..];
            if self.active == FALSE {
                break;
            }
            if self.is_worth_a_region(rest) {
                self.region(|this, _| this.block(frame, rest, targets).map(|()| Ending::Leave))?;
                break;
            }
            self.statement(frame, statement, targets)?;
        }
        self.nesting -= 1;
        Ok(())
    }

    fn is_worth_a_region(&self, statements: &[Statement]) -> bool {
        // A long run of early returns must not use up the nesting.
        self.active != TRUE
            && self.nesting < DEEPEST_NESTING / 4
            && summary::weight(statements, &self.shader.summaries, WORTH_A_REGION) >= WORTH_A_REGION
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &'a Statement, targets: Targets) -> Result<()> {
        self.spend(1)?;
        match *statement {
            Statement::Emit(ref expressions) => {
                for handle in expressions.clone() {
                    self.spend(EXPRESSION_WORK)?;
                    frame.expressions[handle.index()] = Some(self.evaluate(frame, handle)?);
                }
            }
            Statement::Block(ref block) => self.block(frame, block, targets)?,
            Statement::If { condition, ref accept, ref reject } => {
                let when = self.scalar(frame, condition)?;
                self.branch(when, |this, holds| this.block(frame, if holds { accept } else { reject }, targets))?;
            }
            Statement::Switch { selector, ref cases } => self.switch(frame, selector, cases, targets)?,
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.repeat(frame, &Loop { body, continuing, break_if }, targets)?;
            }
            Statement::Break => self.jump(targets.on_break),
            Statement::Continue => self.jump(targets.on_continue),
            Statement::Return { value } => {
                if let Some(value) = value {
                    let values = self.data(frame, value)?;
                    self.slots[frame.result..][..values.len()].copy_from_slice(&values);
                }
                self.jump(targets.on_return);
            }
            Statement::Store { pointer, value } => {
                let (pointer, values) = (self.pointer(frame, pointer)?, self.data(frame, value)?);
                self.store(&pointer, &values)?;
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments.iter().map(|&argument| self.item(frame, argument)).collect::<Result<_>>()?;
                let returned = self.call(function, arguments)?;
                if let Some(result) = result {
                    frame.expressions[result.index()] = Some(Item::Data(returned));
                }
            }
            _ => return Err(self.cannot_run(&format!("{statement:?}"))),
        }
        Ok(())
    }

    fn switch(
        &mut self,
        frame: &mut Frame<'a>,
        selector: Handle<Expression>,
        cases: &'a [SwitchCase],
        targets: Targets,
    ) -> Result<()> {
        let selector = self.scalar(frame, selector)?;
        let mut is_chosen = |case: &SwitchCase| match case.value {
            SwitchValue::I32(value) => Some(self.graph.apply(Op::IntEqual, [selector, Value::Constant(value as u32)])),
            SwitchValue::U32(value) => Some(self.graph.apply(Op::IntEqual, [selector, Value::Constant(value)])),
            SwitchValue::Default => None,
        };
        let chosen: Vec<Option<Value>> = cases.iter().map(&mut is_chosen).collect();
        let any_chosen = chosen.iter().flatten().fold(FALSE, |any, &one| self.graph.apply(Op::Or, [any, one]));
        let by_default = self.graph.not(any_chosen);

        self.labelled(|this, end| {
            let mut falling = FALSE;
            for (case, chosen) in cases.iter().zip(chosen) {
                let when = this.graph.apply(Op::Or, [falling, chosen.unwrap_or(by_default)]);
                let targets = Targets { on_break: end, ..targets };
                this.branch(when, |this, holds| this.block(frame, if holds { &case.body } else { &[] }, targets))?;
                falling = if case.fall_through { when } else { FALSE };
            }
            Ok(())
        })
    }
}
