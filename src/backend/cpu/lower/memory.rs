//! Variables, buffers, and the pointers into them.

use std::ops::Range;

use naga::{Arena, Expression, Handle, TypeInner};

use super::{Lowerer, types};
use crate::backend::cpu::graph::{Address, Value, ZERO};
use crate::backend::cpu::op::Op;
use crate::error::Result;

/// The buffer that holds a shader's constant arrays.
pub(super) const ARRAYS: usize = 4;
/// In scalars.
const LARGEST_VALUE: usize = 1 << 14;
/// From this many elements on, a load is quicker than a select for each.
const WORTH_A_LOAD: usize = 5;

#[derive(Clone)]
pub(super) enum Pointer {
    Slots(Choice),
    Buffer(Address, Value),
}

/// A place in a list of scalars, which may differ from lane to lane.
#[derive(Clone)]
pub(super) struct Choice {
    start: usize,
    /// What each lane adds to the start, and all that this can be, in order.
    offset: Value,
    offsets: Vec<usize>,
}

impl Choice {
    pub fn at(start: usize) -> Self {
        Self { start, offset: ZERO, offsets: vec![0] }
    }

    fn span(&self, size: usize) -> Range<usize> {
        self.start..self.start + self.offsets.last().unwrap_or(&0) + size
    }
}

impl Pointer {
    pub fn to_slot(slot: usize) -> Self {
        Self::Slots(Choice::at(slot))
    }

    pub fn to_buffer(buffer: usize) -> Self {
        Self::Buffer(Address { buffer, stride: 1, offset: 0 }, ZERO)
    }

    /// All that a store of this size could write.
    pub fn slots(&self, size: usize) -> Range<usize> {
        if let Self::Slots(choice) = self { choice.span(size) } else { 0..0 }
    }
}

impl Lowerer<'_> {
    /// Makes a variable, and returns its first slot.
    pub(super) fn declare(
        &mut self,
        ty: Handle<naga::Type>,
        first_value: Option<Handle<Expression>>,
        arena: &Arena<Expression>,
    ) -> Result<usize> {
        let values = match first_value {
            Some(expression) => self.constant(expression, arena)?,
            None => self.zeros(ty)?,
        };
        self.slots.extend(&values);
        Ok(self.slots.len() - values.len())
    }

    pub(super) fn zeros(&self, ty: Handle<naga::Type>) -> Result<Vec<Value>> {
        self.size_within_limit(ty).map(|size| vec![ZERO; size])
    }

    pub(super) fn size_within_limit(&self, ty: Handle<naga::Type>) -> Result<usize> {
        let too_large = || self.too_large(&format!("has a value of more than {LARGEST_VALUE} numbers"));
        Some(self.size(ty)).filter(|&size| size <= LARGEST_VALUE).ok_or_else(too_large)
    }

    /// Points at a member or an element of the `ty` that `pointer` points at.
    pub(super) fn index_pointer(&mut self, pointer: Pointer, ty: &TypeInner, index: Value) -> Pointer {
        match (pointer, index) {
            (Pointer::Slots(choice), _) => Pointer::Slots(self.index_choice(choice, ty, index)),
            (Pointer::Buffer(address, outer), Value::Constant(index)) => {
                Pointer::Buffer(address.plus(types::start_of(self.module, ty, index).1), outer)
            }
            (Pointer::Buffer(address, outer), _) => {
                let stride = types::start_of(self.module, ty, 1).1.max(1);
                let outer = self.graph.apply(Op::IntMultiply, [outer, Value::Constant(address.stride / stride)]);
                Pointer::Buffer(Address { stride, ..address }, self.graph.apply(Op::IntAdd, [outer, index]))
            }
        }
    }

    /// An index that is out of range takes the last element.
    pub(super) fn index_choice(&mut self, choice: Choice, ty: &TypeInner, index: Value) -> Choice {
        let Some(elements) = types::elements(self.module, ty) else {
            let start = types::start_of(self.module, ty, index.constant().unwrap_or(0)).0;
            return Choice { start: choice.start + start, ..choice };
        };
        let last = Value::Constant(elements.count.saturating_sub(1) as u32);
        let is_inside = self.graph.apply(Op::UnsignedLess, [index, last]);
        let index = self.graph.apply(Op::Select, [is_inside, index, last]);
        match self.graph.apply(Op::IntMultiply, [index, Value::Constant(elements.size as u32)]) {
            Value::Constant(offset) => Choice { start: choice.start + offset as usize, ..choice },
            offset => {
                let within = |&outer| (0..elements.count).map(move |index| outer + index * elements.size);
                let offsets = choice.offsets.iter().flat_map(within).collect();
                Choice { start: choice.start, offset: self.graph.apply(Op::IntAdd, [choice.offset, offset]), offsets }
            }
        }
    }

    pub(super) fn load(&mut self, pointer: &Pointer, ty: &TypeInner) -> Vec<Value> {
        match *pointer {
            Pointer::Slots(ref choice) => {
                let size = types::size(self.module, ty);
                let scalars = self.slots[choice.span(size)].to_vec();
                self.pick(&scalars, &Choice { start: 0, ..choice.clone() }, size)
            }
            Pointer::Buffer(address, index) => {
                let buffer = self.program.buffers()[address.buffer];
                let load = |word| match index {
                    Value::Constant(index) => {
                        let at = address.plus(word).word(index);
                        Value::Constant(
                            *self.folded.entry((address.buffer, at)).or_insert(buffer.get(at).copied().unwrap_or(0)),
                        )
                    }
                    Value::Node(_) => self.graph.load(address.plus(word), index),
                };
                types::words(self.module, ty).into_iter().map(load).collect()
            }
        }
    }

    pub(super) fn pick(&mut self, scalars: &[Value], choice: &Choice, size: usize) -> Vec<Value> {
        let scalars = &scalars[choice.span(size)];
        self.work += scalars.len();
        if choice.offsets.len() >= WORTH_A_LOAD
            && let Some(words) = scalars.iter().map(|scalar| scalar.constant()).collect()
        {
            let offset = *self.array_offsets.entry(words).or_insert_with_key(|words: &Vec<u32>| {
                self.arrays.extend(words);
                (self.arrays.len() - words.len()) as u32
            });
            let address = Address { buffer: ARRAYS, stride: 1, offset };
            return (0..size as u32).map(|word| self.graph.load(address.plus(word), choice.offset)).collect();
        }
        let mut picked = scalars[..size].to_vec();
        for &offset in choice.offsets.iter().skip(1) {
            let is_chosen = self.graph.apply(Op::IntEqual, [choice.offset, Value::Constant(offset as u32)]);
            for (picked, &scalar) in picked.iter_mut().zip(&scalars[offset..]) {
                *picked = self.graph.apply(Op::Select, [is_chosen, scalar, *picked]);
            }
        }
        picked
    }

    /// Takes no heed of which lanes are active: each path has its own slots until the paths join.
    pub(super) fn store(&mut self, pointer: &Pointer, values: &[Value]) -> Result<()> {
        let Pointer::Slots(choice) = pointer else { return Err(self.cannot_run("a write to a buffer")) };
        self.spend(choice.offsets.len() * values.len())?;
        for &offset in &choice.offsets {
            let is_chosen = self.graph.apply(Op::IntEqual, [choice.offset, Value::Constant(offset as u32)]);
            for (slot, &value) in self.slots[choice.start + offset..].iter_mut().zip(values) {
                *slot = self.graph.apply(Op::Select, [is_chosen, value, *slot]);
            }
        }
        Ok(())
    }
}
