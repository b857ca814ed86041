use fastrand::Rng;

use crate::field::{Memo, Program, Purpose, Target};
use crate::scene::{Noise, Op, Placement, Scene, Shape, Trail};

/// Two spheres to the square metre, in a sheet.
fn sheet(half_side: f32) -> Vec<[f32; 4]> {
    let mut rng = Rng::with_seed(1);
    let sphere = |_| {
        let [x, y, z] = [half_side, 1.0, half_side].map(|reach| (2.0 * rng.f32() - 1.0) * reach);
        [x, y, z, 0.4 + 0.4 * rng.f32()]
    };
    (0..(8.0 * half_side * half_side) as usize).map(sphere).collect()
}

fn within(half_side: f32, height: f32, shapes: impl IntoIterator<Item = Shape>) -> Scene {
    let scene = Scene::new().voxel(0.0625).bounds([-half_side, -3.0, -half_side], [half_side, height, half_side]);
    shapes.into_iter().fold(scene, Scene::shape)
}

fn program(scene: &Scene, memo: Option<&Memo>) -> Program {
    Program::new(scene, Purpose::Baking, Target::CPU, memo).unwrap()
}

fn boulders(spheres: &[[f32; 4]]) -> impl Iterator<Item = Shape> {
    let boulder = |&[x, y, z, size]: &[f32; 4]| {
        Shape::cuboid([size; 3])
            .position([x, y, z])
            .rotation([0.0, 90.0 * x, 0.0])
            .blend(0.1)
            .displace([Noise::new(1.0, 0.05)])
    };
    spheres.iter().step_by(4).map(boulder)
}

#[test]
fn a_tree_grows_with_its_surface_and_not_with_the_space_around_it() {
    let words_per_sphere = |half_side: f32, height: f32| {
        let spheres = sheet(half_side);
        program(&within(half_side, height, [Shape::metaballs(spheres.clone())]), None).cells.len() / spheres.len()
    };
    let usual = words_per_sphere(12.0, 3.0);
    assert!(words_per_sphere(48.0, 3.0) < usual * 5 / 4 && words_per_sphere(48.0, 2000.0) < usual * 3 / 2);
}

#[test]
fn a_sample_costs_what_is_near_it() {
    let cost = |half_side: f32| program(&within(half_side, 3.0, boulders(&sheet(half_side))), None).cost();
    assert!(cost(40.0) < 2.0 * cost(10.0));
    let winding = |points: u32| {
        let path = (0..points).map(|at| [(at % 100) as f32 * 0.5 - 25.0, (at / 100) as f32 * 2.0 - 80.0]);
        program(&within(90.0, 3.0, [Shape::plane(), Shape::trail(Trail::from_above(0.3, path))]), None).cost()
    };
    assert!(winding(8000) < 2.0 * winding(800));
}

#[test]
fn a_crowded_place_coarsens_no_other() {
    let sheet = Shape::metaballs(sheet(24.0));
    let crowd = Shape::metaballs((0..4000).map(|at| [20.0 + at as f32 * 1e-4, 0.0, 20.0, 2.0]));
    let leaves = |shapes: Vec<Shape>| {
        let program = program(&within(24.0, 3.0, shapes), None);
        let corner = super::Extent { min: glam::DVec3::splat(-20.0), max: glam::DVec3::new(0.0, 3.0, 0.0) };
        program.sections[0].index.as_ref().unwrap().leaves(&program.cells, corner).count()
    };
    let [alone, beside] = [leaves(vec![sheet.clone()]), leaves(vec![sheet, crowd])];
    assert!(alone > 1000 && alone.abs_diff(beside) < alone / 100, "{alone}, {beside}");
}

#[test]
fn far_shapes_leave_no_code_unless_they_can_change_the_ground() {
    let has_run = |shape: Option<Shape>| {
        let ground = Shape::terrain(0.0, [Noise::new(5.0, 1.0)]);
        program(&within(4.0, 3.0, [ground].into_iter().chain(shape)), None).wgsl.contains("d = run(")
    };
    let at = |x: f32| Shape::cuboid([3.0; 3]).position([x, 0.0, 0.0]);
    assert!(!has_run(None) && !has_run(Some(at(500.0))) && !has_run(Some(at(500.0).op(Op::Subtract))));
    assert!(
        has_run(Some(at(6.0))) && has_run(Some(at(500.0).blend(2000.0))) && has_run(Some(at(500.0).op(Op::Intersect)))
    );
}

#[test]
fn a_tree_is_made_coarser_to_fit_its_buffer() {
    let scene = within(12.0, 3.0, [Shape::metaballs(sheet(12.0))]);
    let words = |largest_buffer| Program::new(&scene, Purpose::Baking, Target { largest_buffer, ..Target::CPU }, None);
    let natural = words(u64::MAX).unwrap().cells.len() as u64;
    assert!(words(natural).unwrap().cells.len() as u64 <= natural / 4);
    assert!(words(100).is_err());
}

#[test]
fn an_edit_prunes_only_around_it_and_compiles_nothing() {
    let (mut spheres, memo, mut rng) = (sheet(64.0), Memo::default(), Rng::with_seed(2));
    spheres.truncate(8000);
    let scene = |spheres: &[[f32; 4]]| {
        let trail = Shape::trail(Trail::from_above(0.5, [[0.0, 0.0], [spheres[0][0] / 9.0, 3.0]]));
        let rest = [
            Shape::metaballs(spheres[..500].to_vec()),
            trail,
            Shape::torus(1.0, 0.2).copies([Placement::at([0.0; 3]); 2]),
        ];
        within(64.0, 3.0, [Shape::plane()].into_iter().chain(boulders(&spheres[500..])).chain(rest))
    };
    let first = program(&scene(&spheres), Some(&memo));
    for edit in 0..6 {
        let at = 500 + 4 * rng.usize(..1000);
        match edit % 3 {
            0 => spheres[if edit == 0 { at } else { 0 }][0] += 0.3,
            1 => drop(spheres.drain(at..at + 4)),
            _ => drop(spheres.splice(at..at, [[9.0, 0.0, edit as f32, 0.7]; 4])),
        }
        memo.turn();
        let (edited, clean) = (program(&scene(&spheres), Some(&memo)), program(&scene(&spheres), None));
        let [twigs, grown] = memo.counts();
        assert!((1..twigs / 10).contains(&grown), "edit {edit}: {grown} of {twigs}");
        assert!(edited.cells == clean.cells && edited.wgsl == first.wgsl && edited.look.wgsl == first.look.wgsl);
    }
}
