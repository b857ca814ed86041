//! Puts vertices on the sharp edges and corners that the net has rounded off.
//!
//! An edge whose ends face different ways may span a crease. Their tangent planes say where it
//! would be, and the field says whether it is. Splitting every such edge joins the new vertices
//! into a line along the crease.

use glam::Vec3;

use crate::error::Result;
use crate::mesh::context::{Context, Seed};
use crate::mesh::editor::Editor;
use crate::mesh::geometry::{
    centroid, corner_point, fold_point, longest_edge, segment_distance_squared, triangle_distance_squared,
};
use crate::mesh::surface::{Vertex, edges};
use crate::mesh::tile::Sides;

/// Turns between two normals, in radians: one that is never a crease, and one that always may be.
const SLIGHT: f32 = 0.1;
const SHARP: f32 = 0.5;

enum Site {
    Corner(u32),
    Edge([u32; 2]),
}

struct Guess {
    site: Site,
    position: Vec3,
    /// The length of an edge there.
    size: f32,
}

pub(super) fn sharpen(context: &Context<'_>, editor: &mut Editor) -> Result<()> {
    let kinked = (0..).zip(&editor.surface.vertices).filter(|(_, vertex)| vertex.is_on_crease() && !vertex.sides.any());
    // A corner's neighbours may all be on its edges, and it follows once they have left those.
    let (first, second): (Vec<u32>, Vec<u32>) =
        kinked.map(|(index, _)| index).partition(|&index| smooth_neighbours(editor, index).next().is_some());
    step_aside(context, editor, &first)?;
    step_aside(context, editor, &second)?;
    let guesses = guesses(editor, context.tile.lattice.gradient_step());
    let seed = |guess: &Guess| Seed { position: guess.position, sides: Sides::NONE, stride: guess.size / 2.0 };
    let feet = context.project(&guesses.iter().map(seed).collect::<Vec<_>>())?;
    let tolerance = context.tile.lattice.tolerances[0];

    for (guess, foot) in guesses.iter().zip(feet) {
        let off_net = |point: Vec3| match guess.site {
            Site::Corner(index) => editor
                .triangle(index)
                .map_or(0.0, |triangle| triangle_distance_squared(point, editor.surface.corners(triangle)).sqrt()),
            Site::Edge([a, b]) => {
                segment_distance_squared(point, editor.vertex(a).position, editor.vertex(b).position).sqrt()
            }
        };
        // On a smooth arc, the tangents meet twice as far out as the surface lies.
        let is_confirmed = foot.position.distance(guess.position) < 0.25 * off_net(guess.position);
        if is_confirmed || off_net(foot.position) > 0.5 * tolerance {
            let vertex = if is_confirmed { foot.on_crease() } else { foot };
            editor.apply(&match guess.site {
                Site::Corner(index) => editor.insert(index, vertex, 0, |_, _| false),
                Site::Edge([a, b]) => editor.split(a, b, vertex),
            });
        }
    }
    Ok(())
}

/// A vertex very near a crease has no tangent plane of its own, so it moves onto one of the faces.
fn step_aside(context: &Context<'_>, editor: &mut Editor, kinked: &[u32]) -> Result<()> {
    let seed = |&index: &u32| {
        let (vertex, smooth) = (editor.vertex(index), smooth_neighbours(editor, index));
        let way = smooth.max_by(|a, b| a.normal.dot(vertex.normal).total_cmp(&b.normal.dot(vertex.normal)))?.position
            - vertex.position;
        Some((index, Seed { position: vertex.position + way * 0.3, sides: Sides::NONE, stride: way.length() / 4.0 }))
    };
    let (indices, seeds): (Vec<u32>, Vec<Seed>) = kinked.iter().filter_map(seed).unzip();
    for (index, moved) in indices.into_iter().zip(context.project(&seeds)?) {
        if !moved.is_on_crease() {
            editor.surface.vertices[index as usize] = moved;
        }
    }
    Ok(())
}

fn smooth_neighbours(editor: &Editor, index: u32) -> impl Iterator<Item = &Vertex> {
    editor.around(index).map(|wedge| editor.vertex(wedge.next)).filter(|next| !next.is_on_crease())
}

/// Corners come first, so that the creases which are split afterwards lead to them.
fn guesses(editor: &Editor, gradient_step: f32) -> Vec<Guess> {
    let (mut corners, mut folds) = (Vec::new(), Vec::new());
    for (index, triangle) in editor.triangles_from(0) {
        let mut spanning = 0;
        for edge in edges(triangle) {
            let [a, b] = edge.map(|end| editor.vertex(end));
            if !may_span_crease([a, b], gradient_step) {
                continue;
            }
            spanning += 1;
            if edge[0] < edge[1] && !a.sides.meets(b.sides) {
                let (site, size) = (Site::Edge(edge), a.position.distance(b.position));
                let fold = fold_point([a.position, b.position], [a.normal, b.normal]);
                folds.extend(fold.map(|position| Guess { site, position, size }));
            }
        }
        if spanning == 3 {
            let points = editor.surface.corners(triangle);
            let size = longest_edge(points).1;
            let corner = corner_point(triangle.map(|end| editor.vertex(end)));
            let near = corner.filter(|corner| corner.distance(centroid(points)) < 4.0 * size);
            corners.extend(near.map(|position| Guess { site: Site::Corner(index), position, size }));
        }
    }
    corners.append(&mut folds);
    corners
}

/// Whether the normal turns by more along the edge than the curvature at its ends explains.
fn may_span_crease([a, b]: [&Vertex; 2], gradient_step: f32) -> bool {
    let turn = a.normal.distance_squared(b.normal);
    let curvature = a.bend.max(b.bend) / gradient_step;
    let is_unexplained =
        turn > (SHARP * SHARP).min(4.0 * curvature * curvature * a.position.distance_squared(b.position));
    // One branch, which is seldom taken.
    is_unexplained & (turn >= SLIGHT * SLIGHT) & !a.is_on_crease() & !b.is_on_crease()
}
