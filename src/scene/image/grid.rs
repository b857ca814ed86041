//! An image's numbers, as narrow as its file had them.

use std::ops::Range;

/// `shaders/image.wgsl` reads the words as they are.
pub(crate) struct Grid {
    pub columns: usize,
    pub count: usize,
    /// Row after row, with the first number of each word in its lowest bits.
    pub words: Vec<u32>,
    /// 8 or 16 for whole numbers, and 32 for floats.
    pub bits: usize,
    /// A value is (number - `zero`) × `unit`.
    pub zero: f32,
    pub unit: f32,
}

impl Grid {
    pub(super) fn blank(columns: usize, rows: usize, bits: usize) -> Self {
        let count = columns * rows;
        Self { columns, count, words: vec![0; (count * bits).div_ceil(32)], bits, zero: 0.0, unit: 1.0 }
    }

    pub(super) fn of_floats(columns: usize, values: impl IntoIterator<Item = f32>) -> Self {
        let words = Vec::from_iter(values.into_iter().map(f32::to_bits));
        Self { columns, count: words.len(), words, bits: 32, zero: 0.0, unit: 1.0 }
    }

    pub fn rows(&self) -> usize {
        self.count.checked_div(self.columns).unwrap_or(0)
    }

    pub fn value(&self, index: usize) -> f32 {
        (self.number(index) - self.zero) * self.unit
    }

    pub fn values(&self, row: usize, columns: Range<usize>) -> impl Iterator<Item = f32> {
        columns.map(move |column| self.value(row * self.columns + column))
    }

    pub(super) fn number(&self, index: usize) -> f32 {
        let (word, shift) = (self.words[index * self.bits / 32], index * self.bits % 32);
        if self.bits == 32 { f32::from_bits(word) } else { (word >> shift & self.mask()) as f32 }
    }

    /// Rounds it to what the grid can hold.
    pub(super) fn set(&mut self, index: usize, number: f32) {
        let (mask, shift) = (self.mask(), index * self.bits % 32);
        let stored = if self.bits == 32 { number.to_bits() } else { ((number + 0.5) as u32).min(mask) };
        let word = &mut self.words[index * self.bits / 32];
        *word = *word & !(mask << shift) | stored << shift;
    }

    fn mask(&self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }
}
