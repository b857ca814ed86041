//! What a scene's author hardly meant, and scenes that ask too much.

use dunebake::{Edges, Error, Noise, Op, Placement, Scene, Shape};

use crate::support::{Folder, assert_mentions, assert_refused, cpu};

fn warnings(scene: &Scene) -> Vec<String> {
    cpu().field(scene).unwrap().warnings().iter().map(ToString::to_string).collect()
}

fn within(height: [f32; 2], shapes: impl IntoIterator<Item = Shape>) -> Scene {
    shapes.into_iter().fold(Scene::new().bounds([-32.0, height[0], -32.0], [32.0, height[1], 32.0]), Scene::shape)
}

#[test]
fn ground_that_the_bounds_cut() {
    let hills = || Shape::terrain(0.0, [Noise::new(30.0, 16.0)]).name("hills");
    assert_mentions(warnings(&within([-20.0, 2.0], [hills()])).concat(), &["\"hills\"", "above the top", "`bounds`"]);
    assert_mentions(warnings(&within([-2.0, 20.0], [hills()]).edges(Edges::Capped)).concat(), &["below the bottom"]);
    let spike = Shape::heightmap(65, (0..65 * 65).map(|at| f32::from(at == 1000)), [64.0; 2], 5.0);
    assert_mentions(warnings(&within([-2.0, 4.0], [spike])).concat(), &["x = -7.0, z = -17.0", "about 1.00 m"]);

    let lid = Shape::cuboid([99.0, 3.0, 99.0]).op(Op::Intersect);
    let tower = Shape::cuboid([4.0, 99.0, 4.0]);
    for scene in [
        within([-20.0, 20.0], [hills(), tower]),
        within([-2.0, 20.0], [hills(), Shape::plane()]),
        within([-2.0, 2.0], [hills(), lid]),
    ] {
        assert_eq!(warnings(&scene), [""; 0]);
    }
}

#[test]
fn shapes_wholly_outside_the_bounds() {
    let ball = |x| Shape::sphere(1.0).position([x, 0.0, 0.0]);
    let group = Shape::group([ball(-50.0), ball(0.0).name("stray")]).position([50.0, 0.0, 0.0]);
    assert_mentions(warnings(&within([-4.0, 4.0], [group])).concat(), &["\"stray\"", "outside the bounds"]);
    let many = warnings(&within([-4.0, 4.0], (0..100).map(|at| ball(40.0 + at as f32))));
    assert!(many.len() == 3 && many[2].contains("97 more"), "{many:?}");
    let either_side = ball(0.0).copies([-90.0, 90.0].map(|x| Placement::at([x, 0.0, 0.0])));
    assert_mentions(warnings(&within([-4.0, 4.0], [either_side])).concat(), &["outside the bounds"]);
    let some_copies = ball(0.0).copies([0.0, 90.0].map(|x| Placement::at([x, 0.0, 0.0])));
    assert_eq!(warnings(&within([-4.0, 4.0], [some_copies, ball(32.5)])), [""; 0]);
}

#[test]
fn a_first_shape_that_subtracts() {
    let cut = || Shape::sphere(1.0).op(Op::Subtract).name("cave");
    for shapes in [vec![cut()], vec![Shape::plane(), Shape::group([cut()])]] {
        assert_mentions(warnings(&within([-4.0, 4.0], shapes)).concat(), &["\"cave\"", "nothing to subtract from"]);
    }
    assert_eq!(warnings(&within([-4.0, 4.0], [Shape::plane(), cut()])), [""; 0]);
}

#[test]
fn an_unknown_word_is_answered_with_ours() {
    let ball = "[[shape]]\ntype = 'sphere'\nradius = 1\n";
    assert_refused(&format!("{ball}[material.sand]\ncolor = '#ffffff'"), &["nearest is `tint`", "tiling, sharpness"]);
    assert_refused(&format!("{ball}color = 'red'"), &["nearest is `material`"]);
    assert_refused(&format!("{ball}center = [0, 0, 0]"), &["nearest is `position`", "It takes radius, type"]);
    assert_refused(&format!("{ball}op = 'difference'"), &["nearest is \"subtract\"", "add, subtract, intersect"]);
    assert_refused("[[shape]]\ntype = 'cube'", &["nearest is \"box\"", "torus"]);
}

#[test]
fn hundreds_of_large_files_are_refused_by_their_headers() {
    let folder = Folder::new();
    // Sparse, and no list: reading either would fail in another way.
    for name in ["big.csv", "big.r32"] {
        std::fs::File::create(folder.path(name)).unwrap().set_len(64 << 20).unwrap();
    }
    folder.write("big.png", crate::images::png([4096; 2], png::ColorType::Grayscale, png::BitDepth::Eight, &[]));
    for (part, cause) in [
        ("[[shape]]\ntype = 'metaballs'\nfile = 'big.csv'\n", "lists, meshes and shaders"),
        (
            "[[shape]]\ntype = 'group'\nshape = { type = 'sphere', radius = 1, copies = 'big.csv' }\n",
            "lists, meshes and shaders",
        ),
        ("[[shape]]\ntype = 'heightmap'\nfile = 'big.r32'\nsize = 1\n", "images"),
        ("[[shape]]\ntype = 'imprint'\nfile = 'big.png'\nsize = 1\ndepth = 1\n", "images"),
        ("[material.m#]\nalbedo = 'big.png'\n", "maps"),
    ] {
        let scene: String = (0..200).map(|number| part.replace('#', &number.to_string())).collect();
        let error = Scene::load(folder.write("scene.toml", scene)).unwrap_err();
        assert!(matches!(error, Error::TooLarge { .. }), "{error}");
        assert_mentions(error, &["scene.toml:", cause]);
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_and_not_waited_for() {
    let folder = Folder::new();
    for name in ["a.csv", "a.glsl", "a.r16"] {
        assert!(std::process::Command::new("mkfifo").arg(folder.path(name)).status().unwrap().success());
    }
    for shape in [
        Shape::metaballs_file(folder.path("a.csv")),
        Shape::code_file(folder.path("a.glsl"), None),
        Shape::heightmap_file(folder.path("a.r16"), [1.0; 2], 1.0),
    ] {
        assert_mentions(shape.unwrap_err(), &["a pipe"]);
    }
}

#[cfg(all(target_os = "linux", feature = "cli"))]
#[test]
fn a_bake_that_would_run_out_of_memory_is_refused() {
    let plane = "voxel = 1\nbounds = [[-4096, -1, -4096], [4096, 1, 4096]]\n[[shape]]\ntype = 'plane'";
    let swollen = "voxel = 0.125\n[[shape]]\ntype = 'metaballs'\nspheres = [[0, 0, 0, 1], [2, 0, 0, 1]]\nblend = 2000";
    for (scene, cause) in [(plane, "`tile`"), (swollen, "`blend`")] {
        let folder = Folder::new();
        let capped = "ulimit -v 4000000; exec \"$0\" bake \"$1\" --backend cpu --threads 2";
        let mut command = std::process::Command::new("sh");
        command
            .args(["-c", capped, env!("CARGO_BIN_EXE_dunebake")])
            .arg(folder.write("a.toml", format!("[bake]\n{scene}")));
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_mentions(String::from_utf8_lossy(&output.stderr), &["memory", cause]);
    }
}
