//! Writes single values and keys, and keeps the spelling and the comments around them.

use toml_edit::{Item, RawString, Table, Value};

pub(super) fn raw(text: Option<&RawString>) -> String {
    text.and_then(RawString::as_str).unwrap_or_default().to_owned()
}

pub(super) fn as_number(value: &Value) -> Option<f32> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64)).map(|number| number as f32)
}

/// With the fewest digits that read back as the same float32.
pub(in crate::preview) fn number(value: f32) -> Value {
    let digits = (value + 0.0).to_string();
    digits.parse::<i64>().map_or_else(|_| digits.parse().unwrap_or(f64::from(value)).into(), Value::from)
}

pub(in crate::preview) fn numbers(list: &[f32]) -> Value {
    list.iter().copied().map(number).collect()
}

/// Each number that stays keeps its spelling. True if anything changed.
pub(super) fn assign(written: &mut Value, mut new: Value) -> bool {
    match (&mut *written, &new) {
        (Value::Array(written), Value::Array(new)) if written.len() == new.len() => {
            return written.iter_mut().zip(new).fold(false, |any, (written, new)| assign(written, new.clone()) | any);
        }
        (Value::String(written), Value::String(new)) if written.value() == new.value() => return false,
        (Value::Boolean(written), Value::Boolean(new)) if written.value() == new.value() => return false,
        // A seed has more digits than float32.
        (Value::Integer(written), Value::Integer(new)) if written.value() == new.value() => return false,
        (Value::Integer(_), Value::Integer(_)) => {}
        (written, _) if as_number(written).is_some_and(|old| Some(old) == as_number(&new)) => return false,
        _ => {}
    }
    *new.decor_mut() = written.decor().clone();
    *written = new;
    true
}

pub(super) fn insert(table: &mut Item, key: &str, mut item: Item) {
    // The space before the closing brace belongs to the last value, and must stay last.
    if let Some((_, last)) = table.as_inline_table_mut().and_then(|table| table.iter_mut().last())
        && let (Some(space), Some(value)) = (last.decor().suffix().cloned(), item.as_value_mut())
    {
        value.decor_mut().set_suffix(space);
        last.decor_mut().set_suffix("");
    }
    table.as_table_like_mut().map(|table| table.insert(key, item));
}

/// The key's comments move up under the table's header.
pub(super) fn remove(table: &mut Item, key: &str) {
    let keep_comments = |table: &mut Table| {
        let (key, value) = table.get_key_value(key)?;
        let around = raw(key.leaf_decor().prefix()) + &raw(value.as_value()?.decor().suffix());
        let header = comments(&around).fold(raw(table.decor().suffix()), |header, comment| header + "\n" + comment);
        table.decor_mut().set_suffix(header);
        Some(())
    };
    table.as_table_mut().and_then(keep_comments);
    let removed = table.as_table_like_mut().and_then(|table| table.remove(key));
    let space = removed.as_ref().and_then(Item::as_value).map(|value| raw(value.decor().suffix())).unwrap_or_default();
    if let Some((_, last)) = table.as_inline_table_mut().and_then(|table| table.iter_mut().last()) {
        let own = raw(last.decor().suffix());
        if own.is_empty() && !space.is_empty() {
            last.decor_mut().set_suffix(space);
        }
    }
}

/// Those in the space between two values.
pub(super) fn comments(space: &str) -> impl Iterator<Item = &str> {
    space.lines().map(str::trim).filter(|line| !line.is_empty())
}
