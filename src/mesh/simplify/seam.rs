//! Makes a simplified tile fit its neighbours: its seams get just the held vertices, and no chords.
//!
//! A chord is an inner edge between two vertices of one side. The neighbour could have the same
//! one, and four triangles would meet there.

use crate::error::Result;
use crate::mesh::context::{Context, Seed};
use crate::mesh::editor::{Edit, Editor};
use crate::mesh::surface::{Hold, Surface, edges};
use crate::mesh::tile::Sides;

pub(super) fn tidy(context: &Context<'_>, surface: Surface, tolerance: f32) -> Result<Surface> {
    if !surface.vertices.iter().any(|vertex| vertex.sides.any()) {
        return Ok(surface);
    }
    let mut editor = Editor::new(surface);
    remove_chords(context, &mut editor, tolerance)?;
    for index in 0..editor.surface.vertices.len() as u32 {
        let vertex = editor.vertex(index);
        if vertex.hold == Hold::Free && vertex.sides.meets(context.tile.seams) {
            remove_vertex(context, &mut editor, index, tolerance)?;
        }
    }
    Ok(editor.finish())
}

fn remove_chords(context: &Context<'_>, editor: &mut Editor, tolerance: f32) -> Result<()> {
    let is_chord = |&[a, b]: &[u32; 2]| {
        a < b && editor.vertex(a).sides.meets(editor.vertex(b).sides) && editor.left_of(b, a).is_some()
    };
    let mut chords: Vec<[u32; 2]> = editor.surface.triangles.iter().copied().flat_map(edges).filter(is_chord).collect();
    // A chord behind another can only be flipped after it.
    loop {
        let before = chords.len();
        chords.retain(|&[a, b]| {
            let flip = editor.flip(a, b).filter(|flip| editor.agreement(flip) > 0.0 && editor.allows(flip));
            flip.map(|flip| editor.apply(&flip)).is_none()
        });
        if chords.len() == before {
            return split(context, editor, &chords, tolerance);
        }
        chords.reverse();
    }
}

fn remove_vertex(context: &Context<'_>, editor: &mut Editor, vertex: u32, tolerance: f32) -> Result<()> {
    let best = |editor: &Editor| -> Option<Edit> {
        let collapses = editor.along_border(vertex).filter_map(|to| editor.collapse(vertex, to));
        collapses.filter(|edit| editor.allows(edit)).max_by(|a, b| editor.agreement(a).total_cmp(&editor.agreement(b)))
    };
    if best(editor).is_none() {
        // Among new neighbours that no one else knows, a collapse cannot double an edge.
        let spokes = editor.around(vertex).filter(|wedge| editor.left_of(wedge.next, vertex).is_some());
        split(context, editor, &spokes.map(|wedge| [vertex, wedge.next]).collect::<Vec<_>>(), tolerance)?;
    }
    if let Some(edit) = best(editor) {
        editor.apply(&edit);
    }
    Ok(())
}

/// Each new vertex leans away from the side that its edge lies in.
fn split(context: &Context<'_>, editor: &mut Editor, inner_edges: &[[u32; 2]], tolerance: f32) -> Result<()> {
    let seed = |&[a, b]: &[u32; 2]| {
        let [from, to] = [a, b].map(|end| editor.vertex(end));
        let side = from.sides.shared(to.sides);
        let beside = [editor.left_of(a, b), editor.left_of(b, a)].into_iter().flatten();
        let apex = beside.map(|wedge| editor.vertex(wedge.previous)).find(|apex| side.any() && !apex.sides.meets(side));
        let (middle, reach) = (from.position.midpoint(to.position), from.position.distance(to.position) / 2.0);
        let lean = apex.map_or(glam::Vec3::ZERO, |apex| ((apex.position - middle) / 3.0).clamp_length_max(reach));
        Seed { position: middle + lean, sides: Sides::NONE, stride: reach.max(tolerance) }
    };
    let feet = context.project(&inner_edges.iter().map(seed).collect::<Vec<_>>())?;
    for (&[a, b], foot) in inner_edges.iter().zip(feet) {
        editor.apply(&editor.split(a, b, foot));
    }
    Ok(())
}
