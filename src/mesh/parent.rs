//! Meshes a node of the tree over the tiles: its children, welded and simplified as one more level.
//!
//! Their inner seams are ordinary edges now. The outer ones stay as the leaves have them, so the node meets a neighbour of
//! any depth, as the clusters do in Cignoni et al., "Adaptive TetraPuzzles" (2004).

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::context::{Context, Stage, Watcher};
use super::editor::Editor;
use super::facets::Facets;
use super::tile::{Sides, Tile};
use super::vertex::{Triangle, Vertex, key};
use super::{Mesh, Meshed, bounds, level, one_for_each_brick, shade, stray};
use crate::backend::{Evaluator, Root};
use crate::error::Result;
use crate::field::{Lattice, Program, Region};

/// In tolerances, the widest piece that is dropped. With more, what is lost would be further off than the error says. With
/// less, far pebbles would keep their triangles for more depths.
const CRUMB: f32 = 0.9;

/// What a parent is made from, beside the field.
#[derive(Default)]
pub(crate) struct Child {
    pub positions: Vec<Vec3>,
    pub indices: Vec<u32>,
    pub heritage: Heritage,
}

/// What a mesh's triangles do not tell its parent.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Heritage {
    pub has_touching_faces: bool,
    /// Points of the surface that stand out from the mesh, as the tips of what it has smoothed away.
    pub witnesses: Vec<[f32; 3]>,
}

/// The lattice's last tolerance is the parent's. The children must have some triangle.
pub(crate) fn parent(
    lattice: &Lattice,
    program: &Program,
    (region, children): (Region, Vec<Child>),
    evaluator: &dyn Evaluator,
    watcher: &dyn Watcher,
) -> Result<Meshed> {
    let mut context = Context::new(Tile::new(lattice, region), program, evaluator, watcher);
    context.has_touching_faces = children.iter().any(|child| child.heritage.has_touching_faces);
    context.enter(Stage::Fit);
    let level = lattice.tolerances.len() - 1;
    let (mut positions, triangles) = welded(&children);
    let (triangles, dropped) = without_crumbs(&context.tile, &positions, triangles, lattice.tolerances[level]);
    let own = positions.len();
    positions.extend(children.into_iter().flat_map(|child| child.heritage.witnesses).map(Vec3::from));

    let jobs = Vec::from_iter(positions.iter().map(|&at| Root::in_place(at, lattice.gradient_step())));
    let vertex = |(index, (job, hit)): (usize, (&Root, crate::backend::Hit))| {
        let sides = if index < own { context.tile.sides_at(job.start) } else { Sides::NONE };
        let it = Vertex::new(job.start, sides, job, &hit);
        let is_loose =
            hit.distance.abs() > lattice.tolerances[0] || dropped.get(index).is_some_and(|&width| width > 0.0);
        Vertex { is_loose, is_on_crease: it.is_on_crease && index < own, ..it }
    };
    let vertices = Vec::from_iter(jobs.iter().zip(context.ask(&jobs)?).enumerate().map(vertex));
    let (mut editor, mut facets) = (Editor::new(vertices, &triangles), Facets::default());
    facets.dress(&context, &editor)?;

    let made = level::next(&context, &mut editor, &mut facets, &vec![true; positions.len()], Vec::new(), level)?;
    context.enter(Stage::Shade);
    let strays = stray::normals(&context, &editor, &facets, level)?;
    let mesh = Mesh {
        error: dropped.into_iter().fold(made.error, f32::max),
        unresolved: one_for_each_brick(lattice, made.flaws.into_iter()),
        ..shade::shade(&editor, &facets, &made.verdicts, &strays, level, program.look.materials.len())
    };
    let witnesses = made.tips.into_iter().map(|tip| editor.position(tip).into()).collect();
    let heritage = Heritage { has_touching_faces: context.has_touching_faces, witnesses };
    watcher.advance(1.0);
    Ok(Meshed { levels: vec![mesh], heritage, times: context.times(), ..Meshed::default() })
}

fn welded(children: &[Child]) -> (Vec<Vec3>, Vec<Triangle>) {
    let (mut positions, mut triangles, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
    for child in children {
        let number = |&position: &Vec3| {
            *numbers.entry(key(position)).or_insert_with(|| {
                positions.push(position);
                positions.len() as u32 - 1
            })
        };
        let own = Vec::from_iter(child.positions.iter().map(number));
        triangles
            .extend(child.indices.as_chunks().0.iter().map(|corners: &Triangle| corners.map(|at| own[at as usize])));
    }
    (positions, triangles)
}

/// Drops the closed pieces that are narrower than the tolerance, unless there are no others. Also returns, for each vertex
/// of one, that piece's width, and zero for the rest.
fn without_crumbs(
    tile: &Tile<'_>,
    positions: &[Vec3],
    mut triangles: Vec<Triangle>,
    tolerance: f32,
) -> (Vec<Triangle>, Vec<f32>) {
    // A disjoint-set forest, with path halving.
    let mut links = Vec::from_iter(0..positions.len());
    let root = |links: &mut [usize], mut at: usize| {
        while links[at] != at {
            (links[at], at) = (links[links[at]], links[links[at]]);
        }
        at
    };
    for triangle in &triangles {
        let roots = triangle.map(|corner| root(&mut links, corner as usize));
        roots.into_iter().for_each(|it| links[it] = roots[0].min(roots[1]).min(roots[2]));
    }
    let mut members = Vec::from_iter((0..positions.len()).map(|vertex| (root(&mut links, vertex), vertex)));
    members.sort_unstable();
    let mut widths = vec![0.0; positions.len()];
    for piece in members.chunk_by(|a, b| a.0 == b.0) {
        let [low, high] = bounds(piece.iter().map(|&(_, vertex)| positions[vertex].as_ref()));
        if low.distance(high) < CRUMB * tolerance
            && piece.iter().all(|&(_, vertex)| !tile.sides_at(positions[vertex]).any())
        {
            piece.iter().for_each(|&(_, vertex)| widths[vertex] = low.distance(high));
        }
    }
    if widths.iter().all(|&width| width > 0.0) {
        widths.fill(0.0);
    }
    triangles.retain(|triangle| widths[triangle[0] as usize] == 0.0);
    (triangles, widths)
}
