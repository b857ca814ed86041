//! Where the comments of a list go when its items are added, removed or reordered.
//!
//! A remark beside an item goes with it. Lines between items are headings, and stay where they are.

use toml_edit::{Array, RawString, Value};

use super::draft::Row;

/// One item of the new list.
pub(super) struct Seat {
    pub heading: String,
    /// The row whose remark it takes. Neither a new item nor a copy takes any.
    pub remark: Row,
}

/// Shares out the headings above the old rows. Also returns those that now stand below the last item.
pub(super) fn seats(rows: &[Row], headings: &[&str]) -> (Vec<Seat>, String) {
    let mut is_kept = vec![false; headings.len()];
    let is_first =
        |&row: &usize, is_kept: &mut [bool]| is_kept.get_mut(row).is_some_and(|kept| !std::mem::replace(kept, true));
    let remarks: Vec<Row> = rows.iter().map(|row| row.filter(|row| is_first(row, &mut is_kept))).collect();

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
    let seat = |remark: Row| Seat { heading: remark.map(|_| up_to_next_kept()).unwrap_or_default(), remark };
    (remarks.into_iter().map(seat).collect(), up_to_next_kept())
}

/// The space between two items of a TOML array.
#[derive(Clone, Copy, Default)]
struct Gap<'a> {
    /// The rest of the line of the item before.
    remark: &'a str,
    /// Whole lines, each with the break before it.
    heading: &'a str,
    indent: &'a str,
}

impl<'a> Gap<'a> {
    fn new(text: &'a str) -> Self {
        let (first, last) = (text.find('\n').unwrap_or(0), text.rfind('\n').unwrap_or(0));
        Self { remark: &text[..first], heading: &text[first..last], indent: &text[last..] }
    }
}

/// Rebuilds an array from its own items, with `blank` for each new one.
pub(super) fn rearrange(array: &mut Array, rows: &[Row], blank: &Value) {
    if rows.iter().copied().eq((0..array.len()).map(Some)) {
        return;
    }
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or_default().to_owned();
    let mut spaces = vec![String::new()];
    for item in array.iter() {
        spaces.last_mut().into_iter().for_each(|space| *space += &text(item.decor().prefix()));
        spaces.push(text(item.decor().suffix()));
    }
    spaces.last_mut().into_iter().for_each(|space| *space += &text(Some(array.trailing())));
    let gaps: Vec<Gap<'_>> = spaces.iter().map(|space| Gap::new(space)).collect();
    let (before_items, closing) = (&gaps[..array.len()], gaps[array.len()]);
    let (seats, footing) = seats(rows, &before_items.iter().map(|gap| gap.heading).collect::<Vec<_>>());

    let own_line = gaps.iter().map(|gap| gap.indent).find(|indent| indent.starts_with('\n')).unwrap_or("\n");
    let space = |comments: String, indent: &str| match comments.is_empty() || indent.starts_with('\n') {
        true => comments + indent,
        false => comments + own_line,
    };
    let mut remark = gaps[0].remark;
    let mut items = Vec::new();
    for (index, (row, seat)) in rows.iter().zip(seats).enumerate() {
        let indent = before_items.get(index).or(before_items.last()).map_or("", |gap| gap.indent);
        let indent = if indent.is_empty() && index >= array.len().max(1) { " " } else { indent };
        let item = row.and_then(|row| array.get(row)).unwrap_or(blank).clone();
        items.push(item.decorated(space(remark.to_owned() + &seat.heading, indent), ""));
        remark = seat.remark.map_or("", |row| gaps[row + 1].remark);
    }
    array.clear();
    items.into_iter().for_each(|item| array.push_formatted(item));
    array.set_trailing(space([remark, &footing, closing.heading].concat(), closing.indent));
}
