//! Moves the net onto the field's surface, decides its border, and gives it back its sharp edges.

mod border;
mod crease;
mod crumb;
mod tip;
mod witness;

use glam::Vec3;

use self::border::Border;
pub(super) use self::witness::Witness;
use super::context::{Context, Seed};
use super::editor::Editor;
use super::extract::Net;
use super::flaw::Places;
use super::surface::{Surface, Vertex};
use crate::error::Result;

/// Normals whose product is under this face each other.
const OPPOSED: f32 = -0.5;

pub(super) struct Fitted {
    pub surface: Surface,
    pub witnesses: Vec<Witness>,
    /// Where a cell holds both sides of a gap or a wall.
    pub crowded: Vec<Vec3>,
    /// Those, and where the surface doubles back along one edge of the net.
    pub hopeless: Places,
}

pub(super) fn fit(context: &Context<'_>, net: Net) -> Result<Fitted> {
    let mut editor = Editor::new(net.surface);
    let crowded = crumb::sweep(context, &mut editor, &net.crowded)?;
    let border = Border::of(&editor);
    let seed = |vertex: &Vertex| Seed { position: vertex.position, sides: vertex.sides, stride: context.voxel() / 2.0 };
    editor.surface.vertices = context.project(&editor.surface.vertices.iter().map(seed).collect::<Vec<_>>())?;

    let if_opposed = |a: u32, b: u32| {
        (editor.vertex(a).normal.dot(editor.vertex(b).normal) < OPPOSED).then(|| editor.vertex(a).position)
    };
    let crowded: Vec<Vec3> = crowded.into_iter().filter_map(|first| if_opposed(first, first + 1)).collect();
    let doubling = editor.triangles_from(0).filter_map(|(_, [a, b, c])| if_opposed(a, b).or_else(|| if_opposed(b, c)));
    let hopeless = Places::new(context.voxel(), doubling.chain(crowded.iter().copied()));

    border.settle(context, &mut editor)?;
    crease::sharpen(context, &mut editor)?;
    let surface = editor.finish();
    let mut tips = tip::missed_tips(context, &surface)?;
    tips.retain(|tip| !hopeless.are_near(tip.position));
    Ok(Fitted { witnesses: witness::witnesses(&surface, &tips), surface, crowded, hopeless })
}
