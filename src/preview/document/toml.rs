//! Writes a draft's changes into the scene's text.

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, RawString, Table, TableLike, Value};

use super::draft::Row;
use super::{Draft, Keys, Layers, Slot, encoding, list};
use crate::scene::{Kind, Motion, Noise, Shape, Swing, Tile, Trail, TrailPath};

/// `text` is what `loaded` was read from.
pub(super) fn rewrite(text: &str, loaded: &Draft, draft: &Draft) -> Option<String> {
    let mut document: DocumentMut = text.replace("\r\n", "\n").parse().ok()?;
    let unchanged = document.to_string();

    let root = document.as_table_mut();
    if !changes(&loaded.scene.settings, &draft.scene.settings).is_empty() {
        let bake = root.entry(&spelling(root, "bake")).or_insert_with(toml_edit::table);
        update(bake, &loaded.scene.settings, &draft.scene.settings)?;
    }
    // The only shapes that a draft can gain are trails, at its end. Against this one, their required keys are changes.
    let blank = Shape::trail(Trail::new(f32::NAN, []));
    for _ in loaded.scene.shapes.len()..draft.scene.shapes.len() {
        append_trail(child(document.as_item_mut(), "shape")?)?;
    }
    for (address, shape) in draft.shapes() {
        let table =
            address.iter().try_fold(document.as_item_mut(), |parent, &index| nth(child(parent, "shape")?, index))?;
        update(table, loaded.shape(&address).unwrap_or(&blank), shape)?;
        if let Kind::Metaballs { file: None, .. } = shape.kind {
            spheres(child(table, "spheres")?.as_array_mut()?, draft, &address);
        }
        for list in Layers::BOTH {
            layers(table, list.key(), &loaded.layers(&address, list), &draft.layers(&address, list))?;
        }
    }

    let mut written = document.to_string();
    if written == unchanged {
        return Some(text.to_owned());
    }
    if !text.ends_with('\n') && written.ends_with('\n') {
        written.pop();
    }
    Some(written.replace('\n', encoding::line_break(text)))
}

fn append_trail(shapes: &mut Item) -> Option<()> {
    let trail = InlineTable::from_iter([("type", "trail")]);
    *shapes = match std::mem::take(shapes) {
        Item::Value(value) => {
            let mut array = value.as_array().cloned().unwrap_or_else(|| Array::from_iter([value]));
            array.push(trail);
            toml_edit::value(array)
        }
        tables => {
            let mut tables = table_list(tables)?;
            tables.push(trail.into_table());
            Item::ArrayOfTables(tables)
        }
    };
    Some(())
}

fn spheres(array: &mut Array, draft: &Draft, address: &[usize]) {
    let spheres = draft.spheres(address);
    list::rearrange(array, &spheres.iter().map(|sphere| sphere.row).collect::<Vec<_>>(), &Array::new().into());
    array.iter_mut().zip(spheres).for_each(|(item, sphere)| assign(item, numbers(&sphere.numbers)));
}

fn layers(shape: &mut Item, key: &str, old: &[(Noise, Row)], new: &[(Noise, Row)]) -> Option<()> {
    let rows: Vec<Row> = new.iter().map(|&(_, row)| row).collect();
    if !rows.iter().eq(old.iter().map(|(_, row)| row)) {
        let shape = shape.as_table_like_mut()?;
        let item = shape.entry(&spelling(shape, key)).or_insert(toml_edit::value(Array::new()));
        *item = match std::mem::take(item) {
            Item::Value(value) => {
                let mut array = value.as_array().cloned().unwrap_or_else(|| Array::from_iter([value]));
                list::rearrange(&mut array, &rows, &InlineTable::new().into());
                toml_edit::value(array)
            }
            tables => {
                let tables = table_list(tables)?;
                let table = |row: &Row| row.and_then(|row| tables.get(row)).cloned().unwrap_or_default();
                Item::ArrayOfTables(rows.iter().map(table).collect())
            }
        };
    }
    // Against this, a new layer's required keys are changes too.
    let blank = Noise::new(f32::NAN, f32::NAN);
    new.iter().enumerate().try_for_each(|(index, (layer, row))| {
        let before = row.and_then(|row| old.get(row)).map_or(&blank, |(layer, _)| layer);
        update(nth(child(shape, key)?, index)?, before, layer)
    })
}

/// A key's new value as one number where that will do, and as a list where the file has one. `None` removes it.
type Change = (&'static str, Option<[Value; 2]>);

fn changes<T: Keys>(old: &T, new: &T) -> Vec<Change> {
    let values =
        |table: &T| -> Vec<Change> { table.clone().keys().iter().map(|(key, slot)| (*key, forms(slot))).collect() };
    let text = |(_, forms): &Change| forms.as_ref().map(|[short, _]| short.to_string());
    values(old).into_iter().zip(values(new)).filter(|(old, new)| text(old) != text(new)).map(|(_, new)| new).collect()
}

fn update<T: Keys>(item: &mut Item, old: &T, new: &T) -> Option<()> {
    for (key, forms) in changes(old, new) {
        let table = item.as_table_like_mut()?;
        let key = spelling(table, key);
        match (table.get_mut(&key).and_then(Item::as_value_mut), forms) {
            (Some(written), Some([short, long])) => assign(written, if written.is_array() { long } else { short }),
            (None, Some([short, _])) => insert(item, &key, short),
            (_, None) => remove(item, &key),
        }
    }
    Some(())
}

fn forms(slot: &Slot<'_>) -> Option<[Value; 2]> {
    let value = match slot {
        Slot::Number(value, _) => number(**value),
        Slot::List(list, _) => numbers(list),
        Slot::PerAxis([first, rest @ ..], _) if rest.iter().all(|other| other == first) => {
            return Some([number(*first), numbers(&vec![*first; 1 + rest.len()])]);
        }
        Slot::PerAxis(list, _) => numbers(list),
        Slot::Whole(count, _) => i64::from(**count).into(),
        Slot::Choice(choice) => choice.words()[choice.index()].into(),
        Slot::Material(name) => name.as_deref()?.into(),
        Slot::OptionalNumber(value) | Slot::Defaulted(value, ..) => number((**value)?),
        Slot::Swing(value) => swing(**value),
        Slot::Path(points) => path(points),
        Slot::Lods(count) => i64::from((**count)?).into(),
        Slot::Tolerances(list) => match list.as_deref()? {
            [only] => number(*only),
            list => numbers(list),
        },
        Slot::Tile(tile) => match (**tile)? {
            Tile::Columns(side) => number(side),
            Tile::Boxes(size) => numbers(&size),
        },
        Slot::Bounds(corners) => (**corners)?.iter().map(|corner| numbers(corner)).collect(),
    };
    Some([value.clone(), value])
}

fn swing(Swing { from, motion }: Swing) -> Value {
    let Some(Motion { to, period, phase }) = motion else { return number(from) };
    let keys =
        [("from", from), ("to", to), ("period", period)].into_iter().chain((phase != 0.0).then_some(("phase", phase)));
    keys.map(|(key, value)| (key, number(value))).collect::<InlineTable>().into()
}

/// One point a line.
fn path(path: &TrailPath) -> Value {
    let mut array = Array::new();
    for &[x, y, z] in &path.points {
        let point = if path.is_from_above { numbers(&[x, z]) } else { numbers(&[x, y, z]) };
        array.push_formatted(point.decorated("\n  ", ""));
    }
    array.set_trailing_comma(true);
    array.set_trailing("\n");
    array.into()
}

/// With the fewest digits that read back as the same float32.
fn number(value: f32) -> Value {
    value.to_string().parse().unwrap_or(f64::from(value)).into()
}

fn numbers(list: &[f32]) -> Value {
    list.iter().copied().map(number).collect()
}

/// Keeps the space and the comments around a value, and the spelling of each number that stays.
fn assign(written: &mut Value, mut new: Value) {
    if let (Value::Array(written), Value::Array(new)) = (&mut *written, &new)
        && written.len() == new.len()
    {
        return written.iter_mut().zip(new).for_each(|(written, new)| assign(written, new.clone()));
    }
    if let (Value::InlineTable(written), Value::InlineTable(new)) = (&mut *written, &new)
        && written.len() == new.len()
        && written.iter().all(|(key, _)| new.contains_key(key))
    {
        return written.iter_mut().for_each(|(key, written)| assign(written, new[key.get()].clone()));
    }
    if let Some(number) = new.as_float() {
        let old = written.as_float().or(written.as_integer().map(|whole| whole as f64));
        if old.is_some_and(|old| old as f32 == number as f32) {
            return;
        }
        if written.is_integer() && number.fract() == 0.0 {
            new = (number as i64).into();
        }
    }
    *new.decor_mut() = written.decor().clone();
    *written = new;
}

fn insert(item: &mut Item, key: &str, mut value: Value) {
    // The space before the closing brace belongs to the last value, and must stay last.
    if let Some((_, last)) = item.as_inline_table_mut().and_then(|table| table.iter_mut().last())
        && let Some(space) = last.decor().suffix().cloned()
    {
        value.decor_mut().set_suffix(space);
        last.decor_mut().set_suffix("");
    }
    item.as_table_like_mut().map(|table| table.insert(key, Item::Value(value)));
}

/// The key's comments move up under the table's header.
fn remove(item: &mut Item, key: &str) {
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or_default().to_owned();
    let keep_comments = |table: &mut Table| {
        let (key, value) = table.get_key_value(key)?;
        let around = text(key.leaf_decor().prefix()) + &text(value.as_value()?.decor().suffix());
        let comments = around.lines().map(str::trim).filter(|line| !line.is_empty());
        let header = comments.fold(text(table.decor().suffix()), |header, comment| header + "\n" + comment);
        table.decor_mut().set_suffix(header);
        Some(())
    };
    item.as_table_mut().and_then(keep_comments);
    item.as_table_like_mut().and_then(|table| table.remove(key));
}

/// Keys are read in any letter case.
fn spelling(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(written, _)| written).find(|written| written.eq_ignore_ascii_case(key)).unwrap_or(key).to_owned()
}

fn child<'a>(item: &'a mut Item, key: &str) -> Option<&'a mut Item> {
    let table = item.as_table_like_mut()?;
    table.get_mut(&spelling(table, key))
}

/// A lone table becomes a list of one.
fn table_list(item: Item) -> Option<ArrayOfTables> {
    match item {
        Item::Table(lone) => Some([lone].into_iter().collect()),
        tables => tables.into_array_of_tables().ok(),
    }
}

/// A lone table is read as a list of one.
fn nth(list: &mut Item, index: usize) -> Option<&mut Item> {
    if list.is_table_like() { Some(list) } else { list.get_mut(index) }
}
