//! Removes the crossings that the net can have: where a leaf has several sheets, and where a seam has been straightened.
//!
//! It comes before any edit that may be undone, so that undoing never brings one back.

use crate::mesh::context::Context;
use crate::mesh::crossing::crossings_nearby;
use crate::mesh::editor::Editor;
use crate::mesh::facets::Facets;
use crate::mesh::patch::Limits;
use crate::mesh::simplify::{Need, Simplifier};
use crate::parallel::{self, PART};

/// `faces` are those in doubt. Crossings between faces with no neighbour in common are left for `verify` to find.
pub(super) fn untangle(context: &Context<'_>, editor: &mut Editor, facets: &Facets, limits: &Limits, faces: &[u32]) {
    let simplifier = Simplifier::new(context, limits);
    let crosses = |editor: &Editor, face: u32| crossings_nearby(editor, &[face], &[editor.triangle(face)]) > 0;
    let mut faces =
        parallel::in_parts(faces, PART / 16, |part| part.iter().copied().filter(|&it| crosses(editor, it)).collect());
    // Each collapse leaves fewer faces, so this ends.
    while let Some(face) = faces.pop() {
        let first = editor.face_count() as u32;
        if editor.is_alive(face) && crosses(editor, face) && simplifier.mend(editor, facets, face, Need::Untangle) {
            faces.extend(first..editor.face_count() as u32);
        }
    }
}
