use std::collections::{HashMap, HashSet};

use fastrand::Rng;

use super::*;

const VOXEL: f32 = 0.0625;
const BLEND: f32 = 0.25;

/// Two spheres to the square metre, in a sheet.
fn sheet(half_side: f32) -> Vec<[f32; 4]> {
    let mut rng = Rng::with_seed(1);
    let sphere = |_| {
        let [x, y, z] = [half_side, 1.0, half_side].map(|reach| (2.0 * rng.f32() - 1.0) * reach);
        [x, y, z, 0.4 + 0.4 * rng.f32()]
    };
    (0..(8.0 * half_side * half_side) as usize).map(sphere).collect()
}

fn list<'a>(spheres: &'a [[f32; 4]], reach: DVec3, budget: usize, memo: Option<&'a Memo>) -> List<'a> {
    let domain = Extent { min: -reach, max: reach };
    List { spheres, first_row: 0, blend: BLEND, sign: 1.0, voxel: VOXEL, domain, budget, memo }
}

fn build(spheres: &[[f32; 4]], reach: DVec3, budget: usize) -> (Octree, Vec<u32>) {
    let mut cells = Vec::new();
    (list(spheres, reach, budget, None).build(&mut cells), cells)
}

/// The spheres of each leaf in a box that holds some of their surface, by its corner and side.
fn lists(spheres: &[[f32; 4]], reach: DVec3, within: Extent) -> HashMap<[u32; 4], Vec<[f32; 4]>> {
    let ((tree, cells), mut lists) = (build(spheres, reach, usize::MAX), HashMap::new());
    tree.leaves(&cells, within, |leaf @ Leaf { cube, .. }| {
        let list: Vec<_> = leaf.rows().map(|row| spheres[row]).collect();
        let distances = list.iter().map(|sphere| cube.centre().distance(Vec3::from_slice(sphere)) - sphere[3]);
        if distances.fold(f32::INFINITY, f32::min).abs() < cube.side / 2.0 {
            lists.insert(cube.corner.extend(cube.side).to_array().map(f32::to_bits), list);
        }
    });
    lists
}

#[test]
fn lists_depend_on_neither_far_spheres_nor_the_bounds() {
    let (all, within) = (sheet(24.0), Extent { min: DVec3::splat(-1.9), max: DVec3::splat(1.9) });
    let expected = lists(&all, DVec3::new(25.0, 3.0, 25.0), within);
    assert!(expected.len() > 100);

    let keeping = |reach: f32| -> Vec<_> {
        all.iter().copied().filter(|sphere| sphere[0].abs().max(sphere[2].abs()) - sphere[3] < reach).collect()
    };
    let near = keeping(2.0 + 8.0 * 16.0 * VOXEL + 8.0 * BLEND);
    assert!(near.len() < all.len() / 3);
    assert!(lists(&near, DVec3::new(3.0, 70.0, 130.0), within) == expected);
    assert!(lists(&keeping(2.0), DVec3::new(25.0, 3.0, 25.0), within) != expected);
}

#[test]
fn a_tree_grows_with_its_list_and_no_faster() {
    let words_per_sphere = |half_side: f32| {
        let spheres = sheet(half_side);
        build(&spheres, DVec3::new(half_side.into(), 3.0, half_side.into()), usize::MAX).1.len() / spheres.len()
    };
    assert!(words_per_sphere(48.0) < words_per_sphere(12.0) * 5 / 4);
}

#[test]
fn a_tree_keeps_to_its_budget() {
    let (spheres, reach) = (sheet(12.0), DVec3::new(12.0, 3.0, 12.0));
    let budget = WORDS_PER_SPHERE[0] * spheres.len();
    assert!(build(&spheres, reach, usize::MAX).1.len() > 2 * budget);
    assert!(build(&spheres, reach, budget).1.len() < budget * 3 / 2);
}

#[test]
fn a_memo_changes_no_word_whether_or_not_the_tree_overruns() {
    let (mut spheres, reach, mut rng) = (sheet(6.0), DVec3::new(6.0, 3.0, 6.0), Rng::with_seed(2));
    let (mut memo, count) = (Memo::default(), spheres.len());
    for budget in [64 * count, 64 * count, usize::MAX, usize::MAX, 256 * count, 64 * count, usize::MAX] {
        spheres[rng.usize(..count)][rng.usize(..4)] += 0.3;
        spheres.swap(rng.usize(..count), rng.usize(..count));
        memo.turn();
        let mut cells = Vec::new();
        list(&spheres, reach, budget, Some(&memo)).build(&mut cells);
        assert!(cells == build(&spheres, reach, budget).1);
    }
}

#[test]
fn a_memo_keeps_the_parts_that_an_edit_does_not_reach() {
    fn twigs(node: &Node) -> Vec<*const Twig> {
        match &node.contents {
            Contents::Unsampled => Vec::new(),
            Contents::Twig(twig) => vec![twig],
            Contents::Branch(children) => children.iter().flat_map(|child| twigs(child)).collect(),
        }
    }
    let (mut spheres, reach, mut memo) = (sheet(24.0), DVec3::new(24.0, 3.0, 24.0), Memo::default());
    let trees = [0.0, 0.3].map(|moved| {
        spheres[7][1] += moved;
        memo.turn();
        let list = list(&spheres, reach, usize::MAX, Some(&memo));
        Grower::new(&list, 1.0).tree(&Vec::from_iter(0..spheres.len() as u32)).unwrap()
    });
    let [before, after] = trees.each_ref().map(|tree| HashSet::<_>::from_iter(twigs(tree)));
    // A sphere reaches about 4 m, with its horizon and a top cell. That is a fortieth of the sheet.
    assert!((1..after.len() / 40).contains(&after.difference(&before).count()));
}
