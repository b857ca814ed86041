//! Copies, repeats, mirrors and variants, against the same shapes written out.

use dunebake::{Error, Landing, Noise, Op, Placement, Scene, Shape};
use fastrand::Rng;

use crate::support::{Folder, assert_bakes, assert_mentions, assert_refused, bakers, cpu, distances, random_point};

fn points() -> Vec<[f32; 3]> {
    let rng = &mut Rng::with_seed(1);
    (0..600).map(|_| random_point(rng, 5.0).into()).collect()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32]) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?} are not {expected:?}");
}

fn values(scene: &Scene) -> Vec<f32> {
    cpu().field(scene).unwrap().distances(&points()).unwrap()
}

#[test]
fn rows_change_fastest_then_the_repeat_then_the_mirrors() {
    let rock = Shape::cuboid([1.0, 2.0, 0.5]).position([1.0, 0.5, 0.2]).displace([Noise::new(1.0, 0.1)]);
    let rows = [([0.5, 0.0, 0.0], [0.0; 3], [1.0; 3]), ([0.0, 1.0, 0.5], [10.0, 20.0, 30.0], [0.5, 2.0, -1.0])];
    for op in [Op::Add, Op::Subtract] {
        let mut written = vec![Shape::sphere(2.5)];
        for signs in [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, 1.0, -1.0], [-1.0, 1.0, -1.0]] {
            for times in [0.0, 1.0, 2.0] {
                written.extend(rows.map(|(position, rotation, scale)| {
                    let row = Shape::group([rock.clone()]).position(position).rotation(rotation).scale(scale);
                    let repeated =
                        Shape::group([row]).rotation([0.0, 25.0 * times, 0.0]).position([0.0, 0.3 * times, 0.0]);
                    Shape::group([repeated]).scale(signs).op(op).blend(1.0)
                }));
            }
        }
        let rows = rows.map(|(position, rotation, scale)| Placement::at(position).rotation(rotation).scale(scale));
        let copied =
            rock.clone().op(op).blend(1.0).copies(rows).repeat(3, [0.0, 0.3, 0.0], 25.0).mirror([true, false, true]);
        for baker in bakers() {
            let found = distances(&baker, [Shape::sphere(2.5), copied.clone()], &points());
            assert_close(&found, &distances(&cpu(), written.clone(), &points()));
        }
    }
}

#[test]
fn the_first_copy_starts_a_fold_whatever_its_operator() {
    let bitten = Shape::sphere(2.0).op(Op::Subtract).repeat(2, [2.0, 0.0, 0.0], 0.0);
    assert_close(&distances(&cpu(), [bitten], &[[-1.5, 0.0, 0.0], [1.0, 0.0, 0.0]]), &[-0.5, 1.0]);
}

#[test]
fn listed_copies_take_variants_in_turn() {
    let row = Shape::variants([Shape::sphere(0.5), Shape::sphere(0.25)]).repeat(3, [3.0, 0.0, 0.0], 0.0);
    assert_close(&distances(&cpu(), [row], &[0.0, 3.0, 6.0].map(|x| [x, 0.0, 0.0])), &[-0.5, -0.25, -0.5]);
}

#[test]
fn fitted_bounds_hold_every_copy_and_the_bake_is_whole() {
    let scene = Scene::new().voxel(0.1).shape(
        Shape::sphere(1.0).position([2.0, 0.0, 0.0]).repeat(2, [0.0, 3.0, 0.0], 0.0).mirror([true, false, false]),
    );
    assert_eq!(cpu().field(&scene).unwrap().bounds(), [[-3.0, -1.0, -1.0], [3.0, 4.0, 1.0]]);
    assert_bakes(&scene, 8);
}

#[test]
fn a_file_gives_what_the_builder_does_however_its_list_is_saved() {
    let rows =
        [Placement::at([1.0, 0.0, 2.5]).rotation([0.0, 45.0, 0.0]).scale([1.5; 3]), Placement::at([-2.0, 1.0, 0.0])];
    let built = Shape::cuboid([1.0; 3]).copies(rows).repeat(2, [0.0, 1.5, 0.0], 10.0).mirror([true, false, true]);
    let (expected, folder) = (values(&Scene::new().shape(built)), Folder::new());
    let load = |copies: &str| {
        let rest = "repeat = { count = 2, step = [0, 1.5, 0], turn = 10 }\nmirror = 'XZ'";
        Scene::load(folder.write("scene.toml", format!("[[shape]]\ntype = 'box'\nsize = 1\ncopies = {copies}\n{rest}")))
    };
    let inline = "[{ position = [1, 0, 2.5], rotation = [0, 45, 0], scale = 1.5 }, { position = [-2, 1, 0] }]";
    assert_eq!(values(&load(inline).unwrap()), expected);
    for list in [
        "x,y,z,rx,ry,rz,scale\n1,0,2.5,0,45,0,1.5\n-2,1,0,0,0,0,1",
        "\u{feff}Boulders\r\n\r\nName;Scale;Rot Y (deg);X;Y;Z\r\nbig;1,5;45;1;0;2,5\r\n;;;;;\r\nsmall;;;-2;1;0\r\n",
        "1 0 2.5 0 45 0 1.5\n-2 1 0 0 0 0 1",
    ] {
        let path = folder.write("rocks.csv", list);
        let scene = load("'rocks.csv'").unwrap();
        assert!(values(&scene) == expected && scene.files().contains(&path.as_path()), "{list}");
    }
    for (list, parts) in [
        ("x,y,z,scale\n0,0,0,1\n0,0,0,0", ["rocks.csv:3", "`scale`"]),
        ("x,z\n0,0", ["rocks.csv:1", "`y`"]),
        ("x,y,z,ry (rad)\n0,0,0,1", ["rocks.csv:1", "radians"]),
    ] {
        folder.write("rocks.csv", list);
        assert_mentions(load("'rocks.csv'").unwrap_err(), &parts);
    }
}

#[test]
fn listed_copies_and_spheres_fall_or_rise_to_the_nearest_floor() {
    // Ground at 0, and a slab from 4 to 5 over half of it.
    let ground = [Shape::plane(), Shape::cuboid([10.0, 1.0, 10.0]).position([5.0, 4.5, 0.0])];
    let places = [[-3.0, 9.0, 0.0], [3.0, 9.0, 0.0], [6.0, 2.0, 0.0], [8.0, -2.0, 0.0], [8.0, 4.5, 3.0]];
    let rested = [[-3.0, 0.3, 0.0], [3.0, 5.3, 0.0], [6.0, 0.3, 0.0], [8.0, 0.3, 0.0], [8.0, 5.3, 3.0]];
    let copies = Shape::sphere(0.25)
        .position([0.0, 0.5, 0.0])
        .copies(places.map(Placement::at))
        .dropped(Landing::new().sink(0.2));
    let spheres =
        Shape::metaballs(places.map(|[x, y, z]| [x, y, z, 0.25])).blend(0.0).dropped(Landing::new().sink(-0.3));
    for dropped in [copies, Shape::group([spheres]).material("rock")] {
        assert_close(&distances(&cpu(), ground.clone().into_iter().chain([dropped]), &rested), &[-0.25; 5]);
    }

    let lost = Shape::sphere(1.0).repeat(3, [9.0, 0.0, 0.0], 0.0).dropped(Landing::new());
    let field = cpu().field(&Scene::new().shape(Shape::cuboid([4.0; 3])).shape(lost)).unwrap();
    assert_mentions(&field.warnings()[0], &["2 of the copies", "no ground"]);
}

#[test]
fn mistakes() {
    let cases: [(&str, &[&str]); 9] = [
        ("copies = []", &["line 4", "empty"]),
        ("copies = [[1, 2, 3]]", &["line 4", "position = "]),
        ("copies = [{ positon = [1, 2, 3] }]", &["line 4", "`position`"]),
        ("copies = [{ scale = 1 },\n{ scale = 0 }]", &["line 5", "`scale`"]),
        ("repeat = { count = 0, turn = 9 }", &["line 4", "at least 1"]),
        ("repeat = { count = 3 }", &["line 4", "`step`"]),
        ("mirror = 'xx'", &["line 4", "each once"]),
        ("drop = true", &["line 4", "before"]),
        ("repeat = { count = 500001, turn = 1 }\nmirror = 'x'", &["line 5", "`mirror`", "at most 1000000"]),
    ];
    cases
        .iter()
        .for_each(|(keys, parts)| assert_refused(&format!("[[shape]]\ntype = 'sphere'\nradius = 1\n{keys}"), parts));
}

#[test]
fn limits_count_the_product_through_groups() {
    let nested = |inner: u32| {
        let ball = format!("{{ type = 'sphere', radius = 1, repeat = {{ count = {inner}, step = [3, 0, 0] }} }}");
        format!("[[shape]]\ntype = 'group'\nrepeat = {{ count = 1000, step = [0, 0, 3] }}\nshape = [{ball}]")
    };
    assert!(Scene::from_toml(&nested(1000)).is_ok());
    assert_refused(&nested(1001), &["line 4", "`repeat`", "at most 1000000"]);

    let many = |count| std::iter::repeat_n(Shape::sphere(1.0), count).fold(Scene::new(), Scene::shape);
    let refusal = cpu().field(&many(100_001)).unwrap_err();
    assert!(matches!(refusal, Error::TooLarge { .. }));
    assert_mentions(refusal, &["`shape`", "at most 100000"]);
}

#[cfg(feature = "shader")]
#[test]
fn a_shader_holds_some_copies_and_refuses_too_many() {
    let row = |count| {
        Scene::new()
            .shape(Shape::sphere(1.0).repeat(count, [1.0, 0.0, 0.0], 0.0))
            .to_shader(dunebake::ShaderLanguage::Wgsl)
    };
    assert_eq!(row(12).unwrap().matches("dunebake_sphere(").count(), 13);
    assert_mentions(row(5000).unwrap_err(), &["too large to be a shader", "5000", "2048"]);
}
