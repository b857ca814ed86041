//! Finds a list's header, and with it the separator and the columns.

use super::header::{self, Column};
use super::rows::{OPEN_QUOTE, Row, rows};
use super::{Format, dump, number};

const SEPARATORS: [u8; 5] = *b",;\t| ";
/// How many rows of title and notes may stand above the header.
const PREAMBLE: usize = 50;

pub(crate) struct Layout<const N: usize> {
    pub separator: u8,
    pub columns: [Option<Column>; N],
    /// The header's, or as many empty ones as a bare row has cells.
    pub titles: Vec<String>,
    /// How many rows come before the first of numbers, and the line of the last of them.
    pub(super) skipped: usize,
    pub(super) line: usize,
}

impl<const N: usize> Format<N> {
    /// A failure is its line and its cause.
    pub(super) fn layout(&self, text: &str) -> Result<Layout<N>, (usize, String)> {
        let (names, required) = (self.columns.map(|names| names[0]), self.defaults.partition_point(Option::is_none));
        let wanted = format!("{} and {}", names[..required - 1].join(", "), names[required - 1]);
        // With how many columns the row named. One that names a position rules out that the list is bare.
        let mut complaint = (0, 1, format!("no header names the columns {wanted}"));
        for separator in SEPARATORS {
            let first_rows = Vec::from_iter(rows(text, separator).take(PREAMBLE + 1));
            for (index, row) in first_rows.iter().enumerate().take(PREAMBLE) {
                // NumPy writes its header as a comment. Any other comment has no rows of its width under it.
                let under = first_rows[index + 1..].iter().find(|row| !row.is_comment());
                let fits = |titles: &Vec<String>| {
                    under.is_some_and(|it| {
                        it.cells.len() == titles.len() && it.cells.iter().any(|it| number(it).is_some())
                    })
                };
                let titles = Some(header::titles(row, separator)).filter(|titles| !row.is_comment() || fits(titles));
                let titles = titles.unwrap_or_else(|| header::titles_in_comment(row));
                let mut columns = self.named_columns(&titles);
                let (named, line) = (columns.iter().flatten().count(), row.line);
                let cause = match columns[..required].iter().position(Option::is_none) {
                    _ if row.has_open_quote(separator) => {
                        complaint = (N + 1, line, OPEN_QUOTE.into());
                        continue;
                    }
                    _ if row.is_comment() && !fits(&titles) => {
                        "this comment names columns, but not those of the rows: \
                        write a header with one name for each"
                            .into()
                    }
                    Some(3) => {
                        "the header has no column `radius`: name one so, or give the shape a `radius` for all".into()
                    }
                    Some(missing) => format!("the header has no column `{}`", names[missing]),
                    None => {
                        self.check_titles(&titles, &columns).map_err(|cause| (line, cause))?;
                        dump::unscale(text, &titles, &mut columns).map_err(|cause| (line, cause))?;
                        return Ok(Layout { separator, columns, titles, skipped: index + 1, line });
                    }
                };
                if named > complaint.0 && (named >= 3 || !row.is_comment()) {
                    complaint = (named, line, cause);
                }
            }
        }
        let bare = SEPARATORS.into_iter().find_map(|separator| self.bare_layout(text, separator));
        bare.filter(|_| complaint.0 < 3).ok_or((complaint.1, complaint.2))
    }

    fn bare_layout(&self, text: &str, separator: u8) -> Option<Layout<N>> {
        let Row { cells, line } =
            rows(text, separator).take(PREAMBLE).find(|row| !row.cells[0].starts_with(['#', '/']))?;
        let is_bare = self.bare_widths.contains(&cells.len()) && cells.iter().all(|cell| number(cell).is_some());
        let columns = std::array::from_fn(|index| (index < cells.len()).then(|| Column::plain(index)));
        is_bare.then(|| Layout { separator, columns, titles: vec![String::new(); cells.len()], skipped: 0, line })
    }
}
