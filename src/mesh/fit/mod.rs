//! Moves the net onto the field's surface, decides its border, and gives it back its sharp edges.

mod border;
mod crease;

use self::border::Border;
use super::context::{Context, Seed};
use super::editor::Editor;
use super::surface::{Surface, Vertex};
use crate::error::Result;

pub(super) fn fit(context: &Context<'_>, net: Surface) -> Result<Surface> {
    let mut editor = Editor::new(net);
    let border = Border::of(&editor);
    let seed = |vertex: &Vertex| Seed { position: vertex.position, sides: vertex.sides, stride: context.voxel() / 2.0 };
    editor.surface.vertices = context.project(&editor.surface.vertices.iter().map(seed).collect::<Vec<_>>())?;
    border.settle(context, &mut editor)?;
    crease::sharpen(context, &mut editor)?;
    Ok(editor.finish())
}
