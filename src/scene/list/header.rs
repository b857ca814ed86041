//! What the cells of a header mean.

use super::rows::Row;
use super::{Format, Parsed, number};

/// What programs put before an axis to make it a position's: Houdini, ParaView, OVITO and others.
const POSITION: [&str; 12] =
    ["", "p", "t", "pos", "position", "points", "point", "location", "loc", "centre", "center", "coordinates"];
const PLAIN_UNITS: [&str; 11] =
    ["m", "meter", "meters", "metre", "metres", "deg", "degree", "degrees", "°", "unit", "units"];
const PLAIN_REMARKS: [&str; 7] = ["in", "east", "north", "up", "world", "local", "factor"];
const OTHER_UNITS: &str = "mm cm dm km um µm μm nm micron å angstrom in inch inche \" ft ftus usft feet foot ' yd yard \
    mi mile px pixel uu au % percent rad radian";

/// One name of a column. A row's number is the cell times `factor`, plus `summand`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Column {
    pub index: usize,
    pub factor: f32,
    pub summand: f32,
    /// Of the name, among those that its column has. The lowest is used.
    rank: usize,
}

impl Column {
    pub(super) fn plain(index: usize) -> Self {
        Self { index, factor: 1.0, summand: 0.0, rank: 0 }
    }
}

/// A header's cells, without what only marks it as one. A unit that stands alone joins the name before it.
pub(super) fn titles(row: &Row, separator: u8) -> Vec<String> {
    let mut cells = Vec::from_iter(row.cells.iter());
    if separator == b' ' {
        let marks = cells.iter().take_while(|cell| ["#", "%", "//", "ITEM:", "ATOMS"].contains(cell)).count();
        cells.drain(..marks);
    }
    let units_follow = |_: &&str, next: &&str| separator == b' ' && next.starts_with(['(', '[']);
    cells.chunk_by(units_follow).map(|parts| parts.join(" ")).collect()
}

/// Whatever its separator, and without a label such as `columns:`.
pub(super) fn titles_in_comment(row: &Row) -> Vec<String> {
    let text = Vec::from_iter(&row.cells).join(" ");
    let names = text.rsplit(": ").next().unwrap_or_default().split([' ', ',', ';', '|', '\t']);
    titles(&Row { line: row.line, cells: names.filter(|name| !name.is_empty()).collect() }, b' ')
}

impl<const N: usize> Format<N> {
    pub(super) fn named_columns(&self, titles: &[String]) -> [Option<Column>; N] {
        let is_there = |name: &str| titles.iter().any(|title| words(title).concat() == name);
        let has_colours =
            [["g", "b"], ["green", "blue"]].iter().any(|it| it.iter().all(|name| is_there(name))) && !is_there("red");
        let mut found = [None::<Column>; N];
        for (index, title) in titles.iter().enumerate() {
            let Some((column, rank, _)) = self.meaning(title) else { continue };
            let name = self.columns[column].get(rank).copied().unwrap_or_default();
            if !(has_colours && name == "r") && found[column].is_none_or(|known| rank < known.rank) {
                let factor = if name.starts_with("diam") { 0.5 } else { 1.0 };
                found[column] = Some(Column { factor, rank, ..Column::plain(index) });
            }
        }
        found
    }

    /// The column that a title names, the rank of that name, and the words after it.
    fn meaning(&self, title: &str) -> Option<(usize, usize, Vec<String>)> {
        let (all, before_brackets) = (words(title), words(title.split(['(', '[']).next()?).len());
        (1..=all.len().min(4)).rev().find_map(|length| {
            let (name, rest) = (all[..length].concat(), &all[length..]);
            // `x (east)` is x, but `x velocity` is not.
            let mut outside_brackets = rest.iter().take(before_brackets.saturating_sub(length));
            let is_remark =
                outside_brackets.all(|word| PLAIN_UNITS.contains(&&**word) || is_other_unit(word) || word == "factor");
            // As in `X Position`.
            let turned = || self.column(&[&all[1..length], &all[..1]].concat().concat()).filter(|_| all[0].len() == 1);
            let (column, rank) = self.column(&name).or_else(turned).filter(|_| is_remark)?;
            Some((column, rank, rest.to_vec()))
        })
    }

    fn column(&self, name: &str) -> Option<(usize, usize)> {
        let listed = (0..N).find_map(|column| Some((column, self.columns[column].iter().position(|&it| it == name)?)));
        listed.or_else(|| {
            let (start, axis) = name.split_at_checked(name.len().checked_sub(1)?)?;
            // `t0` and `p0` are too short to be sure of, but for Houdini's.
            let axis = "xyz".find(axis).or("012".find(axis).filter(|_| !["", "t"].contains(&start)))?;
            Some((axis, N + POSITION.iter().position(|&it| it == start)?))
        })
    }

    /// Refuses a column that stands twice, or is in a unit that is not metres or degrees.
    pub(super) fn check_titles(&self, titles: &[String], columns: &[Option<Column>]) -> Parsed<()> {
        for title in columns.iter().flatten().map(|column| &titles[column.index]) {
            if titles.iter().filter(|other| other.eq_ignore_ascii_case(title)).count() > 1 {
                return Err(format!("the column `{title}` stands twice"));
            }
            check_unit(title, &self.meaning(title).unwrap_or_default().2)?;
        }
        let is_fourth =
            |title: &&String| ["rw", "rotw", "rot3", "rotationw", "rotation3"].contains(&&*words(title).concat());
        titles.iter().find(is_fourth).filter(|_| !self.hints.is_empty()).map_or(Ok(()), |title| {
            Err(format!("the column `{title}` is of a quaternion: give `rx`, `ry` and `rz` in degrees"))
        })
    }

    /// About a remark that may be a unit, and a column that may have been meant to count.
    pub(super) fn doubts(&self, titles: &[String], columns: &[Option<Column>]) -> Vec<String> {
        let is_read = |index: usize| columns.iter().flatten().any(|column| column.index == index);
        let is_plain = |word: &String| PLAIN_UNITS.contains(&&**word) || PLAIN_REMARKS.contains(&&**word);
        let has_remark = |title: &str| self.meaning(title).is_some_and(|(.., remark)| !remark.iter().all(is_plain));
        let has_hint = |title: &str| words(title).iter().any(|word| self.hints.iter().any(|it| word.starts_with(it)));
        let first = |test: &dyn Fn(usize, &str) -> bool| (0..).zip(titles).find(|&(at, title)| test(at, title));
        let unit = first(&|at, title| is_read(at) && has_remark(title));
        let unread = first(&|at, title| !is_read(at) && has_hint(title));
        let unit =
            unit.map(|(_, title)| format!("the column `{title}` is read as metres or degrees, whatever it says"));
        let unread =
            unread.map(|(_, title)| format!("the column `{title}` is not read: only `rx`, `ry`, `rz` and `scale` are"));
        unit.into_iter().chain(unread).collect()
    }
}

/// Whether a row under the header only gives its units.
pub(super) fn is_of_units(row: &Row, columns: &[Option<Column>]) -> Parsed<bool> {
    let cells = Vec::from_iter(columns.iter().flatten().filter_map(|column| row.cells.get(column.index)));
    let is_unit = |cell: &&str| words(cell).iter().all(|word| PLAIN_UNITS.contains(&&**word) || is_other_unit(word));
    if cells.iter().all(|cell| cell.is_empty()) || !cells.iter().all(|cell| number(cell).is_none() && is_unit(cell)) {
        return Ok(false);
    }
    cells.iter().try_for_each(|cell| check_unit(cell, &words(cell))).map(|()| true)
}

fn check_unit(title: &str, remark: &[String]) -> Parsed<()> {
    // Only at the end is `in` for inches.
    let is_unit = |&(at, word): &(usize, &String)| is_other_unit(word) && (word != "in" || at + 1 == remark.len());
    match remark.iter().enumerate().find(is_unit).map(|(_, unit)| &**unit) {
        None => Ok(()),
        Some(unit) if unit.starts_with("rad") => {
            Err(format!("the column `{title}` is in radians: convert it to degrees"))
        }
        Some("%" | "percent") => Err(format!("the column `{title}` is in per cent: convert it to a factor")),
        Some(_) => Err(format!("the column `{title}` is not in metres: drop the unit, and set the shape's `scale`")),
    }
}

fn is_other_unit(word: &str) -> bool {
    let one = word.strip_suffix('s').filter(|one| one.len() > 1).unwrap_or(word);
    let has_prefix = ["meter", "metre"].iter().any(|metre| one.strip_suffix(metre).is_some_and(|it| it.len() > 3));
    has_prefix || OTHER_UNITS.split(' ').any(|unit| unit == word || unit == one)
}

/// In lower case.
pub(super) fn words(title: &str) -> Vec<String> {
    let title = title.trim_start_matches(['#', '%', '/']).to_lowercase();
    let words = title.split(|letter: char| !letter.is_alphanumeric() && !"°%\"'".contains(letter));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
