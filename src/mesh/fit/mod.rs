//! Decides the net's seams, and gives it the vertices that the lattice could not: on creases, corners and borders of colour.

mod corner;
mod crease;
mod seam;
mod seed;
mod stitch;
mod thin;
mod untangle;

pub(super) use self::corner::sharpen as sharpen_corners;
pub(super) use self::crease::{Creases, bisect, sharpen};
use super::context::Context;
use super::crossing::crossings_nearby;
use super::editor::{Cause, Editor};
use super::facets::Facets;
use super::geometry::face_normal;
use super::patch::Limits;
use super::speck;
use super::vertex::Triangle;
use crate::error::Result;

/// The cosine by which triangles may turn before an edit is tested for crossings. With more, every dune's crest would pay
/// for the test. With less, more edits would have to be undone.
const GENTLE: f32 = 0.9;
/// A triangle that turns further has folded over. Those that close on the edge of a knife turn by a right angle.
const FOLDED: f32 = -0.6;

/// The seams are final, and committed. All that follows is in the editor's journal, and has yet to be verified.
pub(super) fn fit(context: &Context<'_>, editor: &mut Editor, limits: &Limits) -> Result<Facets> {
    let mut facets = Facets::default();
    speck::sweep(editor, context.voxel());
    seam::settle(context, editor, &mut facets, limits)?;
    sharpen(context, editor, &mut facets, Creases::All)?;
    crease::grade(context, editor, &mut facets, limits)?;
    Ok(facets)
}

/// Makes an edit that adds a vertex, unless it would cross something nearby. Each removed face must have as many added.
fn insert(editor: &mut Editor, vertex: u32, removed: &[u32], added: &[Triangle]) -> bool {
    let normal = |triangle: Triangle| face_normal(triangle.map(|corner| editor.position(corner)));
    let olds = removed
        .iter()
        .flat_map(|&face| std::iter::repeat_n(normal(editor.triangle(face)), added.len() / removed.len()));
    let least = olds.zip(added).map(|(old, &new)| old.dot(normal(new))).fold(1.0, f32::min);
    let fits =
        !removed.is_empty() && (least > GENTLE || (least > FOLDED && crossings_nearby(editor, removed, added) == 0));
    fits.then(|| editor.apply(Cause::Insert(vertex), removed, added)).is_some()
}
