//! The keys that make one shape stand for many.

use super::{COUNT, Folder, number_or_zero, seed};
use crate::error::Result;
use crate::scene::copies::{Listed, Repeat};
use crate::scene::table::{Table, Value};
use crate::scene::{Landing, Placement, Scatter, Shape, material, validate};

pub(super) const KEYS: [&str; 5] = ["copies", "scatter", "repeat", "mirror", "drop"];

pub(super) fn copied(mut shape: Shape, table: &Table<'_>, folder: &Folder) -> Result<Shape> {
    if let Some(list) = table.get("copies") {
        shape = match list.text() {
            Ok(_) => shape.listed(folder.read(list, (), Listed::read)?),
            Err(_) => shape.copies(list.each(placement)?),
        };
    }
    let copies = &mut shape.copies;
    copies.scatter = table.optional("scatter", |it| scatter(&it.table()?, folder))?.map(Box::new);
    copies.repeat = table.optional("repeat", |it| repeat(&it.table()?))?;
    copies.mirror = table.optional("mirror", mirror)?.unwrap_or_default();
    copies.landing = table.optional("drop", landing)?;
    Ok(shape)
}

fn placement(item: Value<'_>) -> Result<Placement> {
    let expected =
        "a CSV file's name, or a list such as [{ position = [1, 0, 2] }, { position = [4, 0, 0], scale = 2 }]";
    let table = item.table().map_err(|_| item.must_be(expected))?;
    table.allow(&["position", "rotation", "scale"], "a copy")?;
    let plain = Placement::at(table.optional("position", Value::numbers)?.unwrap_or_default());
    let placement = Placement {
        rotation: table.optional("rotation", Value::numbers)?.unwrap_or(plain.rotation),
        scale: table.optional("scale", Value::per_axis)?.unwrap_or(plain.scale),
        ..plain
    };
    validate::placement(placement).map(|()| placement).map_err(|cause| item.place().invalid(cause))
}

fn repeat(table: &Table<'_>) -> Result<Repeat> {
    table.allow(&["count", "step", "turn"], "`repeat`")?;
    Ok(Repeat {
        count: table.required("count")?.whole(COUNT)? as u32,
        step: table.optional("step", Value::numbers)?.unwrap_or_default(),
        turn: number_or_zero(table, "turn")?,
        origin: table.origin(),
    })
}

fn mirror(value: Value<'_>) -> Result<[bool; 3]> {
    let letters = value.each(Value::text)?.concat().to_lowercase().replace([' ', ','], "");
    let axes = ['x', 'y', 'z'].map(|axis| letters.contains(axis));
    let is_plain = axes.iter().filter(|&&is_named| is_named).count() == letters.len();
    if is_plain { Ok(axes) } else { Err(value.must_be("some of the letters x, y and z, each once, such as \"xz\"")) }
}

fn landing(value: Value<'_>) -> Result<Option<Landing>> {
    if !value.is_table() {
        let is_dropped = value.flag().map_err(|_| value.must_be("true, false, or a table such as { sink = 0.2 }"))?;
        return Ok(is_dropped.then(Landing::new));
    }
    let table = &value.table()?;
    table.allow(&["sink", "tilt"], "`drop`")?;
    let tilt = table.optional("tilt", |tilt| tilt.flag().map(f32::from).or_else(|_| tilt.number()))?;
    Ok(Some(Landing::new().sink(number_or_zero(table, "sink")?).tilt(tilt.unwrap_or(0.0))))
}

fn scatter(table: &Table<'_>, folder: &Folder) -> Result<Scatter> {
    let keys = ["count", "density", "region", "spacing", "scale", "turn", "seed", "slope", "height", "avoid", "mask"];
    table.allow(&keys, "`scatter`")?;
    let mut plain = match (table.get("count"), table.get("density")) {
        (Some(count), None) => Scatter::count(count.whole(COUNT)? as u32),
        (None, Some(density)) => Scatter::density(density.number()?),
        _ => return Err(table.origin().table().invalid("`scatter` needs either `count` or `density`")),
    };
    if let Some(file) = table.get("mask") {
        plain.mask = Some(folder.read(file, (), Scatter::read_mask)?);
    }
    let avoid = table.optional("avoid", |names| names.each(Value::text))?.unwrap_or_default();
    Ok(Scatter {
        region: table.optional("region", |corners| corners.pair("two corners, [[x, z], [x, z]]"))?,
        spacing: number_or_zero(table, "spacing")?,
        scale: table.optional("scale", Value::per_axis)?.unwrap_or(plain.scale),
        turn: table.optional("turn", turn)?.unwrap_or(plain.turn),
        seed: seed(table)?,
        slope: table.optional("slope", Value::numbers)?,
        height: table.optional("height", Value::numbers)?,
        avoid: avoid.into_iter().map(material::key).collect(),
        origin: table.origin(),
        ..plain
    })
}

fn turn(range: Value<'_>) -> Result<[[f32; 3]; 2]> {
    match range.each(Ok)?.first().is_some_and(|first| first.is_list()) {
        true => range.pair("a range about Y, or about each axis as [[x, y, z], [x, y, z]]"),
        false => Ok(range.per_axis()?.map(|degrees| [0.0, degrees, 0.0])),
    }
}
