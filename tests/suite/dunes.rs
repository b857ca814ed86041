//! Dunes, and warped noise.

use dunebake::{Dunes, Noise, Scene, Shape};
use fastrand::Rng;
use glam::Vec3;

use crate::support::{assert_bakes, assert_refused, bakers, cpu, heights, random_point};

fn places(count: usize) -> Vec<[f32; 2]> {
    let rng = &mut Rng::with_seed(2);
    (0..count).map(|_| random_point(rng, 60.0)).map(|point| [point.x, point.z]).collect()
}

#[test]
fn straight_ridges_have_their_spacing_and_height_and_face_downwind() {
    let ridges = Shape::dunes(Dunes::new(20.0, 3.0).sinuosity(0.0).wind(90.0), []);
    let downwind = |x| (0..4000).map(|step| [x, -0.01 * step as f32]).collect::<Vec<_>>();
    for baker in bakers() {
        let profile = heights(&baker, [ridges.clone()], &downwind(0.0));
        assert_eq!(profile, heights(&baker, [ridges.clone()], &downwind(33.0)));
        assert!(profile.iter().zip(&profile[2000..]).all(|(a, b)| (a - b).abs() < 1e-3));
        assert!((profile.iter().copied().fold(0.0, f32::max) - 3.0).abs() < 0.01);
        let angles = || profile.windows(2).map(|pair| (pair[1] - pair[0]).atan2(0.01).to_degrees());
        assert!((angles().fold(0.0, f32::min) + 34.0).abs() < 0.2);
        assert!((8.0..16.0).contains(&angles().fold(0.0, f32::max)));
    }
}

#[test]
fn slip_faces_keep_the_angle_of_repose_however_they_curve() {
    for sinuosity in [0.3, 0.7, 1.0] {
        let dunes = Shape::dunes(Dunes::new(10.0, 1.2).sinuosity(sinuosity), []);
        let field = cpu().field(&Scene::new().voxel(0.05).bounds([-64.0; 3], [64.0; 3]).shape(dunes)).unwrap();
        let normals = field.normals(&places(20_000).iter().map(|&[x, z]| [x, 0.0, z]).collect::<Vec<_>>()).unwrap();
        let angle = |normal: &[f32; 3]| normal[1].acos().to_degrees();
        let mut lee: Vec<f32> = normals.iter().filter(|it| it[0] > 0.0 && angle(it) > 25.0).map(angle).collect();
        lee.sort_by(f32::total_cmp);
        assert!(lee.len() > 500 && (lee[lee.len() / 2] - 34.0).abs() < 1.0 && lee[lee.len() - 1] < 40.0, "{sinuosity}");
        assert!(normals.iter().any(|&normal| Vec3::from(normal).z.abs() > 0.2), "no crest curves");
    }
}

#[test]
fn crescents_stand_apart_on_a_bare_floor() {
    let bare = |sinuosity| {
        let heights = heights(&cpu(), [Shape::dunes(Dunes::new(10.0, 1.5).sinuosity(sinuosity), [])], &places(5000));
        assert!(heights.iter().all(|height| (0.0..1.6).contains(height)));
        heights.iter().filter(|&&height| height < 0.01).count()
    };
    assert!(bare(0.2) < 100 && bare(1.0) > 1000);
}

#[test]
fn a_warp_moves_only_its_own_layer_and_no_further_than_it_says() {
    let (hills, places) = (Noise::new(20.0, 2.0), places(500));
    for baker in bakers() {
        let of = |layers: &[Noise]| heights(&baker, [Shape::terrain(0.0, layers.to_vec())], &places);
        let (plain, warped) = (of(std::slice::from_ref(&hills)), of(&[hills.clone().warp(1.0)]));
        let change = plain.iter().zip(&warped).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!((0.02..0.39).contains(&change), "{change}");
        let both = of(&[hills.clone().warp(1.0), hills.clone()]);
        assert!(both.iter().zip(plain.iter().zip(&warped)).all(|(both, (a, b))| (both - a - b).abs() < 1e-5));
        assert_ne!(warped, of(&[hills.clone().warp(1.0).warp_wavelength(5.0)]));
    }
}

#[test]
fn dunes_bake_within_tolerance() {
    let dunes = Shape::dunes(Dunes::new(8.0, 1.2).sinuosity(0.7).wind(25.0), [Noise::new(12.0, 1.0).warp(3.0)]);
    assert_bakes(&Scene::new().voxel(0.2).tile(8.0).bounds([-8.0, -3.0, -8.0], [8.0, 4.0, 8.0]).shape(dunes), 1);
}

#[test]
fn mistakes() {
    let cases: [(&str, &[&str]); 3] = [
        ("height = 3", &["line 4", "a fifth"]),
        ("height = 1\nsinuosity = 2", &["line 5", "0 to 1"]),
        ("height = 1\nnoise = [{ wavelength = 9, amplitude = 1, warp = -1 }]", &["line 5", "`warp`"]),
    ];
    cases
        .iter()
        .for_each(|(keys, parts)| assert_refused(&format!("[[shape]]\ntype = 'dunes'\nspacing = 10\n{keys}"), parts));
}
