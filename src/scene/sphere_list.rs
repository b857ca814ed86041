//! Sphere lists as spreadsheets and scripts save them.
//!
//! The header decides everything: it is the first row that names the four columns, and the
//! separator is the one that makes it do so. A list of bare rows of four numbers needs none.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::validate;
use crate::error::{Place, Result};

const SEPARATORS: [u8; 5] = *b",;\t| ";
const COLUMNS: [&str; 4] = ["x", "y", "z", "radius"];
/// How many rows of title and notes may stand above the header.
const PREAMBLE: usize = 50;

pub(crate) struct Layout {
    pub separator: u8,
    pub columns: [usize; 4],
    /// How many cells the header has.
    pub width: usize,
    /// How many rows come before the first sphere.
    skipped: usize,
}

pub(crate) fn parse(text: &str, file: &Path) -> Result<Vec<[f32; 4]>> {
    let at = |line| Place::new(Some(file), line);
    let text = with_line_feeds(text);
    let layout = layout(&text).map_err(|(line, cause)| at(Some(line)).invalid(cause))?;
    let mut marks = DecimalMarks::default();
    let mut spheres = Vec::new();
    for (line, row) in sphere_rows(&text, &layout) {
        if spheres.len() == validate::MAX_SPHERES {
            return Err(at(Some(line)).too_large(format!("a scene lists at most {} spheres", validate::MAX_SPHERES)));
        }
        spheres.push(sphere(&row, &layout, line, &mut marks).map_err(|cause| at(Some(line)).invalid(cause))?);
    }
    if let Some((line, cause)) = marks.doubt(layout.separator) {
        return Err(at(Some(line)).invalid(cause));
    }
    if spheres.is_empty() {
        return Err(at(None).invalid("the list holds no sphere"));
    }
    Ok(spheres)
}

/// A list's layout, and the line that each sphere starts on.
#[cfg(feature = "preview")]
pub(crate) fn locate(text: &str) -> Option<(Layout, Vec<usize>)> {
    let text = with_line_feeds(text);
    let layout = layout(&text).ok()?;
    let lines = sphere_rows(&text, &layout).map(|(line, _)| line).collect();
    Some((layout, lines))
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The header may be repeated further down.
fn sphere_rows(text: &str, layout: &Layout) -> impl Iterator<Item = (usize, StringRecord)> {
    rows(text, layout.separator).skip(layout.skipped).filter(|(_, row)| named_columns(row) != layout.columns.map(Some))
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

/// The column that a header cell names. A remark in brackets, as in `X (m)`, is passed over.
fn column(cell: &str) -> Option<usize> {
    let name = cell.split(['(', '[']).next()?.trim_start_matches('#').trim();
    let name = if name.eq_ignore_ascii_case("r") { "radius" } else { name };
    COLUMNS.iter().position(|known| known.eq_ignore_ascii_case(name))
}

fn named_columns(row: &StringRecord) -> [Option<usize>; 4] {
    let mut found = [None; 4];
    for (index, cell) in row.iter().enumerate() {
        if let Some(column) = column(cell) {
            // `r` may be a colour channel, so it gives way to `radius`.
            if found[column].is_none() || cell.len() > 1 {
                found[column] = Some(index);
            }
        }
    }
    found
}

fn layout(text: &str) -> std::result::Result<Layout, (usize, String)> {
    let mut complaint = (0, 1, "no header names the columns x, y, z and radius".to_owned());
    for separator in SEPARATORS {
        for (index, (line, row)) in rows(text, separator).take(PREAMBLE).enumerate() {
            let found = named_columns(&row);
            let named = found.iter().flatten().count();
            if let [Some(x), Some(y), Some(z), Some(radius)] = found {
                header_is_plain(&row, [x, y, z, radius]).map_err(|cause| (line, cause))?;
                return Ok(Layout { separator, columns: [x, y, z, radius], width: row.len(), skipped: index + 1 });
            }
            if let Some(missing) = found.iter().position(Option::is_none).filter(|_| named > complaint.0) {
                complaint = (named, line, format!("the header has no column `{}`", COLUMNS[missing]));
            }
        }
    }
    let bare = |&separator: &u8| {
        let first = rows(text, separator).next();
        first.is_some_and(|(_, row)| row.len() == 4 && row.iter().all(|cell| number(cell).is_some()))
    };
    let separator = SEPARATORS.into_iter().find(bare).ok_or((complaint.1, complaint.2))?;
    Ok(Layout { separator, columns: [0, 1, 2, 3], width: 4, skipped: 0 })
}

/// Refuses a header that names a column twice, or in a unit that is not metres.
fn header_is_plain(row: &StringRecord, columns: [usize; 4]) -> std::result::Result<(), String> {
    for cell in columns.map(|index| &row[index]) {
        if row.iter().filter(|other| other.eq_ignore_ascii_case(cell)).count() > 1 {
            return Err(format!("the column `{cell}` stands twice"));
        }
        let unit = cell.split(['(', '[', ')', ']']).nth(1).unwrap_or_default().trim().to_lowercase();
        if ["mm", "cm", "km", "in", "ft"].contains(&unit.as_str()) {
            return Err(format!("the column `{cell}` is not in metres: drop the unit, and set the shape's `scale`"));
        }
    }
    Ok(())
}

fn sphere(
    row: &StringRecord,
    layout: &Layout,
    line: usize,
    marks: &mut DecimalMarks,
) -> std::result::Result<[f32; 4], String> {
    if row.iter().skip(layout.width).any(|cell| !cell.is_empty()) {
        let hint = if layout.separator == b',' { ": decimal commas need quotes, or ; between cells" } else { "" };
        return Err(format!("the row has {} cells where {} are expected{hint}", row.len(), layout.width));
    }
    let mut sphere = [0.0; 4];
    for ((value, index), name) in sphere.iter_mut().zip(layout.columns).zip(COLUMNS) {
        let cell = row.get(index).filter(|cell| !cell.is_empty()).ok_or_else(|| format!("`{name}` is missing"))?;
        *value = number(cell).ok_or_else(|| format!("`{name}` must be a number, not {cell:?}"))?;
        marks.note(cell, line);
    }
    validate::sphere(sphere).map(|()| sphere)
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
