//! Progress, cancelling, and the same result every time.

use std::sync::atomic::{AtomicBool, Ordering};

use dunebake::{Error, Noise, Scene, Shape};

use crate::support::{bakers, cpu, dunes};

#[test]
fn progress_rises_to_one() {
    let (baker, scene, mut fractions) = (cpu(), dunes(), Vec::new());
    baker.job(&scene).on_progress(|progress| fractions.push(progress.fraction)).run().unwrap();
    assert!(fractions.len() > 4 && fractions.is_sorted(), "{fractions:?}");
    assert_eq!(fractions.last(), Some(&1.0));
}

#[test]
fn a_bake_can_be_cancelled_midway() {
    let (baker, scene, has_begun) = (cpu(), dunes(), AtomicBool::new(false));
    let job = baker.job(&scene).on_progress(|_| has_begun.store(true, Ordering::Relaxed));
    assert!(matches!(job.cancel_when(|| has_begun.load(Ordering::Relaxed)).run(), Err(Error::Cancelled)));
}

#[test]
fn the_threads_do_not_change_the_result() {
    for baker in bakers() {
        let [alone, together] = [1, 5].map(|threads| baker.clone().threads(threads).bake(&dunes()).unwrap());
        assert!(alone.tiles() == together.tiles(), "on {}", baker.adapter());
    }
}

#[test]
fn threads_that_help_with_one_tile_do_not_change_it() {
    let rock = Shape::cuboid([3.0, 5.0, 2.0]).rotation([20.0, 30.0, 10.0]).material("rock");
    let scene = Scene::new().voxel(0.1).tolerance(0.008).lods(3).bounds([-12.0, -4.0, -12.0], [12.0, 4.0, 12.0]);
    let scene = scene.shape(Shape::terrain(0.0, [Noise::new(4.0, 0.8).octaves(3)])).shape(rock);
    let [alone, together] = [1, 7].map(|threads| cpu().threads(threads).bake(&scene).unwrap());
    // A smaller mesh would have too few tasks to be shared.
    assert!(alone.tiles().len() == 1 && alone.tiles()[0].levels[0].indices.len() > 3 * 10_000);
    assert!(alone.tiles() == together.tiles());
}

#[test]
fn far_more_threads_than_cores_are_not_started() {
    let (baker, scene, mut started) = (cpu().threads(10_000), dunes(), 0);
    baker.job(&scene).on_progress(|_| started = rayon::current_num_threads()).run().unwrap();
    assert_eq!(started, (2 * std::thread::available_parallelism().unwrap().get()).max(64));
}

#[test]
fn an_estimate_is_within_a_factor_of_two() {
    let scene = dunes().bounds([-64.0, -5.0, -64.0], [64.0, 5.0, 64.0]).tile(32.0);
    let (estimate, baked) = (cpu().field(&scene).unwrap().estimate().unwrap(), cpu().bake(&scene).unwrap());
    let folder = crate::support::Folder::new();
    baked.write_glb(folder.path("dunes.glb")).unwrap();

    let triangles =
        estimate.triangles.iter().zip(&baked.report().levels).map(|(&guess, level)| (guess, level.triangles));
    for (guess, truth) in triangles.chain([(estimate.file_bytes, folder.read("dunes.glb").len())]) {
        assert!((0.5..2.0).contains(&(guess as f64 / truth as f64)), "{guess} for {truth}");
    }
}
