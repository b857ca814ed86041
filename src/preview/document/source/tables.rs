//! Takes tables with a `[[header]]` out of their list, and puts them in.
//!
//! Comments right above a header go with it. Those that an empty line sets apart are headings, and stay where they are.

use toml_edit::{ArrayOfTables, Item, Table, Value};

use super::values::{comments, raw};

/// The heading above a table, and its own comments.
fn above(table: &Table) -> [String; 2] {
    let text = table.decor().prefix().map_or("\n".into(), |prefix| raw(Some(prefix)));
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let own =
        lines.iter().rposition(|line| line.trim().is_empty() && line.ends_with('\n')).map_or(0, |empty| empty + 1);
    [lines[..own].concat(), lines[own..].concat()]
}

fn set_heading(table: &mut Table, heading: &str) {
    let [_, own] = above(table);
    table.decor_mut().set_prefix(format!("{heading}{own}"));
}

pub(super) fn copy(table: &Table) -> Table {
    let mut table = table.clone();
    set_heading(&mut table, "\n");
    table
}

/// Also returns a heading that now has no table below it.
pub(super) fn take(list: &mut ArrayOfTables, index: usize) -> Option<(Table, String)> {
    let (table, [heading, _]) = list.get(index).map(|table| (copy(table), above(table)))?;
    list.remove(index);
    let has_words = |heading: &str| comments(heading).next().is_some();
    let Some(next) = list.get_mut(index) else {
        return Some((table, if has_words(&heading) { heading } else { String::new() }));
    };
    let [below, _] = above(next);
    match (has_words(&heading), has_words(&below)) {
        (true, true) => set_heading(next, &(heading + below.trim_start())),
        (_, false) => set_heading(next, &heading),
        (false, true) => {}
    }
    Some((table, String::new()))
}

/// `parent` is the position in the file of the table that holds the list.
pub(super) fn put(list: &mut ArrayOfTables, index: usize, mut table: Table, parent: Option<isize>) {
    // Tables are written by their positions, and those with the same one in their order.
    let mut last = parent;
    if let Some(earlier) = index.checked_sub(1).and_then(|earlier| list.get_mut(earlier)) {
        visit(earlier, &mut |table| last = last.max(table.position()));
    }
    if let Some(first) = list.get_mut(0).filter(|_| index == 0) {
        set_heading(&mut table, &above(first)[0]);
        set_heading(first, "\n");
        last = first.position();
    }
    visit(&mut table, &mut |table| table.set_position(last));
    list.insert(index, table);
}

pub(super) fn visit(table: &mut Table, visitor: &mut impl FnMut(&mut Table)) {
    visitor(table);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => visit(inner, visitor),
            Item::ArrayOfTables(list) => list.iter_mut().for_each(|inner| visit(inner, visitor)),
            _ => {}
        }
    }
}

/// A remark becomes a comment above the header.
pub(super) fn with_header(item: Item) -> Option<Table> {
    let remark = item.as_value().map(|value| raw(value.decor().suffix()));
    let mut table = item.into_table().ok()?;
    if let Some(remark) = remark.filter(|remark| remark.contains('#')) {
        table.decor_mut().set_prefix(format!("\n{}\n", remark.trim()));
    }
    Some(table)
}

/// Braces have no room for comments, so those of a table become one remark.
pub(super) fn inline(item: Item) -> Option<Value> {
    let Item::Table(mut table) = item else { return item.into_value().ok() };
    let mut spaces = Vec::new();
    visit(&mut table, &mut |table| {
        spaces.extend([table.decor().prefix(), table.decor().suffix()].map(raw));
        for (keys, value) in table.get_values().into_iter().filter(|_| !table.is_dotted()) {
            spaces.extend([keys.last().and_then(|key| key.leaf_decor().prefix()), value.decor().suffix()].map(raw));
        }
    });
    let remark = String::from_iter(spaces.iter().flat_map(|space| comments(space)).flat_map(|line| [" ", line]));
    Some(Value::from(table.into_inline_table()).decorated("", remark))
}
