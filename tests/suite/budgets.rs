//! Budgets of triangles, and the work that a bake reports.

use dunebake::{Scene, Shape};

use crate::support::{assert_mentions, bake, cpu};

fn ring() -> Scene {
    Scene::new().voxel(0.125).shape(Shape::torus(2.0, 0.7))
}

#[test]
fn a_budget_is_nearly_used_and_never_exceeded() {
    let mut errors = Vec::new();
    for budget in [300, 1500, 8000] {
        let baked = bake(&ring().triangles(budget).tile(4.0));
        let level = &baked.report().levels[0];
        assert!((budget * 9 / 10..=budget).contains(&level.triangles), "{} of {budget}", level.triangles);
        assert!(level.error <= level.tolerance);
        errors.push(level.error);
    }
    assert!(errors.is_sorted_by(|a, b| a > b), "{errors:?}");
}

#[test]
fn a_budget_that_no_ring_can_meet_is_refused() {
    assert_mentions(cpu().bake(&ring().triangles(10)).unwrap_err(), &["`triangles`"]);
}

#[test]
fn work_grows_with_the_lattice() {
    let [coarse, fine] = [0.25, 0.0625].map(|voxel| bake(&ring().voxel(voxel)).report().work);
    assert!(coarse.trips > 0 && fine.samples > 4 * coarse.samples && fine.queries > coarse.queries);
}
