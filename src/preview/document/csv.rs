//! Writes spheres into the list that they came from. Its header, notes, other columns and number style stay.

use std::ops::Range;
use std::path::Path;

use super::encoding;
use crate::scene::list::{self as format, Layout, number};

/// Which of the text's rows a sphere came from. Its other columns follow it when it moves.
pub(super) type Origin = Option<usize>;

/// `None` unless the result reads back as these spheres.
pub(super) fn rewrite(text: &str, spheres: &[[f32; 4]], origins: &[Origin]) -> Option<String> {
    // A list with no radius has the scene's, which an edit must leave to all of its spheres alike.
    let read = |text: &str| format::spheres(spheres.first().map(|it| it[3])).parse(text, Path::new("")).ok();
    let (lines, layout) = read(text)?.source;
    let starts = line_starts(text);
    let row_at = |line: usize| Some(Row::new(text, *starts.get(line - 1)?, layout.separator));
    let rows: Vec<Row<'_>> = lines.into_iter().map(row_at).collect::<Option<_>>()?;
    let has_commas =
        rows.iter().any(|row| layout.columns.iter().flatten().any(|column| row.cell(column.index).contains(',')));
    let blank = vec![if layout.separator == b' ' { "0" } else { "" }; layout.titles.len()];
    let blank = blank.join(&char::from(layout.separator).to_string());
    let blank = Row::new(&blank, 0, layout.separator);

    let (first, last) = (rows.first()?, rows.last()?);
    let between = rows.windows(2).map(|pair| &text[pair[0].next_line()..pair[1].span.start]);
    let headings: Vec<&str> = [""].into_iter().chain(between).collect();
    let (seats, footing) = seats(origins, &headings);
    let line_break = encoding::line_break(text);
    let mut written = text[..first.span.start].to_owned();
    for ((&sphere, origin), heading) in spheres.iter().zip(origins).zip(seats) {
        let row = origin.and_then(|row| rows.get(row)).unwrap_or(&blank);
        written.extend([&heading, &row.with(sphere, &layout, has_commas), line_break]);
    }
    written.extend([&footing, &text[last.next_line()..]]);
    if last.span.end == text.len() && written.ends_with(line_break) {
        written.truncate(written.len() - line_break.len());
    }

    read(&written)?.rows.into_iter().eq(spheres.iter().copied()).then_some(written)
}

/// Lines between rows stay where they are. Returns those above each new row, and those that now stand below the last.
fn seats(origins: &[Origin], headings: &[&str]) -> (Vec<String>, String) {
    let mut is_kept = vec![false; headings.len()];
    let mut is_first = |row: usize| is_kept.get_mut(row).is_some_and(|kept| !std::mem::replace(kept, true));
    let are_first = Vec::from_iter(origins.iter().map(|origin| origin.is_some_and(&mut is_first)));

    let mut old = headings.iter().zip(is_kept);
    let mut up_to_next_kept = || {
        let mut heading = String::new();
        for (text, is_kept) in old.by_ref() {
            heading += text;
            if is_kept {
                break;
            }
        }
        heading
    };
    let seats = are_first.into_iter().map(|is_first| if is_first { up_to_next_kept() } else { String::new() });
    (seats.collect(), up_to_next_kept())
}

fn line_starts(text: &str) -> Vec<usize> {
    let breaks = text.match_indices(['\r', '\n']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    [0].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect()
}

/// A row as it is written, which a CSV reader does not tell.
struct Row<'a> {
    text: &'a str,
    /// Without the line break.
    span: Range<usize>,
    /// With their quotes and padding.
    cells: Vec<Range<usize>>,
}

impl<'a> Row<'a> {
    fn new(text: &'a str, start: usize, separator: u8) -> Self {
        let (mut cells, mut cell_start, mut is_quoted, mut end) = (Vec::new(), start, false, text.len());
        for (at, byte) in text.bytes().enumerate().skip(start) {
            if byte == b'"' && text.as_bytes()[cell_start] == b'"' {
                is_quoted = !is_quoted;
            } else if byte == separator && !is_quoted {
                cells.push(cell_start..at);
                cell_start = at + 1;
            } else if matches!(byte, b'\r' | b'\n') && !is_quoted {
                end = at;
                break;
            }
        }
        cells.push(cell_start..end);
        cells.retain(|cell| separator != b' ' || !text[cell.clone()].trim().is_empty());
        Self { text, span: start..end, cells }
    }

    fn next_line(&self) -> usize {
        let rest = &self.text[self.span.end..];
        self.span.end + encoding::line_break(rest).len().min(rest.len())
    }

    fn cell(&self, column: usize) -> &'a str {
        self.cells.get(column).map_or("", |cell| &self.text[cell.clone()])
    }

    /// The row with these numbers. A cell that already holds its number is left alone.
    fn with(&self, numbers: [f32; 4], layout: &Layout<4>, has_commas: bool) -> String {
        let mut row = self.text[self.span.clone()].to_owned();
        for (column, cell) in self.cells.iter().enumerate().rev() {
            let mut used = layout.columns.iter().zip(numbers).filter_map(|(used, number)| Some(((*used)?, number)));
            let Some((used, value)) = used.find(|(used, _)| used.index == column) else { continue };
            let written = self.cell(column);
            let old = written.trim_matches(|c: char| c == '"' || c.is_whitespace());
            if number(old).map(|old| old * used.factor + used.summand) != Some(value) {
                let mut new =
                    ((value - used.summand) / used.factor).to_string().replace('.', if has_commas { "," } else { "." });
                if new.as_bytes().contains(&layout.separator) && !written.starts_with('"') {
                    new = format!("\"{new}\"");
                } else {
                    new = written.replacen(old, &new, 1);
                }
                row.replace_range(cell.start - self.span.start..cell.end - self.span.start, &new);
            }
        }
        row
    }
}
