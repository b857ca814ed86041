//! The shapes that follow a `path`.

use super::{Folder, number};
use crate::error::Result;
use crate::scene::table::{Table, Value};
use crate::scene::{Road, Shape, Trail, trail};

pub(super) fn trail(table: &Table<'_>, _: &Folder) -> Result<Shape> {
    let (path, radius) = (points(table.required("path")?)?, number(table, "radius")?);
    let [depth, rim] = ["depth", "rim"].map(|key| table.optional(key, Value::number));
    Ok(Shape::trail(Trail { path, radius, depth: depth?, rim: rim? }))
}

pub(super) fn road(table: &Table<'_>, _: &Folder) -> Result<Shape> {
    let mut road = Road::along(number(table, "width")?, points(table.required("path")?)?);
    let setters: [(_, fn(_, _) -> _); 4] =
        [("shoulder", Road::shoulder), ("grade", Road::grade), ("bank", Road::bank), ("depth", Road::depth)];
    for (key, set) in setters {
        road = table.optional(key, Value::number)?.into_iter().fold(road, set);
    }
    Ok(Shape::road(table.optional("fill", Value::text)?.into_iter().fold(road, Road::fill)))
}

pub(super) fn tube(table: &Table<'_>, _: &Folder) -> Result<Shape> {
    let radius = table.optional("radius", Value::number)?;
    let point = |item: Value<'_>| match (item.list().map(|list| list.len()), radius) {
        (Ok(4), _) => item.numbers(),
        (Ok(3), Some(radius)) => item.numbers().map(|[x, y, z]| [x, y, z, radius]),
        _ => Err(item.must_be("a list of [x, y, z, radius] points, or of [x, y, z] points with a `radius` beside it")),
    };
    Ok(Shape::tube(table.required("path")?.each(point)?))
}

fn points(path: Value<'_>) -> Result<trail::Path> {
    let flat = |point: Value<'_>| point.numbers().map(|[x, z]| [x, 0.0, z]);
    match path.list()?.next().and_then(|first| first.list().ok()).map(|first| first.len()) {
        Some(2) => Ok(trail::Path { points: path.each(flat)?, is_from_above: true }),
        Some(3) => Ok(trail::Path { points: path.each(Value::numbers)?, is_from_above: false }),
        _ => Err(path.must_be("a list of [x, z] points, or of [x, y, z] points")),
    }
}
