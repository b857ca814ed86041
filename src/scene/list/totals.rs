//! Tells a spreadsheet's rows of totals from its other rows.

use super::header::words;
use super::rows::Row;

/// A label that ends in one of these is of a total wherever it stands.
const TOTALS: &str = "total totals subtotal sum sums summe gesamt gesamtergebnis ergebnis somme totale totaal suma summa \
    soma итого итог всего 合计 合計 总计";
/// These could be names or kinds, so they count only in the first cell of the last rows.
const STATISTICS: &str = "average avg mean median min minimum max maximum count stdev mittelwert moyenne";
/// Of the sum of a column's sizes, since a sheet rounds each cell that it shows.
const ROUNDING: f64 = 1e-3;

pub(super) fn is_total(row: &Row) -> bool {
    let mut labels = row.cells.iter().filter(|cell| cell.starts_with(char::is_alphabetic));
    labels.any(|label| ends_in(label, TOTALS))
}

pub(super) fn is_statistic(row: &Row) -> bool {
    row.cells.iter().find(|cell| !cell.is_empty()).is_some_and(|label| ends_in(label, STATISTICS))
}

fn ends_in(label: &str, known: &str) -> bool {
    label.starts_with(char::is_alphabetic)
        && words(label).last().is_some_and(|last| known.split(' ').any(|it| it == last))
}

/// Whether the last row is the sum of the others, in a way that round numbers do not explain.
pub(super) fn ends_in_sum<const N: usize>(rows: &[[f32; N]], is_given: [bool; N]) -> bool {
    let [.., before, previous, last] = rows else { return false };
    let (columns, above) = (Vec::from_iter((0..N).filter(|&column| is_given[column])), &rows[..rows.len() - 1]);
    let cells = |column: usize| above.iter().map(move |row| f64::from(row[column]));
    let is_sum = |&column: &usize| {
        (cells(column).sum::<f64>() - f64::from(last[column])).abs()
            <= ROUNDING * cells(column).map(f64::abs).sum::<f64>()
    };
    // 1, 2, 3 in a line are sums too, and so is the fourth corner of a square.
    let goes_on = columns.iter().all(|&column| last[column] - previous[column] == previous[column] - before[column]);
    let telling =
        columns.iter().filter(|&&column| last[column] != 0.0 && cells(column).filter(|&it| it != 0.0).count() > 1);
    columns.iter().all(is_sum) && !goes_on && telling.count() > 1
}
