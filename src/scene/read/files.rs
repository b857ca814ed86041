//! The shapes that come from a user's file.

use super::{COUNT, Folder, number};
use crate::error::Result;
use crate::scene::raster::Layout;
use crate::scene::table::{Table, Value};
use crate::scene::{Channel, HeightFile, Kind, Sample, Shape, validate};

pub(super) const HEIGHTMAP_KEYS: [&str; 9] =
    ["file", "size", "height", "channel", "layer", "no_data", "columns", "sample", "byte_order"];

pub(super) fn metaballs(table: &Table<'_>, folder: &Folder) -> Result<Shape> {
    let radius = table.optional("radius", Value::number)?;
    let sphere = |item: Value<'_>| {
        let sphere = match radius {
            Some(radius) if item.list()?.len() == 3 => item.numbers().map(|[x, y, z]| [x, y, z, radius])?,
            _ => item.numbers()?,
        };
        validate::sphere(sphere).map(|()| sphere).map_err(|cause| item.place().invalid(cause))
    };
    validate::sphere([0.0, 0.0, 0.0, radius.unwrap_or(0.0)])
        .map_err(|cause| table.origin().key("radius").invalid(cause))?;
    match (table.get("spheres"), table.get("file")) {
        (Some(list), None) => Ok(Shape::metaballs(list.list()?.map(sphere).collect::<Result<Vec<_>>>()?)),
        (None, Some(file)) => folder.read(file, radius, |input| Shape::read_metaballs(input, radius)),
        _ => Err(table.origin().table().invalid("metaballs need either `spheres` or `file`")),
    }
}

pub(super) fn heightmap(table: &Table<'_>, folder: &Folder) -> Result<Shape> {
    use Channel::{Alpha, Blue, Green, Red, TerrainRgb, Terrarium};
    let channels =
        [("r", Red), ("g", Green), ("b", Blue), ("a", Alpha), ("terrarium", Terrarium), ("terrain-rgb", TerrainRgb)];
    let file = table.required("file")?;
    let (size, height) = (table.optional("size", Value::per_axis)?, table.optional("height", Value::number)?);
    // The pixels are the same at any size and height.
    let unit = HeightFile {
        input: folder.input(file)?,
        size: size.and(Some([1.0; 2])),
        height: height.and(Some(1.0)),
        channel: table.optional("channel", |channel| channel.choice(&channels))?,
        layer: table.optional("layer", Value::text)?.map(str::to_owned),
        no_data: table.optional("no_data", Value::number)?,
        layout: layout(table)?,
    };
    let options = (unit.size, unit.height, unit.channel, unit.layer.clone(), unit.no_data, unit.layout);
    let mut shape = folder.read(file, options, |_| unit.read())?;
    if let Kind::Heightmap { image, height: own } = &mut shape.kind {
        (image.size, *own) = (size.unwrap_or(image.size), height.unwrap_or(*own));
    }
    Ok(shape)
}

pub(super) fn layout(table: &Table<'_>) -> Result<Layout> {
    let samples = [("u8", Sample::U8), ("u16", Sample::U16), ("i16", Sample::I16), ("f32", Sample::F32)];
    Ok(Layout {
        columns: table.optional("columns", |columns| columns.whole(1..COUNT.end))?.map(|columns| columns as usize),
        sample: table.optional("sample", |sample| sample.choice(&samples))?,
        is_big_endian: table.optional("byte_order", |order| order.choice(&[("little", false), ("big", true)]))?,
    })
}

pub(super) fn mesh(table: &Table<'_>, folder: &Folder) -> Result<Shape> {
    folder.read(table.required("file")?, (), Shape::read_mesh)
}

pub(super) fn imprint(table: &Table<'_>, folder: &Folder) -> Result<Shape> {
    let (file, size) = (table.required("file")?, table.required("size")?.per_axis()?);
    let depth = number(table, "depth")?;
    folder.read(file, (size, depth), |input| Shape::read_imprint(input, size, depth))
}

pub(super) fn code(table: &Table<'_>, folder: &Folder) -> Result<Shape> {
    let file = table.required("file")?;
    let mut shape = Shape::read_code(&folder.input(file)?, table.optional("lipschitz", Value::number)?)?;
    if let Some(name) = table.optional("function", Value::text)? {
        shape = shape.function(name.trim());
    }
    match table.optional("uniforms", Value::table)? {
        Some(all) => uniforms(shape, &all, ""),
        None => Ok(shape),
    }
}

/// A table within the table sets a struct's members.
fn uniforms(shape: Shape, table: &Table<'_>, prefix: &str) -> Result<Shape> {
    fn numbers(value: Value<'_>) -> Result<Vec<f64>> {
        match value.is_list() {
            true => Ok(value.each(numbers)?.concat()),
            false => Ok(vec![value.flag().map(f64::from).or_else(|_| value.wide())?]),
        }
    }
    table.entries("uniforms").try_fold(shape, |shape, (name, value)| match value.table() {
        Ok(members) => uniforms(shape, &members, &format!("{prefix}{name}.")),
        Err(_) => Ok(shape.uniform(&format!("{prefix}{name}"), numbers(value)?)),
    })
}
