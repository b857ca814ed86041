//! The groove that a ball leaves.

use dunebake::{Noise, Ray, Scene, Shape, Trail};

use crate::support::{assert_bakes, assert_refused, bakers, cpu, heights};

/// Of a ball of radius 1 that has sunk in by 0.4.
fn arc(aside: f32) -> f32 {
    0.6 - (1.0 - aside * aside).sqrt()
}

#[test]
fn from_above_the_groove_has_the_balls_arc_and_two_rims_on_any_ground() {
    let ground = Shape::terrain(3.0, [Noise::new(9.0, 2.0)]);
    let trail = Shape::trail(Trail::from_above(1.0, [[-5.0, 0.0], [5.0, 0.0]]).depth(0.4).rim(0.1));
    let across: Vec<[f32; 2]> = (-300..=300).map(|step| [1.0, step as f32 / 100.0]).collect();
    for baker in bakers() {
        let before = heights(&baker, [ground.clone()], &across);
        let after = heights(&baker, [ground.clone(), trail.clone()], &across);
        let change: Vec<f32> = after.iter().zip(before).map(|(after, before)| after - before).collect();
        assert!((225..=375).all(|at| (change[at] - arc(across[at][1])).abs() < 1e-4));
        for side in [&change[..300], &change[300..]] {
            assert!((side.iter().copied().fold(0.0, f32::max) - 0.1).abs() < 1e-3);
        }
        assert!(change[..100].iter().chain(&change[500..]).all(|&change| change == 0.0));
    }
}

#[test]
fn in_space_it_presses_into_a_wall_and_spares_the_far_side() {
    let trail = Shape::trail(Trail::new(1.0, [[0.0, -2.0, 1.5], [0.0, 2.0, 1.5]]).depth(0.4));
    let scene = Scene::new().voxel(0.1).shape(Shape::cuboid([6.0, 8.0, 3.0])).shape(trail);
    for baker in bakers() {
        let field = baker.field(&scene).unwrap();
        let face = |x, side: f32| {
            field.cast_rays(&[Ray::new([x, 0.5, 5.0 * side], [0.0, 0.0, -side])]).unwrap()[0].unwrap().position[2]
        };
        assert!([0.0, 0.3, -0.6].into_iter().all(|x| (face(x, 1.0) - 1.5 - arc(x)).abs() < 1e-3));
        assert!(face(1.0, 1.0) > 1.64 && (face(0.0, -1.0) + 1.5).abs() < 1e-3);
        assert!(field.bounds()[1][2] >= 1.659, "the rims stand out of the bounds");
    }
}

#[test]
fn a_path_curves_through_its_points_unless_one_is_repeated() {
    let floor = |path: &[[f32; 2]], places: &[[f32; 2]]| {
        heights(&cpu(), [Shape::plane(), Shape::trail(Trail::from_above(0.5, path.to_vec()).depth(0.2))], places)
    };
    let on_circle = |step: f32| [20.0 * (step / 20.0).cos(), 20.0 * (step / 20.0).sin()];
    let circle: Vec<_> = (0..30).map(|step| on_circle(4.0 * step as f32)).collect();
    let between: Vec<_> = (40..1120).map(|step| on_circle(step as f32 / 10.0)).collect();
    assert!(floor(&circle, &between).iter().all(|height| (height + 0.2).abs() < 1e-3));

    let (start, corner, end) = ([0.0; 2], [10.0, 0.0], [10.0, 10.0]);
    assert!(floor(&[start, corner, end], &[[7.0, 0.0]])[0] >= 0.0);
    assert!((floor(&[start, corner, corner, end], &[[7.0, 0.0]])[0] + 0.2).abs() < 1e-5);
    assert!((floor(&[corner], &[corner])[0] + 0.2).abs() < 1e-5, "one point is a dent");
}

#[test]
fn trails_bake_within_tolerance() {
    let over_the_pole = (0..7).map(|step| 0.4 * step as f32).map(|angle| [2.0 * angle.cos(), 2.0 * angle.sin(), 0.0]);
    assert_bakes(
        &Scene::new().voxel(0.08).shape(Shape::sphere(2.0)).shape(Shape::trail(Trail::new(0.6, over_the_pole))),
        2,
    );

    let looped = Trail::from_above(0.8, [[-5.0, -2.0], [2.0, 0.0], [0.0, 2.5], [-1.0, -3.0]]);
    let ground = Scene::new().voxel(0.1).bounds([-4.0, -2.0, -4.0], [4.0, 2.0, 4.0]).tile(4.0);
    assert_bakes(&ground.shape(Shape::terrain(0.0, [Noise::new(7.0, 1.0)])).shape(Shape::trail(looped)), 1);
}

#[test]
fn mistakes() {
    let trail = "[[shape]]\ntype = 'trail'\nradius = 1\n";
    assert_refused(&format!("{trail}path = [[0, 0]]"), &["line 1", "before it"]);
    let cases: [(&str, &[&str]); 6] = [
        ("path = []", &["line 6", "[x, z] points"]),
        ("path = [[0, 0],\n[1, 2, 3]]", &["line 7", "2 numbers"]),
        ("path = [[0, nan]]", &["line 6", "finite"]),
        ("path = [[0, 0]]\ndepth = 0.9", &["line 7", "three quarters"]),
        ("path = [[0, 0]]\nop = 'subtract'", &["line 7", "does not apply"]),
        (&format!("path = [{}]", "[0, 0],".repeat(8193)), &["line 6", "8192"]),
    ];
    cases.iter().for_each(|(keys, parts)| assert_refused(&format!("[[shape]]\ntype = 'plane'\n{trail}{keys}"), parts));
}
