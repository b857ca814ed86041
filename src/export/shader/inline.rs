//! The scene's WGSL, with its numbers in place of its buffers.

use crate::error::Result;
use crate::field::{Purpose, Target};
use crate::scene::{Kind, Scene, Shape};
use crate::settle::Settled;

/// What Direct3D allows a shader's constant arrays, in rows of four numbers.
const MAX_ROWS: usize = 4096;
/// The trails' index is made coarser until it has no more words than this. Each takes a row of its own.
const MOST_CELLS: u64 = 1600;

/// Defines `field` and `tangent`, and has no bindings.
pub(super) fn wgsl(scene: &Scene) -> Result<String> {
    refuse_images(&scene.shapes)?;
    let without_maps = |mut scene: Scene| {
        scene.materials.values_mut().for_each(|material| material.maps = Default::default());
        scene
    };
    let target = Target { coarseness: 4.0, largest_buffer: 4 * MOST_CELLS };
    let program = Settled::new(scene, None)?.with(without_maps)?.program(Purpose::Exporting, target, None)?;
    let rows = program.numbers.len() + program.tables.len() + program.cells.len();
    if rows > MAX_ROWS {
        return Err(scene.settings.origin.file().too_large(format!(
            "a shader can hold {} numbers, and the scene has {}: use less noise, shorter paths or smaller meshes",
            4 * MAX_ROWS,
            4 * rows
        )));
    }
    let code: Vec<&str> = program.wgsl.lines().filter(|line| !line.starts_with("@group")).collect();
    // As bits, since a row may mix floats and integers.
    let row = |[x, y, z, w]: &[u32; 4]| format!("vec4u({x}u, {y}u, {z}u, {w}u)");
    let arrays = [
        constant("numbers", program.numbers.iter().map(row)),
        constant("tables", program.tables.iter().map(row)),
        constant("cells", program.cells.iter().map(|word| format!("{word}u"))),
    ];
    Ok(arrays.concat() + &code.join("\n"))
}

fn refuse_images(shapes: &[Shape]) -> Result<()> {
    shapes.iter().try_for_each(|shape| {
        if shape.kind.image().is_some() || matches!(shape.kind, Kind::SandDrift(_)) {
            let cause = format!("{} reads an image, which a shader with no bindings cannot hold", shape.label());
            return Err(shape.origin.table().invalid(cause));
        }
        refuse_images(shape.kind.children())
    })
}

fn constant(name: &str, items: impl Iterator<Item = String>) -> String {
    format!("const {name} = array({});\n", Vec::from_iter(items).join(", "))
}
