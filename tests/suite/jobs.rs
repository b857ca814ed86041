//! Progress, cancelling, and the same result every time.

use std::sync::atomic::{AtomicBool, Ordering};

use dunebake::Error;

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
