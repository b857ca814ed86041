//! The net is valid whatever the field, and every edit of it can be undone.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use glam::Vec3;

use super::context::Context;
use super::crossing::{Boxed, cross_exactly};
use super::editor::Editor;
use super::geometry::least_height;
use super::tile::Tile;
use super::vertex::{Triangle, edges};
use super::{cull, extract, octree};
use crate::backend::on_cpu;
use crate::field::{Purpose, Target};
use crate::scene::{Op, Scene, Shape};
use crate::settle::Settled;

/// Of each tile.
fn nets(shapes: impl IntoIterator<Item = Shape>) -> Vec<Editor> {
    let scene = shapes.into_iter().fold(Scene::new().voxel(0.25).tile(2.5).bounds([-2.0; 3], [2.0; 3]), Scene::shape);
    let program = Arc::new(Settled::new(&scene, None).unwrap().program(Purpose::Baking, Target::CPU, None).unwrap());
    let evaluator = on_cpu(Arc::clone(&program)).unwrap();
    let net = |(_, region)| {
        let context = Context::new(Tile::new(&program.lattice, region), &program, &*evaluator, &());
        let octree = octree::octree(&context, &cull::near_bricks(&context).unwrap()).unwrap();
        let (vertices, triangles) = extract::net(&context, &octree).unwrap();
        Editor::new(vertices, &triangles)
    };
    program.lattice.tiles().map(net).collect()
}

fn triangles(editor: &Editor) -> BTreeSet<Triangle> {
    editor.faces().map(|face| editor.triangle(face)).collect()
}

/// No edge is doubled, and each vertex has one fan, which is open only on a side of the tile.
#[track_caller]
fn assert_is_manifold(editor: &Editor) {
    let (mut seen, mut counts) = (BTreeSet::new(), vec![0; editor.vertices.len()]);
    for [a, b] in editor.faces().flat_map(|face| edges(editor.triangle(face))) {
        assert!(a != b && seen.insert([a, b]), "an edge is doubled at {}", editor.position(a));
        counts[a as usize] += 1;
    }
    for (vertex, count) in (0..).zip(counts).filter(|&(_, count)| count > 0) {
        let fan = editor.fan(vertex);
        assert_eq!(
            (fan.faces.len(), fan.is_open()),
            (count, editor.vertex(vertex).sides.any()),
            "{}",
            editor.position(vertex)
        );
    }
}

/// Only the loose vertices of a leaf with several sheets may be part of a crossing.
#[track_caller]
fn assert_is_valid(editor: &Editor) {
    assert_is_manifold(editor);
    let is_firm = |face: &u32| editor.triangle(*face).iter().all(|&corner| !editor.vertex(corner).is_loose);
    for face in editor.faces().filter(is_firm) {
        let ring = editor.triangle(face).into_iter().flat_map(|corner| editor.fan(corner).ring);
        for other in ring.flat_map(|vertex| editor.fan(vertex).faces).filter(|&other| other < face && is_firm(&other)) {
            let corners = [face, other].map(|it| editor.corners(it));
            let [a, b] = [face, other].map(|it| Boxed::new(editor, editor.triangle(it)));
            assert!(!a.crosses(&b), "{corners:?}");
        }
    }
}

#[test]
fn a_net_of_random_signs_is_valid() {
    // Too steep to be sampled again, so that every pattern of two cells is meshed as it is.
    let noise = "fn sdf(p: vec3f) -> f32 { return 9.0 * sin(dot(sin(p * 731.3), vec3f(913.7, 517.1, 371.9))); }";
    let nets = nets([Shape::wgsl(noise, None)]);
    assert!(nets.iter().map(|net| net.faces().count()).sum::<usize>() > 10_000);
    nets.iter().for_each(assert_is_valid);
}

#[test]
fn a_net_over_leaves_of_all_sizes_is_valid() {
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let mut point = |reach: f32| [(); 3].map(|()| (2.0 * rng.f32() - 1.0) * reach);
        let slabs = [Op::Add, Op::Subtract, Op::Add]
            .map(|op| Shape::cuboid([1.5, 0.1, 0.7]).op(op).position(point(0.7)).rotation(point(180.0)));
        nets([Shape::plane(), Shape::sphere(0.6).position(point(0.7))].into_iter().chain(slabs))
            .iter()
            .for_each(assert_is_valid);
    }
}

#[test]
fn edits_can_be_undone_in_any_order() {
    for (seed, mut editor) in (0..).zip(nets([Shape::torus(1.2, 0.5)])) {
        let (before, rng) = (triangles(&editor), &mut Rng::with_seed(seed));
        for _ in 0..400 {
            let vertex = rng.u32(..editor.vertices.len() as u32);
            let (fan, own) = (editor.fan(vertex), *editor.vertex(vertex));
            if fan.ring.len() < 4 || own.sides.any() {
                continue;
            } else if fan.ring[2..fan.ring.len() - 1].iter().all(|&other| editor.may_join(fan.ring[0], other))
                && rng.bool()
            {
                editor.collapse(vertex, &fan, 0);
            } else {
                editor.split([vertex, fan.ring[0]], own);
            }
        }
        assert!(triangles(&editor) != before);
        let lost = Vec::from_iter(before.iter().flatten().copied().filter(|&vertex| !editor.uses(vertex)));
        assert!(
            !lost.is_empty() && lost.iter().all(|&vertex| editor.heir(vertex).is_some_and(|heir| editor.uses(heir)))
        );
        while let Some(face) = rng.choice(Vec::from_iter(editor.faces().filter(|&face| editor.origin(face).is_some())))
        {
            editor.undo(face);
            assert_is_manifold(&editor);
        }
        assert!(triangles(&editor) == before && lost.iter().all(|&vertex| editor.heir(vertex) == Some(vertex)));
    }
}

#[test]
fn triangles_cross_if_they_share_any_point_but_their_common_corners() {
    let ours = [Vec3::ZERO, 4.0 * Vec3::X, 4.0 * Vec3::Y];
    let at = |points: [[i8; 3]; 3]| points.map(|point| Vec3::from(point.map(f32::from)));
    for (theirs, corners, crosses) in [
        ([3, 4, 5], at([[1, 1, -1], [1, 1, 1], [9, 9, 1]]), true),
        ([3, 4, 5], at([[1, 1, 0], [1, 1, 1], [2, 1, 1]]), true),
        ([3, 4, 5], at([[1, 1, 1], [1, 1, 2], [2, 1, 1]]), false),
        ([3, 4, 5], at([[1, 1, 0], [2, 1, 0], [1, 2, 0]]), true),
        ([3, 4, 5], at([[4, 0, 0], [6, 0, 0], [6, 1, 0]]), true),
        ([3, 4, 5], at([[5, 0, 0], [6, 0, 0], [6, 1, 0]]), false),
        ([0, 4, 5], at([[0, 0, 0], [1, 1, -1], [1, 1, 1]]), true),
        ([0, 4, 5], at([[0, 0, 0], [-1, 0, 0], [0, -1, 0]]), false),
        ([0, 4, 5], at([[0, 0, 0], [2, 0, 0], [0, -1, 0]]), true),
        ([1, 0, 5], at([[4, 0, 0], [0, 0, 0], [1, 1, 0]]), true),
        ([1, 0, 5], at([[4, 0, 0], [0, 0, 0], [1, 1, 1]]), false),
        ([1, 0, 5], at([[4, 0, 0], [0, 0, 0], [1, -1, 0]]), false),
    ] {
        let (a, b) = (Boxed::of([0, 1, 2], ours), Boxed::of(theirs, corners));
        assert_eq!([a.crosses(&b), b.crosses(&a)], [crosses; 2], "{corners:?}");
    }
}

#[test]
fn the_quick_tests_for_a_crossing_agree_with_the_exact_one() {
    let (rng, mut crossing) = (&mut Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        // On so small a grid, many corners lie in another's plane or on its edge.
        let points = [(); 6].map(|()| Vec3::from([(); 3].map(|()| 100.0 + 0.1 * f32::from(rng.u8(..4)))));
        let triangles = [[0, 1, 2], [[3, 4, 5], [0, 4, 5], [1, 0, 5]][rng.usize(..3)]];
        let corners = triangles.map(|triangle| triangle.map(|corner| points[corner as usize]));
        if corners.iter().all(|&it| least_height(it) > 0.01) {
            let (found, [a, b]) =
                (cross_exactly(triangles, corners), [0, 1].map(|at| Boxed::of(triangles[at], corners[at])));
            assert_eq!([a.crosses(&b), b.crosses(&a)], [found; 2], "{corners:?}");
            crossing += usize::from(found);
        }
    }
    assert!(crossing > 1000, "{crossing}");
}
