//! A list's text as rows of cells.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::number;

pub(super) const OPEN_QUOTE: &str =
    "a quote is opened in this row and not closed, so the next rows would be part of its cell";

pub(super) struct Row {
    /// Where it starts.
    pub line: usize,
    pub cells: StringRecord,
}

impl Row {
    /// A name may start with `#` too, but not with a space after it.
    pub fn is_comment(&self) -> bool {
        self.cells.get(0).is_some_and(|first| first == "#" || ["# ", "##", "//"].iter().any(|it| first.starts_with(it)))
    }

    /// Whether a quote has taken later rows into one of its cells. A note of several lines holds no rows.
    pub fn has_open_quote(&self, separator: u8) -> bool {
        let is_row = |line: &str| {
            line.split(char::from(separator)).filter_map(|it| number(it.trim_matches([' ', '"']))).count() >= 3
        };
        self.cells.as_slice().contains('\n') && self.cells.iter().any(|cell| cell.lines().skip(1).any(is_row))
    }
}

pub(super) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Those that hold anything.
pub(super) fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    // Flexible rows read from a string cannot fail.
    let records = reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    records.filter_map(move |mut cells| {
        // The reader counts a row from the blank lines before it.
        let start = cells.position()?;
        let blanks = text.as_bytes()[start.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
        let line = start.line() as usize + blanks;
        if separator == b' ' {
            cells = cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        if cells.as_slice().contains('#') {
            cells = without_comment(&cells);
        }
        cells.iter().any(|cell| !cell.is_empty()).then_some(Row { line, cells })
    })
}

/// One that follows a number, as in `0,0,0,1 # the head`.
fn without_comment(cells: &StringRecord) -> StringRecord {
    let before = |cell| str::split_once(cell, '#').map(|(before, _)| before.trim());
    let starts = |(at, cell): (usize, _)| match before(cell)? {
        "" => (at > 0 && cell == "#" && number(&cells[at - 1]).is_some()).then_some((at, None)),
        last => number(last).map(|_| (at, Some(last))),
    };
    let (kept, last) = cells.iter().enumerate().find_map(starts).unwrap_or((cells.len(), None));
    cells.iter().take(kept).chain(last).collect()
}
