//! Tells a spreadsheet's rows of totals from its other rows.

use super::header::words;
use super::rows::Row;

/// A row that starts with one of these is a total, whatever its numbers.
const TOTALS: &str = "total totals subtotal gesamt gesamtergebnis totale totaal итого 合计 合計 总计";
/// These may be names or notes, so their row is one only if its numbers say so too, or if it follows another.
const STATISTICS: &str = "sum sums summe ergebnis somme suma summa soma итог всего average avg mean mittelwert moyenne \
    median min minimum max maximum count std stdev stddev deviation variance";
/// Of the sum of a column's sizes, since a sheet rounds each cell that it shows.
const ROUNDING: f64 = 1e-3;

/// Of the rows so far.
pub(super) struct Totals<const N: usize> {
    /// The columns that the list has.
    given: Vec<usize>,
    sums: [f64; N],
    sizes: [f64; N],
    count: usize,
    follows_total: bool,
}

impl<const N: usize> Totals<N> {
    pub fn new(is_given: [bool; N]) -> Self {
        let given = (0..N).filter(|&column| is_given[column]).collect();
        Self { given, sums: [0.0; N], sizes: [0.0; N], count: 0, follows_total: false }
    }

    /// Says whether the row sums up those above it, and if not, adds it to them.
    pub fn is_summary(&mut self, row: &Row, numbers: Option<&[f32; N]>) -> bool {
        let has = |label: &str, known: &str| {
            label.starts_with(char::is_alphabetic)
                && words(label).iter().any(|word| known.split(' ').any(|it| it == word))
        };
        let first = row.cells.iter().find(|cell| !cell.is_empty()).unwrap_or_default();
        let adds_up =
            |row: &[f32; N]| self.count > 1 && (self.matches(row, 1.0) || self.matches(row, self.count as f64));
        let is_labelled = || row.cells.iter().any(|cell| has(cell, TOTALS) || has(cell, STATISTICS));
        self.follows_total = self.count > 0
            && (has(first, TOTALS)
                || (self.follows_total && has(first, STATISTICS))
                || (numbers.is_none_or(adds_up) && is_labelled()));
        if let Some(numbers) = numbers.filter(|_| !self.follows_total) {
            self.count += 1;
            for (column, &number) in numbers.iter().enumerate() {
                self.sums[column] += f64::from(number);
                self.sizes[column] += f64::from(number.abs());
            }
        }
        self.follows_total
    }

    /// Whether the last of all rows is the sum of the others, in a way that round numbers do not explain.
    pub fn ends_in_sum(&self, rows: &[[f32; N]]) -> bool {
        let [.., before, previous, last] = rows else { return false };
        // 1, 2, 3 in a line are sums too, and so is the fourth corner of a square.
        let goes_on = self.given.iter().all(|&at| last[at] - previous[at] == previous[at] - before[at]);
        let is_typed = rows.len() == 3 && rows.as_flattened().iter().all(|number| number.fract() == 0.0);
        let is_telling = |&&at: &&usize| last[at] != 0.0 && rows.iter().filter(|row| row[at] != 0.0).count() > 2;
        // The sums hold the last row too.
        self.matches(last, 2.0) && !goes_on && !is_typed && self.given.iter().filter(is_telling).count() > 1
    }

    fn matches(&self, row: &[f32; N], times: f64) -> bool {
        self.given.iter().all(|&at| (self.sums[at] - times * f64::from(row[at])).abs() <= ROUNDING * self.sizes[at])
    }
}
