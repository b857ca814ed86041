//! Lists of spheres and of copies, as spreadsheets and scripts save them.
//!
//! The header decides everything: it is the first row that names the required columns, and the
//! separator is the one that makes it do so. A list of bare rows of numbers needs none.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::{Placement, validate};
use crate::error::{Place, Result};

const SEPARATORS: [u8; 5] = *b",;\t| ";
/// How many rows of title and notes may stand above the header.
const PREAMBLE: usize = 50;

pub(crate) const SPHERES: Format<4> = Format {
    nouns: ["sphere", "spheres"],
    columns: [&["x"], &["y"], &["z"], &["radius", "r"]],
    defaults: [None; 4],
    most_rows: validate::MAX_SPHERES,
    check: validate::sphere,
};

pub(super) const COPIES: Format<7> = Format {
    nouns: ["copy", "`copies`"],
    columns: [
        &["x"],
        &["y"],
        &["z"],
        &["rx", "rotx", "rotationx"],
        &["ry", "roty", "rotationy"],
        &["rz", "rotz", "rotationz"],
        &["scale"],
    ],
    defaults: [None, None, None, Some(0.0), Some(0.0), Some(0.0), Some(1.0)],
    most_rows: validate::MAX_COPIES,
    check: |[x, y, z, rx, ry, rz, scale]| {
        validate::placement(Placement::at([x, y, z]).rotation([rx, ry, rz]).scale([scale; 3]))
    },
};

/// What one kind of list holds.
pub(crate) struct Format<const N: usize> {
    nouns: [&'static str; 2],
    /// The names of each, of which messages use the first.
    columns: [&'static [&'static str]; N],
    /// `None` for those that are required, which come first.
    defaults: [Option<f32>; N],
    most_rows: usize,
    check: fn([f32; N]) -> Parsed<()>,
}

pub(crate) struct Layout<const N: usize> {
    pub separator: u8,
    pub columns: [Option<usize>; N],
    /// How many cells the header has.
    pub width: usize,
    /// How many rows come before the first of numbers.
    skipped: usize,
}

/// A failure is its cause.
type Parsed<T> = std::result::Result<T, String>;

impl<const N: usize> Format<N> {
    pub fn parse(&self, text: &str, file: &Path) -> Result<Vec<[f32; N]>> {
        let at = |line| Place::new(Some(file), line);
        let (text, [noun, nouns]) = (with_line_feeds(text), self.nouns);
        let layout = self.layout(&text).map_err(|(line, cause)| at(Some(line)).invalid(cause))?;
        let mut marks = DecimalMarks::default();
        let mut list = Vec::new();
        for (line, row) in self.rows_of_numbers(&text, &layout) {
            if list.len() == self.most_rows {
                return Err(at(Some(line)).too_large(format!("a scene lists at most {} {nouns}", self.most_rows)));
            }
            list.push(self.numbers(&row, &layout, line, &mut marks).map_err(|cause| at(Some(line)).invalid(cause))?);
        }
        if let Some((line, cause)) = marks.doubt(layout.separator) {
            return Err(at(Some(line)).invalid(cause));
        }
        if list.is_empty() {
            return Err(at(None).invalid(format!("the list holds no {noun}")));
        }
        Ok(list)
    }

    /// A list's layout, and the line that each row of numbers starts on.
    #[cfg(feature = "preview")]
    pub fn locate(&self, text: &str) -> Option<(Layout<N>, Vec<usize>)> {
        let text = with_line_feeds(text);
        let layout = self.layout(&text).ok()?;
        let lines = self.rows_of_numbers(&text, &layout).map(|(line, _)| line).collect();
        Some((layout, lines))
    }

    /// The header may be repeated further down.
    fn rows_of_numbers(&self, text: &str, layout: &Layout<N>) -> impl Iterator<Item = (usize, StringRecord)> {
        let is_header = |row: &StringRecord| {
            let x = layout.columns[0].and_then(|index| row.get(index));
            x.is_some_and(|x| number(x).is_none()) && self.named_columns(row) == layout.columns
        };
        rows(text, layout.separator).skip(layout.skipped).filter(move |(_, row)| !is_header(row))
    }

    /// The column that a header cell names. A remark in brackets, as in `X (m)`, is passed over.
    fn column(&self, cell: &str) -> Option<usize> {
        let name = cell.split(['(', '[']).next()?.trim_start_matches('#').replace([' ', '_', '.'], "");
        self.columns.iter().position(|names| names.iter().any(|known| known.eq_ignore_ascii_case(&name)))
    }

    fn named_columns(&self, row: &StringRecord) -> [Option<usize>; N] {
        let mut found = [None; N];
        for (index, cell) in row.iter().enumerate() {
            if let Some(column) = self.column(cell) {
                // `r` may be a colour channel, so it gives way to `radius`.
                if found[column].is_none() || cell.len() > 1 {
                    found[column] = Some(index);
                }
            }
        }
        found
    }

    fn layout(&self, text: &str) -> std::result::Result<Layout<N>, (usize, String)> {
        let (names, required) = (self.columns.map(|names| names[0]), self.defaults.partition_point(Option::is_none));
        let wanted = format!("{} and {}", names[..required - 1].join(", "), names[required - 1]);
        let mut complaint = (0, 1, format!("no header names the columns {wanted}"));
        for separator in SEPARATORS {
            for (index, (line, row)) in rows(text, separator).take(PREAMBLE).enumerate() {
                let columns = self.named_columns(&row);
                let named = columns.iter().flatten().count();
                let Some(missing) = columns[..required].iter().position(Option::is_none) else {
                    header_is_plain(&row, &columns).map_err(|cause| (line, cause))?;
                    return Ok(Layout { separator, columns, width: row.len(), skipped: index + 1 });
                };
                if named > complaint.0 {
                    complaint = (named, line, format!("the header has no column `{}`", names[missing]));
                }
            }
        }
        let bare = |separator: u8| {
            let (_, row) = rows(text, separator).next()?;
            let (width, is_numbers) = (row.len(), row.iter().all(|cell| number(cell).is_some()));
            let columns = std::array::from_fn(|index| (index < width).then_some(index));
            (is_numbers && [required, N].contains(&width)).then_some(Layout { separator, columns, width, skipped: 0 })
        };
        SEPARATORS.into_iter().find_map(bare).ok_or((complaint.1, complaint.2))
    }

    fn numbers(
        &self,
        row: &StringRecord,
        layout: &Layout<N>,
        line: usize,
        marks: &mut DecimalMarks,
    ) -> Parsed<[f32; N]> {
        if row.iter().skip(layout.width).any(|cell| !cell.is_empty()) {
            let hint = if layout.separator == b',' { ": decimal commas need quotes, or ; between cells" } else { "" };
            return Err(format!("the row has {} cells where {} are expected{hint}", row.len(), layout.width));
        }
        let mut numbers = [0.0; N];
        for (column, value) in numbers.iter_mut().enumerate() {
            let name = self.columns[column][0];
            let cell = layout.columns[column].and_then(|index| row.get(index)).filter(|cell| !cell.is_empty());
            *value = match cell.inspect(|cell| marks.note(cell, line)) {
                Some(cell) => number(cell).ok_or_else(|| format!("`{name}` must be a number, not {cell:?}"))?,
                None => self.defaults[column].ok_or_else(|| format!("`{name}` is missing"))?,
            };
        }
        (self.check)(numbers).map(|()| numbers)
    }
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The rows that hold anything, each with its line.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    // Flexible rows read from a string cannot fail.
    let records = reader.from_reader(text.as_bytes()).into_records().map_while(std::result::Result::ok);
    records.filter_map(move |mut row| {
        // The reader counts a row from the blank lines before it.
        let start = row.position()?;
        let blanks = text.as_bytes()[start.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
        let line = start.line() as usize + blanks;
        if separator == b' ' {
            row = row.iter().filter(|cell| !cell.is_empty()).collect();
        }
        let is_note =
            row.get(0).is_some_and(|first| first.starts_with("# ")) && !row.iter().any(|c| number(c).is_some());
        (!is_note && row.iter().any(|cell| !cell.is_empty())).then_some((line, row))
    })
}

/// Refuses a header that names a column twice, or in a unit that is not metres or degrees.
fn header_is_plain(row: &StringRecord, columns: &[Option<usize>]) -> Parsed<()> {
    for cell in columns.iter().flatten().map(|&index| &row[index]) {
        if row.iter().filter(|other| other.eq_ignore_ascii_case(cell)).count() > 1 {
            return Err(format!("the column `{cell}` stands twice"));
        }
        let unit = cell.split(['(', '[', ')', ']']).nth(1).unwrap_or_default().trim().to_lowercase();
        if ["mm", "cm", "km", "in", "ft"].contains(&unit.as_str()) {
            return Err(format!("the column `{cell}` is not in metres: drop the unit, and set the shape's `scale`"));
        }
        if unit.starts_with("rad") {
            return Err(format!("the column `{cell}` is in radians: convert it to degrees"));
        }
    }
    Ok(())
}

/// A number with a decimal point or comma, and no grouping of thousands.
pub(crate) fn number(cell: &str) -> Option<f32> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").parse()).ok()
}

/// Tells `1,250` the decimal from `1,250` the thousand, by how the rest of the file writes numbers.
#[derive(Default)]
struct DecimalMarks {
    point: Mark,
    comma: Mark,
}

#[derive(Default)]
struct Mark {
    /// Some cell can only be read with this as the decimal mark.
    decimal: bool,
    /// The first cell where it might group thousands.
    doubtful: Option<(usize, String)>,
}

impl DecimalMarks {
    fn note(&mut self, cell: &str, line: usize) {
        let Some((whole, fraction)) = cell.trim_start_matches(['-', '+', '−']).split_once(['.', ',']) else { return };
        let mark = if cell.contains(',') { &mut self.comma } else { &mut self.point };
        if (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3 {
            mark.doubtful.get_or_insert_with(|| (line, cell.to_owned()));
        } else {
            mark.decimal = true;
        }
    }

    fn doubt(self, separator: u8) -> Option<(usize, String)> {
        let commas_are_decimal = !self.point.decimal && (self.comma.decimal || separator == b';');
        let (line, cell) = match commas_are_decimal {
            true if self.comma.decimal || self.comma.doubtful.is_some() => self.point.doubtful?,
            _ => self.comma.doubtful?,
        };
        Some((line, format!("{cell:?} could be a decimal or thousands: use one decimal mark, and no grouping")))
    }
}
