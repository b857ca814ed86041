//! Chooses the vertices that two tiles share, at every level.
//!
//! Each seam is cut into chains, which the neighbour has too. Both tiles take them in the same direction, and look at
//! nothing but that side's chains and the field, so both keep the same vertices to the bit.

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::crease::{Creases, split_on_creases};
use super::seed::{Seed, grow, may_span_crease};
use super::stitch;
use super::thin::Thinner;
use super::untangle::untangle;
use crate::error::Result;
use crate::field::Region;
use crate::mesh::context::Context;
use crate::mesh::crossing::links_cross;
use crate::mesh::editor::Editor;
use crate::mesh::facets::{Facet, Facets};
use crate::mesh::geometry::segment_distance_squared;
use crate::mesh::patch::Limits;
use crate::mesh::tile::Sides;
use crate::mesh::vertex::{Vertex, key};

/// The share of level 0's tolerance by which a refined chain may miss the surface. With more, too little would be left for
/// thinning it. With less, most of its new vertices would only be dropped again.
const REFINED: f32 = 0.15;
/// In voxels. It is about how far a seam is thinned by default. Faces at round numbers lie further from a seam.
const HUGGING: f32 = 0.12;
/// A vertex's distance from a link, over its distance from the seam's plane. It is 1 on a flat face that stands square to
/// the seam. With less, a box's edge at a round number would not be sharpened. With more, fins would stay.
const UPRIGHT: f32 = 1.1;
const REFINEMENTS: usize = 8;

pub(super) struct Chain {
    pub side: Sides,
    /// From corner to corner, or around a loop and back to the first.
    pub vertices: Vec<u32>,
}

pub(super) fn settle(context: &Context<'_>, editor: &mut Editor, facets: &mut Facets, limits: &Limits) -> Result<()> {
    refine(context, editor)?;
    facets.dress(context, editor)?;
    let (chains, mut dropped) = (chains(context, editor), Vec::new());
    for chains in chains.chunk_by(|a, b| a.side == b.side) {
        let thinner = Thinner::new(context, editor, facets, limits, chains);
        for chain in chains {
            let is_kept = thinner.kept(chain);
            let numbered = (0_u32..).zip(&chain.vertices).zip(is_kept).filter(|&(_, is_kept)| !is_kept);
            dropped.extend(numbered.map(|((at, &vertex), _)| (at.trailing_zeros(), vertex)));
        }
    }

    let first = editor.face_count() as u32;
    // The triangles of a thinned seam are needles, in which a crease would only make pleats.
    let spokes = dropped.iter().flat_map(|&(_, vertex)| {
        let inner = editor.fan(vertex).ring.into_iter().filter(|&other| !editor.vertex(other).sides.any());
        inner.map(move |other| [vertex, other])
    });
    let spokes = Vec::from_iter(spokes);
    split_on_creases(context, editor, facets, Creases::Sharp, spokes)?;
    // Every other one first, so that no vertex gathers the triangles of all the rest.
    dropped.sort_unstable();
    for (_, vertex) in dropped {
        stitch::remove(&context.tile, editor, vertex);
        // No edit could bring a level nearer to it.
        editor.vertices[vertex as usize].is_loose = true;
    }
    chains.iter().flat_map(|chain| &chain.vertices).for_each(|&vertex| loosen_neighbours(context, editor, vertex));
    facets.dress(context, editor)?;
    let is_doubted = |&face: &u32| face >= first || editor.triangle(face).iter().any(|&it| editor.vertex(it).is_loose);
    let doubted = Vec::from_iter(editor.faces().filter(is_doubted));
    untangle(context, editor, facets, limits, &doubted);
    editor.commit();
    Ok(())
}

/// A vertex that hugs a seam, and that a link passes by, makes a fin of its triangle there. So nothing may hold on to it.
fn loosen_neighbours(context: &Context<'_>, editor: &mut Editor, vertex: u32) {
    let (Vertex { position, sides, .. }, ring) = (*editor.vertex(vertex), editor.fan(vertex).ring);
    let (&[first, ref inner @ .., last], across) = (&ring[..], Vec3::ONE - sides.flatten(Vec3::ONE)) else { return };
    let ends = [first, last].map(|end| editor.position(end));
    for &other in inner {
        let other = &mut editor.vertices[other as usize];
        let offset = (other.position - position).abs();
        let depth = Vec3::select(across.cmpeq(Vec3::ONE), offset, Vec3::INFINITY).min_element();
        let to_links = ends.map(|end| segment_distance_squared(other.position, position, end).sqrt());
        let is_fin = to_links[0].min(to_links[1]) > UPRIGHT * depth;
        other.is_loose |= !other.sides.any() && depth < HUGGING * context.voxel() && is_fin;
    }
}

/// Side by side. Those on a high side are reversed, and so run as the neighbour's do.
fn chains(context: &Context<'_>, editor: &Editor) -> Vec<Chain> {
    let is_corner = |vertex: u32| editor.vertex(vertex).sides.count() > 1;
    let mut starts = Vec::from_iter((0..editor.vertices.len() as u32).filter(|&it| editor.vertex(it).sides.any()));
    starts.sort_unstable_by_key(|&vertex| (!is_corner(vertex), key(editor.position(vertex))));
    let (mut chains, mut seen) = (Vec::new(), FxHashSet::default());
    for start in starts {
        let mut vertices = vec![start];
        while let Some(&next) = editor.fan(vertices[vertices.len() - 1]).ring.first()
            && seen.insert(vertices[vertices.len() - 1])
        {
            vertices.push(next);
            if is_corner(next) {
                break;
            }
        }
        let side = vertices.get(1).map(|&second| editor.vertex(start).sides.shared(editor.vertex(second).sides));
        if let Some(side) = side.filter(|side| side.meets(context.tile.seams)) {
            side.any_high().then(|| vertices.reverse());
            chains.push(Chain { side, vertices });
        }
    }
    chains.sort_by_key(|chain| chain.side);
    chains
}

/// Splits the links that span a crease or sag.
fn refine(context: &Context<'_>, editor: &mut Editor) -> Result<()> {
    let slack = REFINED * context.tile.lattice.tolerances[0];
    let chains = chains(context, editor);
    let mut links = Vec::from_iter(chains.iter().flat_map(|chain| chain.vertices.array_windows().copied()));
    for _ in 0..REFINEMENTS {
        let seed = |&edge: &[u32; 2]| {
            let ends @ [a, b] = edge.map(|end| editor.vertex(end));
            let [from, to] = ends.map(|end| Facet { normal: end.normal, curvature: end.curvature, ..Facet::default() });
            let (normals, along) = ([a.normal, b.normal], b.position - a.position);
            // The edge of a knife is left blunt, as its fold could reach another chain.
            let flat = normals.map(|normal| a.sides.shared(b.sides).flatten(normal).normalize_or_zero());
            let is_blunt = flat[0].dot(flat[1]) < -0.6;
            let spans =
                !a.is_on_crease && !b.is_on_crease && !is_blunt && may_span_crease([&from, &to], along.length());
            let smooth = ends.into_iter().filter(|end| !end.is_on_crease);
            let sag = smooth.map(|end| end.normal.dot(along).abs() / 4.0).fold(0.0, f32::max);
            let sags = sag > slack && !is_blunt && !a.is_loose && !b.is_loose;
            let fold = spans.then(|| Seed::fold(&context.tile, editor, edge, normals)).flatten();
            fold.or_else(|| sags.then(|| Seed::middle(editor, edge, normals, 0.0)))
        };
        let seeds = Vec::from_iter(links.iter().filter_map(seed));
        let grown = seeds.iter().zip(grow(context, editor, &seeds)?);
        let detours = Vec::from_iter(grown.filter_map(|(seed, vertex)| Some((seed.edge, vertex?))));
        links.clear();
        for (edge, vertex) in untangled(context, editor, detours) {
            let middle = editor.split(edge, vertex);
            links.extend([[edge[0], middle], [middle, edge[1]]]);
        }
    }
    Ok(())
}

/// Those new vertices whose two links would cross no link that is there, and none of another's.
fn untangled(context: &Context<'_>, editor: &Editor, mut detours: Vec<([u32; 2], Vertex)>) -> Vec<([u32; 2], Vertex)> {
    if detours.is_empty() {
        return detours;
    }
    let halves = |&([a, b], Vertex { position, sides, .. }): &([u32; 2], Vertex)| {
        [a, b].map(|end| (sides, [editor.position(end), position]))
    };
    let chains = chains(context, editor);
    let links = chains.iter().flat_map(|chain| {
        chain.vertices.array_windows().map(|ends: &[u32; 2]| (chain.side, ends.map(|end| editor.position(end))))
    });
    // Each link is listed in the cells that its box meets.
    let cells = |(side, [a, b]): (Sides, [Vec3; 2])| {
        let [first, last] = [a.min(b), a.max(b)].map(|it| (it / (2.0 * context.voxel())).floor().as_ivec3());
        Region { first, last: last + 1 }.blocks(1).map(move |cell| (side, cell.first))
    };
    let mut near = FxHashMap::<_, SmallVec<[[Vec3; 2]; 4]>>::default();
    for link in links.chain(detours.iter().flat_map(halves)) {
        cells(link).for_each(|cell| near.entry(cell).or_default().push(link.1));
    }
    let is_clear = |link: (Sides, [Vec3; 2])| {
        cells(link).flat_map(|cell| &near[&cell]).all(|&other| !links_cross(link.1, other, link.0))
    };
    detours.retain(|detour| halves(detour).into_iter().all(is_clear));
    detours
}
