//! Values that swing.

use dunebake::{Mandelbulb, Scene, Shape, Swing};

use crate::support::{assert_refused, cpu};

const BALLS: &str =
    "[[shape]]\ntype = 'morph'\nshape = [{ type = 'sphere', radius = 1 }, { type = 'sphere', radius = 3 }]\n";

fn at(scene: &Scene, point: [f32; 3]) -> f32 {
    cpu().field(scene).unwrap().distances(&[point]).unwrap()[0]
}

#[test]
fn a_morph_swings_there_and_back_within_the_same_bounds() {
    let scene = Scene::from_toml(&format!("{BALLS}amount = {{ from = 0, to = 1, period = 6 }}")).unwrap();
    for (time, radius) in [(0.0, 1.0), (1.0, 1.5), (3.0, 3.0), (4.5, 2.0), (-1.0, 1.5), (600_003.0, 3.0)] {
        let moment = scene.clone().time(time);
        assert!((at(&moment, [0.0; 3]) + radius).abs() < 1e-5, "at {time}");
        assert_eq!(cpu().field(&moment).unwrap().bounds(), [[-3.0; 3], [3.0; 3]]);
    }
    let later = format!("[bake]\ntime = 1.5\n{BALLS}amount = {{ from = 0, to = 1, period = 6, phase = 0.25 }}");
    assert_eq!(at(&Scene::from_toml(&later).unwrap(), [0.0; 3]), -3.0);
}

#[test]
fn a_mandelbulbs_power_swings() {
    let bulb = |power: Swing| Scene::new().shape(Shape::mandelbulb(Mandelbulb::default().power(power)));
    let [swung, still, start] = [bulb(Swing::new(4.0, 8.0, 8.0)).time(2.0), bulb(6.0.into()), bulb(4.0.into())];
    let [swung, still, start] = [swung, still, start].map(|scene| at(&scene, [0.6, 0.5, 0.3]));
    assert!(swung == still && swung != start);
}

#[cfg(feature = "cli")]
#[test]
fn the_command_bakes_one_moment() {
    let folder = crate::support::Folder::new();
    folder.write("swing.toml", format!("{BALLS}amount = {{ from = 0, to = 1, period = 6 }}"));
    folder.write("still.toml", format!("{BALLS}amount = 1"));
    let bake = |scene: &str, time: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_dunebake"));
        command.args(["bake", scene, "-o", "out.glb", "--backend", "cpu", "--voxel", "0.5", "--time", time]);
        assert!(command.current_dir(folder.root()).output().unwrap().status.success());
        folder.read("out.glb")
    };
    assert!(bake("swing.toml", "-3") == bake("still.toml", "0"));
    assert!(bake("swing.toml", "0") != bake("still.toml", "0"));
}

#[test]
fn mistakes() {
    let cases: [(&str, &[&str]); 4] = [
        ("{ from = 0, to = 1, period = 0 }", &["line 4", "`period`", "more than zero"]),
        ("{ from = 0, to = 1 }", &["line 4", "`period` is missing"]),
        ("{ from = 0, too = 1, period = 1 }", &["line 4", "nearest is `to`"]),
        ("[0, 1]", &["line 4", "from = 0"]),
    ];
    cases.iter().for_each(|(amount, parts)| assert_refused(&format!("{BALLS}amount = {amount}"), parts));
    assert_refused(&format!("[bake]\ntime = nan\n{BALLS}amount = 0"), &["line 2", "finite"]);
}
