//! A list of steps in `cells`, as `shaders/run.wgsl` reads it.
//!
//! ```text
//! clear │ right for │ longer list │ step │ step │ sphere sphere sphere sphere │ step │ 0
//! ```
//!
//! A step is its first row. The spheres of a list follow their step in fours, and the last is marked.

use super::Window;
use crate::field::form::Role;
use crate::field::step::{Item, Run};

const HEAD: usize = 3;
const END_OF_SPHERES: u32 = 1 << 31;
const SPHERES_PER_TURN: usize = 4;

/// What stands before a list's steps.
#[derive(Clone, Copy)]
pub(super) struct Head {
    /// The values that its steps leave alone.
    pub clear: Window,
    pub tier: Tier,
}

/// The results that a list is right for, and where the list for the others is, or zero.
#[derive(Clone, Copy)]
pub(super) struct Tier {
    pub window: Window,
    pub longer: u32,
}

#[derive(Clone, Copy)]
pub(in crate::field) struct List<'a> {
    pub(super) cells: &'a [u32],
    pub(super) start: u32,
}

impl Tier {
    pub const WHOLE: Self = Self { window: Window::ALL, longer: 0 };
}

impl Window {
    /// Holds no value.
    pub(super) const NONE: Self = Self { low: Self::ALL.high, high: Self::ALL.low };

    /// As the upper halves of two floats, rounded inward.
    pub(super) fn packed(self) -> u32 {
        let down = |value: f32| (value.to_bits() + if value < 0.0 { 0xffff } else { 0 }) >> 16;
        down(self.high) << 16 | (down(-self.low) ^ 0x8000)
    }

    fn unpacked(word: u32) -> Self {
        Self { low: f32::from_bits(word << 16), high: f32::from_bits(word & 0xffff_0000) }
    }
}

/// Hands over the words of a list.
#[inline(always)]
pub(super) fn encode<'i>(run: &Run, head: Head, members: impl Iterator<Item = &'i Item>, mut put: impl FnMut(u32)) {
    [head.clear.packed(), head.tier.window.packed(), head.tier.longer].into_iter().for_each(&mut put);
    let mut members = members.peekable();
    while let Some(first) = members.next() {
        put(run.first_row + run.rows_each * first.step);
        let form = &run.step(first).form;
        if let Role::Spheres(_) = form.role {
            let (mut row, mut count) = (first.row, 1);
            while let Some(next) = members.next_if(|next| next.step == first.step) {
                put(std::mem::replace(&mut row, next.row));
                count += 1;
            }
            for _ in count..usize::next_multiple_of(count, SPHERES_PER_TURN) {
                put(std::mem::replace(&mut row, form.words[1]));
            }
            put(row | END_OF_SPHERES);
        }
    }
    put(0);
}

impl List<'_> {
    pub fn clear(self) -> Window {
        Window::unpacked(self.cells[self.start as usize])
    }

    /// This list or a longer one, whichever is the first to be right for some results.
    pub(super) fn right_for(self, results: Window) -> Self {
        let [_, window, longer] = [0, 1, 2].map(|word| self.cells[self.start as usize + word]);
        let is_right = longer == 0 || Window::unpacked(window).holds(results);
        if is_right { self } else { Self { start: longer, ..self }.right_for(results) }
    }

    /// Appends the numbers of its items.
    pub(super) fn members(self, run: &Run, members: &mut Vec<u32>) {
        let mut words = self.cells[self.start as usize + HEAD..].iter().copied();
        while let Some(row) = words.next().filter(|&row| row != 0) {
            let step = ((row - run.first_row) / run.rows_each) as usize;
            let (form, first_item) = (&run.steps[step].form, run.first_items[step]);
            let Role::Spheres(_) = form.role else {
                members.push(first_item);
                continue;
            };
            for word in &mut words {
                let row = Some(word & !END_OF_SPHERES).filter(|&row| row != form.words[1]);
                members.extend(row.map(|row| first_item + (row - form.words[0])));
                if word >= END_OF_SPHERES {
                    break;
                }
            }
        }
    }
}
