//! The backends against each other, on random scenes and shaders.

use std::collections::BTreeSet;

use glam::IVec3;

use super::random_scene::random_scene;
use super::random_shader::random_shader;
use super::{cpu, gpu, is_close, load, random_points, scene, values};
use crate::backend::{Ball, Project, Stack, outline};
use crate::scene::Shape;

/// `DUNEBAKE_SEEDS=1000` searches further than the usual few.
pub(super) fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("DUNEBAKE_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn on_random_scenes() {
    let Some(gpu) = gpu() else { return };
    let points = random_points(300);
    let balls: Vec<Ball> = points.iter().map(|&centre| Ball { centre, radius: centre.x.max(0.0) / 8.0 }).collect();
    let normals: Vec<Project> = points.iter().copied().map(Project::in_place).collect();
    for seed in seeds(12) {
        let [ours, theirs] = [&cpu(), &gpu].map(|device| load(device, &random_scene(seed)));
        for (a, b) in ours.ask(&balls).unwrap().iter().zip(theirs.ask(&balls).unwrap()) {
            assert!(is_close(a.least, b.least, 1e-3) && is_close(a.greatest, b.greatest, 1e-3), "seed {seed}");
        }
        // Where the gradient nearly vanishes, rounding decides the normal.
        let feet = ours.ask(&normals).unwrap().into_iter().zip(theirs.ask(&normals).unwrap());
        let differing = feet.filter(|(a, b)| !a.normal.abs_diff_eq(b.normal, 0.01)).count();
        assert!(differing <= 3, "seed {seed}: {differing} normals differ");
    }
}

#[test]
fn on_which_blocks_to_merge() {
    let Some(gpu) = gpu() else { return };
    let (last, turns) = (IVec3::new(29, 32, 27), [0.05, 0.1, 0.2]);
    let stack = |at: i32| Stack {
        origin: IVec3::new(at % 8 * 8, 0, at / 8 * 8) - 32,
        bricks: 8,
        last,
        seams: Stack::NO_SEAMS,
        turns,
    };
    let stacks: Vec<Stack> = (0..64).map(stack).collect();
    // For each side of block: those that are kept and merged, and those on which the two differ.
    let mut counts = [[0; 3]; 3];
    for seed in seeds(12) {
        for brick in load(&gpu, &random_scene(seed)).bricks(&stacks).unwrap() {
            let ours = outline(&brick.samples, stacks[0].cells(brick.origin), turns);
            for (index, (a, b)) in ours.0.into_iter().zip(brick.outline.0).enumerate() {
                assert_eq!(a.crossed, b.crossed, "seed {seed}");
                let verdict = match (a.vertex(), b.vertex()) {
                    (None, None) => 0,
                    (Some(a), Some(b)) if a.abs_diff_eq(b, 1.5 / 256.0) => 1,
                    _ => 2,
                };
                counts[usize::from(index >= 1) + usize::from(index >= 9)][verdict] += usize::from(a.crossed != 0);
            }
        }
    }
    // Rounding decides where a normal is right at its limit.
    let agrees = |[kept, merged, differing]: [usize; 3]| kept.min(merged) > 100 && differing * 1000 <= merged;
    assert!(counts.into_iter().all(agrees), "{counts:?}");
}

#[test]
fn on_random_shaders() {
    let Some(gpu) = gpu() else { return };
    let (points, mut seen) = (random_points(300), BTreeSet::new());
    for seed in seeds(30) {
        let source = random_shader(seed);
        let scene = scene([Shape::wgsl(&source, None)]);
        let [ours, theirs] = [&cpu(), &gpu].map(|device| values(&*load(device, &scene), &points).unwrap());
        assert!(ours == theirs, "seed {seed}:\n{source}");
        seen.extend(ours.into_iter().map(f32::to_bits));
    }
    assert!(seen.len() > 2000, "the programs hardly depend on their points");
}
