//! The scene's WGSL, with its numbers in place of its buffers.

use crate::error::Result;
use crate::field::{Program, Purpose};
use crate::scene::{Kind, Scene, Shape};

/// Each is a few statements, and every sample meets them all.
const MAX_SPHERES: usize = 256;
/// What Direct3D allows a shader's constant arrays, in rows of four numbers.
const MAX_ROWS: usize = 4096;

/// Defines `field` and `tangent`, and has no bindings.
pub(super) fn wgsl(scene: &Scene) -> Result<String> {
    scene.validate()?;
    let (mut scene, mut spheres) = (scene.clone(), 0);
    scene.shapes = spelled_out(&scene.shapes, &mut spheres)?;
    scene.materials.values_mut().for_each(|material| material.maps = Default::default());
    let program = Program::new(&scene, Purpose::BakingInHardware)?;
    if program.numbers.len() + program.tables.len() > MAX_ROWS {
        return Err(scene.settings.origin.file().too_large(format!(
            "a shader can hold {} numbers, and the scene has {}: use fewer shapes, or shorter trails",
            4 * MAX_ROWS,
            4 * (program.numbers.len() + program.tables.len())
        )));
    }
    let code: Vec<&str> = program.wgsl.lines().filter(|line| !line.starts_with("@group")).collect();
    let arrays = [constant("numbers", &program.numbers), constant("tables", &program.tables)].concat();
    // Only sphere lists read `cells`.
    Ok(format!("{arrays}const cells = array(0u);\n{}", with_literals(&code.join("\n"), &program.numbers)))
}

/// Turns each list into one shape a sphere, which is the same fold with no octree.
fn spelled_out(shapes: &[Shape], count: &mut usize) -> Result<Vec<Shape>> {
    let mut spelled = Vec::new();
    for shape in shapes {
        let with = |kind| Shape { kind, ..shape.clone() };
        match &shape.kind {
            Kind::Metaballs { spheres, .. } => {
                *count += spheres.len();
                if *count > MAX_SPHERES {
                    return Err(shape.origin.table().too_large(format!(
                        "with {}, the lists have {count} spheres, and a shader can hold {MAX_SPHERES}",
                        shape.label()
                    )));
                }
                let ball = |&[x, y, z, radius]: &[f32; 4]| vec![Shape::sphere(radius).position([x, y, z])];
                spelled.extend(spheres.iter().map(|sphere| with(Kind::Group { shapes: ball(sphere) })));
            }
            Kind::Group { shapes } => spelled.push(with(Kind::Group { shapes: spelled_out(shapes, count)? })),
            &Kind::Morph { ref shapes, amount } => {
                let (a, b) = (spelled_out(&shapes[..1], count)?, spelled_out(&shapes[1..], count)?);
                spelled.push(with(Kind::Morph { shapes: Box::new([a, b].map(Shape::group)), amount }));
            }
            kind if kind.image().is_some() => {
                let cause = format!("{} reads an image, which a shader with no bindings cannot hold", shape.label());
                return Err(shape.origin.table().invalid(cause));
            }
            _ => spelled.push(shape.clone()),
        }
    }
    Ok(spelled)
}

/// As bits, since a row may mix floats and integers.
fn constant(name: &str, rows: &[[u32; 4]]) -> String {
    let rows: Vec<String> = rows.iter().map(|[x, y, z, w]| format!("vec4u({x}u, {y}u, {z}u, {w}u)")).collect();
    format!("const {name} = array({});\n", rows.join(", "))
}

/// Replaces each `number(7u)` by that row's floats.
fn with_literals(code: &str, numbers: &[[u32; 4]]) -> String {
    const CALL: &str = "number(";
    let literal = |after: &str| {
        let (row, rest) = after.split_once("u)")?;
        let row = numbers.get(row.parse::<usize>().ok()?)?.map(f32::from_bits);
        let [x, y, z, w] = Some(row).filter(|row| row.iter().all(|&number| number == 0.0 || number.is_normal()))?;
        Some(format!("vec4f({x:?}, {y:?}, {z:?}, {w:?}){rest}"))
    };
    let mut pieces = code.split(CALL);
    let mut inlined = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_own_word = !inlined.ends_with(|last: char| last == '_' || last.is_alphanumeric());
        inlined += &literal(piece).filter(|_| is_own_word).unwrap_or_else(|| format!("{CALL}{piece}"));
    }
    inlined
}
