//! Lists of spheres and of copies, as spreadsheets, simulations and scripts save them.
//!
//! The header decides everything: it is the first row that names the required columns, and the
//! separator is the one that makes it do so. A list of bare rows of numbers needs none.

mod dump;
mod header;
mod number;
mod rows;
mod totals;

use std::path::Path;

use self::header::Column;
use self::number::DecimalMarks;
pub(crate) use self::number::number;
use self::rows::{Row, rows, with_line_feeds};
use super::{Placement, validate};
use crate::error::{Place, Result, Warning};

const SEPARATORS: [u8; 5] = *b",;\t| ";
/// How many rows of title and notes may stand above the header.
const PREAMBLE: usize = 50;
const OPEN_QUOTE: &str = "a quote is opened in this row and not closed, so the next rows would be part of its cell";
/// The last two are those of LAMMPS: not wrapped into its box, and as a share of that.
const AXES: [&[&str]; 3] = [&["x", "xu", "xs", "xsu"], &["y", "yu", "ys", "ysu"], &["z", "zu", "zs", "zsu"]];

/// `radius` is for the rows that have none.
pub(crate) fn spheres(radius: Option<f32>) -> Format<4> {
    Format {
        nouns: ["sphere", "spheres"],
        columns: [AXES[0], AXES[1], AXES[2], &["radius", "radii", "r", "pscale", "diameter", "diam"]],
        defaults: [None, None, None, radius],
        bare_widths: [if radius.is_some() { 3 } else { 4 }, 4],
        unread: &[],
        most_rows: validate::MAX_SPHERES,
        check: validate::sphere,
    }
}

pub(super) const COPIES: Format<10> = Format {
    nouns: ["copy", "`copies`"],
    columns: [
        AXES[0],
        AXES[1],
        AXES[2],
        &["rx", "rotx", "rotationx", "rot0", "rotation0"],
        &["ry", "roty", "rotationy", "rot1", "rotation1"],
        &["rz", "rotz", "rotationz", "rot2", "rotation2"],
        &["scale", "pscale"],
        &["sx", "scalex", "scale0"],
        &["sy", "scaley", "scale1"],
        &["sz", "scalez", "scale2"],
    ],
    defaults: [None, None, None, Some(0.0), Some(0.0), Some(0.0), Some(1.0), Some(1.0), Some(1.0), Some(1.0)],
    bare_widths: [3, 7],
    unread: &["orient", "quat", "qw", "rotw", "rot3", "rotationw", "rotation3"],
    most_rows: validate::MAX_COPIES,
    check: |row| validate::placement(placement(row)),
};

pub(super) fn placement([x, y, z, rx, ry, rz, scale, sx, sy, sz]: [f32; 10]) -> Placement {
    Placement::at([x, y, z]).rotation([rx, ry, rz]).scale([sx, sy, sz].map(|own| own * scale))
}

/// What one kind of list holds.
pub(crate) struct Format<const N: usize> {
    nouns: [&'static str; 2],
    /// The names of each, the best first.
    columns: [&'static [&'static str]; N],
    /// `None` for those that are required, which come first.
    defaults: [Option<f32>; N],
    /// How many columns a list with no header may have.
    bare_widths: [usize; 2],
    /// How the titles of a quaternion start, which would be lost or taken for degrees.
    unread: &'static [&'static str],
    most_rows: usize,
    check: fn([f32; N]) -> Parsed<()>,
}

pub(crate) struct Layout<const N: usize> {
    pub separator: u8,
    pub columns: [Option<Column>; N],
    /// The header's, or as many empty ones as a bare row has cells.
    pub titles: Vec<String>,
    /// How many rows come before the first of numbers.
    skipped: usize,
}

pub(crate) struct List<const N: usize> {
    pub rows: Vec<[f32; N]>,
    /// Where each row starts, and how they are written.
    #[cfg_attr(not(feature = "preview"), expect(dead_code))]
    pub source: (Vec<usize>, Layout<N>),
    pub warnings: Vec<Warning>,
}

/// A failure is its cause.
type Parsed<T> = std::result::Result<T, String>;

impl<const N: usize> Format<N> {
    pub fn parse(&self, text: &str, file: &Path) -> Result<List<N>> {
        let at = |line| Place::new(Some(file), line);
        let ((text, timesteps), [noun, nouns]) = (dump::last_timestep(with_line_feeds(text)), self.nouns);
        let layout = self.layout(&text).map_err(|(line, cause)| at(Some(line)).invalid(cause))?;
        let (mut list, mut lines, mut marks) = (Vec::new(), Vec::new(), DecimalMarks::default());
        // The lines of the totals, and how many of the last rows are statistics.
        let (mut left_out, mut statistics) = (Vec::new(), 0);
        for row in rows(&text, layout.separator).skip(layout.skipped) {
            let invalid = |cause: String| at(Some(row.line)).invalid(cause);
            if row.has_open_quote(layout.separator) {
                return Err(invalid(OPEN_QUOTE.into()));
            } else if self.is_aside(&row, &layout).map_err(invalid)? {
                continue;
            } else if list.len() == self.most_rows {
                return Err(at(Some(row.line)).too_large(format!("a scene lists at most {} {nouns}", self.most_rows)));
            }
            match (totals::is_total(&row), totals::is_statistic(&row), self.numbers(&row, &layout, &mut marks)) {
                (true, ..) | (_, true, Err(_)) => left_out.push(row.line),
                (_, is_statistic, numbers) => {
                    list.push(numbers.map_err(invalid)?);
                    lines.push(row.line);
                    statistics = if is_statistic { statistics + 1 } else { 0 };
                }
            }
        }
        if statistics < list.len() {
            list.truncate(list.len() - statistics);
            left_out.extend(lines.drain(list.len()..));
        }
        if let Some((line, cause)) = marks.doubt(layout.separator) {
            return Err(at(Some(line)).invalid(cause));
        } else if list.is_empty() {
            return Err(at(None).invalid(format!("the list holds no {noun}")));
        } else if totals::ends_in_sum(&list, layout.columns.map(|column| column.is_some())) {
            let cause = format!(
                "this row is the sum of those above it: delete it if it is a total, or move it up if it is a {noun}"
            );
            return Err(at(lines.last().copied()).invalid(cause));
        }
        let totals = left_out
            .first()
            .map(|&line| (Some(line), format!("rows of totals are left out: {} from here on", left_out.len())));
        let frames =
            (timesteps > 1).then(|| (None, format!("the dump has {timesteps} timesteps, and the last is used")));
        let warnings =
            totals.into_iter().chain(frames).map(|(line, message)| Warning { place: at(line), message }).collect();
        Ok(List { rows: list, source: (lines, layout), warnings })
    }

    /// A comment, a row of units, or the header again. A spreadsheet's `#REF!` is no comment.
    fn is_aside(&self, row: &Row, layout: &Layout<N>) -> Parsed<bool> {
        let is_number = |column: &Column| row.cells.get(column.index).and_then(number).is_some();
        if layout.columns[..3].iter().flatten().all(is_number) {
            return Ok(row.is_comment());
        }
        Ok(row.is_comment()
            || row.cells[0].strip_prefix('#').is_some_and(|rest| !rest.ends_with(['!', '?']) && rest != "N/A")
            || header::titles(row, layout.separator) == layout.titles
            || header::is_of_units(row, &layout.columns)?)
    }

    fn layout(&self, text: &str) -> std::result::Result<Layout<N>, (usize, String)> {
        let (names, required) = (self.columns.map(|names| names[0]), self.defaults.partition_point(Option::is_none));
        let wanted = format!("{} and {}", names[..required - 1].join(", "), names[required - 1]);
        let mut complaint = (0, 1, format!("no header names the columns {wanted}"));
        for separator in SEPARATORS {
            let first_rows = Vec::from_iter(rows(text, separator).take(PREAMBLE + 1));
            for (index, row) in first_rows.iter().enumerate().take(PREAMBLE) {
                let titles = header::titles(row, separator);
                let mut columns = self.named_columns(&titles);
                let (named, missing) =
                    (columns.iter().flatten().count(), columns[..required].iter().position(Option::is_none));
                // NumPy writes its header as a comment. Any other comment has no rows of its width under it.
                let mut under = first_rows[index + 1..].iter().filter(|row| !row.is_comment());
                let fits =
                    |row: &Row| row.cells.len() == titles.len() && row.cells.iter().any(|it| number(it).is_some());
                if row.has_open_quote(separator) {
                    complaint = (N, row.line, OPEN_QUOTE.into());
                } else if row.is_comment() && !under.next().is_some_and(fits) {
                    continue;
                } else if missing.is_none() {
                    let checked = self.check_titles(&titles, &columns).and(self.check_unread(&titles));
                    checked
                        .and_then(|()| dump::unscale(text, &titles, &mut columns))
                        .map_err(|cause| (row.line, cause))?;
                    return Ok(Layout { separator, columns, titles, skipped: index + 1 });
                } else if let Some(missing) = missing.filter(|_| named > complaint.0) {
                    let hint = if missing == 3 { ": name one so, or give the shape a `radius` for all" } else { "" };
                    complaint = (named, row.line, format!("the header has no column `{}`{hint}", names[missing]));
                }
            }
        }
        let bare = |separator: u8| {
            let row = rows(text, separator).take(PREAMBLE).find(|row| !row.cells[0].starts_with(['#', '/']))?;
            let (width, is_numbers) = (row.cells.len(), row.cells.iter().all(|cell| number(cell).is_some()));
            let (columns, titles) =
                (std::array::from_fn(|it| (it < width).then(|| Column::plain(it))), vec![String::new(); width]);
            (is_numbers && self.bare_widths.contains(&width)).then_some(Layout {
                separator,
                columns,
                titles,
                skipped: 0,
            })
        };
        SEPARATORS.into_iter().find_map(bare).filter(|_| complaint.0 < 3).ok_or((complaint.1, complaint.2))
    }

    fn check_unread(&self, titles: &[String]) -> Parsed<()> {
        let is_unread =
            |title: &&String| self.unread.iter().any(|start| header::words(title).concat().starts_with(start));
        titles.iter().find(is_unread).map_or(Ok(()), |title| {
            Err(format!("the column `{title}` is of a quaternion: give `rx`, `ry` and `rz` in degrees, or rename it to leave it out"))
        })
    }

    fn numbers(&self, Row { line, cells }: &Row, layout: &Layout<N>, marks: &mut DecimalMarks) -> Parsed<[f32; N]> {
        let width = layout.titles.len();
        if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            let hint = if layout.separator == b',' { ": decimal commas need quotes, or ; between cells" } else { "" };
            return Err(format!("the row has {} cells where {width} are expected{hint}", cells.len()));
        }
        let mut numbers = [0.0; N];
        for (index, value) in numbers.iter_mut().enumerate() {
            let (name, column) = (self.columns[index][0], layout.columns[index]);
            *value = match column.and_then(|it| Some((it, cells.get(it.index).filter(|cell| !cell.is_empty())?))) {
                Some((Column { factor, summand, .. }, cell)) => {
                    marks.note(cell, *line);
                    number(cell).ok_or_else(|| format!("`{name}` must be a number, not {cell:?}"))? * factor + summand
                }
                None => self.defaults[index].ok_or_else(|| format!("`{name}` is missing"))?,
            };
        }
        (self.check)(numbers).map(|()| numbers)
    }
}
