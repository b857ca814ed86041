//! Takes items out of a list in square brackets, and puts them in.
//!
//! A remark beside an item goes with it, as its suffix. Lines between items are headings, and stay where they are.

use toml_edit::{Array, Value};

use super::values::raw;

/// The space before an item, or before the closing bracket.
struct Gap {
    /// The rest of the line of the item before.
    remark: String,
    /// Whole lines, each with the break before it.
    heading: String,
    indent: String,
}

impl Gap {
    fn before(array: &Array, index: usize) -> Self {
        let earlier = index.checked_sub(1).and_then(|earlier| array.get(earlier)?.decor().suffix());
        let text = raw(earlier) + &raw(array.get(index).map_or(Some(array.trailing()), |item| item.decor().prefix()));
        let (first, last) = (text.find('\n').unwrap_or(0), text.rfind('\n').unwrap_or(0));
        Self { remark: text[..first].into(), heading: text[first..last].into(), indent: text[last..].into() }
    }

    fn write(self, array: &mut Array, index: usize) {
        let comments = self.remark + &self.heading;
        let is_closed = comments.is_empty() || self.indent.starts_with('\n');
        let text = comments + if is_closed { &self.indent } else { "\n  " };
        if let Some(earlier) = index.checked_sub(1).and_then(|earlier| array.get_mut(earlier)) {
            earlier.decor_mut().set_suffix("");
        }
        match array.get_mut(index) {
            Some(item) => item.decor_mut().set_prefix(text),
            None => array.set_trailing(text),
        }
    }
}

pub(super) fn copy(array: &Array, index: usize) -> Option<Value> {
    Some(array.get(index)?.clone().decorated("", Gap::before(array, index + 1).remark))
}

pub(super) fn take(array: &mut Array, index: usize) -> Option<Value> {
    let (item, before, after) = (copy(array, index)?, Gap::before(array, index), Gap::before(array, index + 1));
    array.remove(index);
    let indent =
        if index == array.len() || index > 0 && after.indent.starts_with('\n') { after.indent } else { before.indent };
    Gap { remark: before.remark, heading: before.heading + &after.heading, indent }.write(array, index);
    Some(item)
}

pub(super) fn put(array: &mut Array, index: usize, item: Value) {
    let (Gap { remark, heading, indent }, is_last) = (Gap::before(array, index), index == array.len());
    let apart = |indent: String| if indent.is_empty() { " ".to_owned() } else { indent };
    let [own, next] = match index.checked_sub(1) {
        Some(earlier) if is_last => [apart(Gap::before(array, earlier).indent), indent],
        _ if is_last => [indent.clone(), indent],
        _ => [indent.clone(), apart(indent)],
    };
    // The first heading is the whole list's.
    let [above, below] = if index == 0 { [heading, String::new()] } else { [String::new(), heading] };
    let after = Gap { remark: raw(item.decor().suffix()), heading: below, indent: next };
    array.insert_formatted(index, item);
    Gap { remark, heading: above, indent: own }.write(array, index);
    after.write(array, index + 1);
}
