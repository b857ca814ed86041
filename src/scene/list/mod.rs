//! Lists of spheres and of copies, as spreadsheets, simulations and scripts save them.
//!
//! The header decides everything: it is the first row that names the required columns, and the
//! separator is the one that makes it do so. A list of bare rows of numbers needs none.

mod dump;
mod header;
mod layout;
mod number;
mod rows;
mod totals;

use std::path::Path;

use self::header::Column;
pub(crate) use self::layout::Layout;
use self::number::DecimalMarks;
pub(crate) use self::number::number;
use self::rows::{OPEN_QUOTE, Row, rows, with_line_feeds};
use self::totals::Totals;
use super::{Placement, validate};
use crate::error::{Place, Result, Warning};

/// The last two are those of LAMMPS: not wrapped into its box, and as a share of that.
const AXES: [&[&str]; 3] = [&["x", "xu", "xs", "xsu"], &["y", "yu", "ys", "ysu"], &["z", "zu", "zs", "zsu"]];

/// `radius` is for the rows that have none.
pub(crate) fn spheres(radius: Option<f32>) -> Format<4> {
    Format {
        nouns: ["sphere", "spheres"],
        columns: [AXES[0], AXES[1], AXES[2], &["radius", "radii", "r", "pscale", "diameter", "diam"]],
        defaults: [None, None, None, radius],
        bare_widths: [if radius.is_some() { 3 } else { 4 }, 4],
        hints: &[],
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
        &["rx", "rotx", "rotationx", "rotationeulerx", "rot0", "rotation0"],
        &["ry", "roty", "rotationy", "rotationeulery", "rot1", "rotation1"],
        &["rz", "rotz", "rotationz", "rotationeulerz", "rot2", "rotation2"],
        &["scale", "pscale"],
        &["sx", "scalex", "scale0"],
        &["sy", "scaley", "scale1"],
        &["sz", "scalez", "scale2"],
    ],
    defaults: [None, None, None, Some(0.0), Some(0.0), Some(0.0), Some(1.0), Some(1.0), Some(1.0), Some(1.0)],
    bare_widths: [3, 7],
    hints: &["rot", "yaw", "pitch", "roll", "angle", "heading", "orient", "quat", "qw", "scal", "scae", "size"],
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
    /// How the words start that suggest that a column was meant to be read.
    hints: &'static [&'static str],
    most_rows: usize,
    check: fn([f32; N]) -> Parsed<()>,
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
        let (mut totals, mut left_out, mut has_ids) =
            (Totals::new(layout.columns.map(|it| it.is_some())), Vec::new(), false);
        for row in rows(&text, layout.separator).skip(layout.skipped) {
            let invalid = |cause: String| at(Some(row.line)).invalid(cause);
            if row.has_open_quote(layout.separator) {
                return Err(invalid(OPEN_QUOTE.into()));
            } else if self.is_aside(&row, &layout, has_ids).map_err(invalid)? {
                continue;
            } else if list.len() == self.most_rows {
                return Err(at(Some(row.line)).too_large(format!("a scene lists at most {} {nouns}", self.most_rows)));
            }
            let numbers = self.numbers(&row, &layout, &mut marks);
            if totals.is_summary(&row, numbers.as_ref().ok()) {
                left_out.push(row.line);
            } else {
                list.push(numbers.map_err(invalid)?);
                lines.push(row.line);
                has_ids = number(&row.cells[0]).is_some();
            }
        }
        dump::check_count(&text, list.len()).map_err(|cause| at(None).invalid(cause))?;
        if let Some((line, cause)) = marks.doubt(layout.separator) {
            return Err(at(Some(line)).invalid(cause));
        } else if list.is_empty() {
            return Err(at(None).invalid(format!("the list holds no {noun}")));
        } else if totals.ends_in_sum(&list) {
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
        let doubts = self.doubts(&layout.titles, &layout.columns).into_iter().map(|it| (Some(layout.line), it));
        let all = totals.into_iter().chain(frames).chain(doubts);
        let warnings = all.map(|(line, message)| Warning { place: at(line), message }).collect();
        Ok(List { rows: list, source: (lines, layout), warnings })
    }

    /// A comment, a row of units, or the header again. `#4` is a name unless the rows start with numbers, and a
    /// spreadsheet's `#REF!` is a fault.
    fn is_aside(&self, row: &Row, layout: &Layout<N>, has_ids: bool) -> Parsed<bool> {
        let is_number = |column: &Column| row.cells.get(column.index).and_then(number).is_some();
        let is_marked = row.cells[0].strip_prefix('#').is_some_and(|rest| !rest.ends_with(['!', '?']) && rest != "N/A");
        if layout.columns[..3].iter().flatten().all(is_number) {
            return Ok(row.is_comment() || (is_marked && has_ids));
        }
        Ok(row.is_comment()
            || is_marked
            || header::titles(row, layout.separator) == layout.titles
            || header::is_of_units(row, &layout.columns)?)
    }

    fn numbers(&self, Row { line, cells }: &Row, layout: &Layout<N>, marks: &mut DecimalMarks) -> Parsed<[f32; N]> {
        let width = layout.titles.len();
        // Between spaces no cell is empty, so those after a missing one would shift.
        if cells.iter().skip(width).any(|cell| !cell.is_empty()) || (layout.separator == b' ' && cells.len() < width) {
            let hint = match layout.separator {
                b',' => ": decimal commas need quotes, or ; between cells",
                b' ' => ": a name with a space in it needs quotes",
                _ => "",
            };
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
