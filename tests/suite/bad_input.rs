//! Each mistake gets a message with its file, its line and its cause.

use dunebake::{Error, Scene, Shape};

use crate::support::{Folder, assert_mentions, bakers, cpu};

const BALL: &str = "[[shape]]\ntype = 'sphere'\nradius = 1\n";
const BOUNDS: &str = "[bake]\nvoxel = 0.25\nbounds = [[-2, -2, -2], [2, 2, 2]]\n";

#[track_caller]
fn assert_refused(folder: &Folder, scene: &str, parts: &[&str]) {
    let outcome = Scene::load(folder.write("scene.toml", scene)).and_then(|scene| cpu().bake(&scene));
    assert_mentions(outcome.err().unwrap_or_else(|| panic!("this was baked:\n{scene}")), parts);
}

#[test]
fn mistakes_in_a_shape() {
    let cases: [(&str, &[&str]); 9] = [
        ("radious = 2", &["scene.toml:4", "radious", "nearest is `radius`"]),
        ("position = [0, nan, 0]", &["scene.toml:4", "`position`", "finite"]),
        ("blend = inf", &["scene.toml:4", "`blend`", "finite"]),
        ("blend = 0,5", &["scene.toml:4", "not a comma"]),
        ("blend = '1'", &["scene.toml:4", "without quotes"]),
        ("scale = [1, 0, 1]", &["scene.toml:4", "`scale`", "other than zero"]),
        ("op = 'substract'", &["scene.toml:4", "nearest is \"subtract\""]),
        ("\n[[shape]]\ntype = 'sphere'\nname = 'moon'\nradius = -1", &["scene.toml:8", "`radius`", "\"moon\""]),
        ("\n[[shape]]\ntype = 'metaballs'\nfile = 'lost.csv'", &["scene.toml:7", "cannot read", "lost.csv"]),
    ];
    cases.iter().for_each(|(line, parts)| assert_refused(&Folder::new(), &format!("{BALL}{line}"), parts));
}

#[test]
fn mistakes_in_the_settings() {
    let cases: [(&str, &[&str]); 7] = [
        ("bounds = [[1, 0, 0], [-1, 1, 1]]", &["scene.toml:2", "swapped"]),
        ("voxel = 0", &["scene.toml:2", "more than zero"]),
        ("voxel = 1e-7", &["scene.toml:2", "too fine for float32"]),
        ("voxel = 1e-5", &["scene.toml:2", "over the limit"]),
        ("lods = 99", &["scene.toml:2", "1 to 16"]),
        ("tile = 0.001", &["scene.toml:2", "`tile`", "4 voxels"]),
        ("bounds = [[5, 5, 5], [6, 6, 6]]", &["scene.toml", "no surface"]),
    ];
    cases.iter().for_each(|(line, parts)| assert_refused(&Folder::new(), &format!("[bake]\n{line}\n{BALL}"), parts));
}

#[test]
fn a_scene_with_no_shape_or_no_end() {
    assert_refused(&Folder::new(), "", &["scene.toml", "no [[shape]]"]);
    assert_refused(&Folder::new(), &format!("{BALL}[[shape]]\ntype = 'plane'"), &["scene.toml:4", "plane", "bounds"]);
}

#[test]
fn groups_nested_past_the_limit() {
    let nested = |depth| (0..depth).fold(Shape::sphere(1.0), |inner, _| Shape::group([inner]));
    assert!(cpu().bake(&Scene::new().voxel(0.25).shape(nested(32))).is_ok());
    assert_mentions(cpu().bake(&Scene::new().shape(nested(33))).unwrap_err(), &["nested", "32"]);

    let tables = (1..500).map(|depth| format!("[[{}]]\ntype = 'group'\n", vec!["shape"; depth].join(".")));
    assert_refused(&Folder::new(), &tables.collect::<String>(), &["scene.toml:"]);
}

#[test]
fn a_shader_that_does_not_compile_is_blamed_by_its_own_line() {
    let folder = Folder::new();
    folder.write("rock.wgsl", "fn sdf(p: vec3f) -> f32 {\n\n    return lenght(p);\n}");
    folder.write("rock.glsl", "float sdf(vec3 p) {\n    return length(q);\n}");
    for (file, parts) in [("rock.wgsl", ["rock.wgsl:3", "lenght"]), ("rock.glsl", ["rock.glsl:2", "q"])] {
        assert_refused(&folder, &format!("{BOUNDS}[[shape]]\ntype = 'code'\nfile = '{file}'"), &parts);
    }
    assert_refused(&folder, &format!("{BOUNDS}[[shape]]\ntype = 'code'\nfile = 'a.hlsl'"), &["scene.toml:6", ".glsl"]);
}

#[test]
fn a_sample_that_is_not_a_number_is_located() {
    let root = Shape::wgsl("fn sdf(p: vec3f) -> f32 { return p.y - sqrt(1.0 - p.x); }", None).name("root");
    let scene = Scene::from_toml(&format!("{BOUNDS}{BALL}")).unwrap().shape(root);
    for baker in bakers() {
        let Err(Error::NotANumber { shape, position, .. }) = baker.bake(&scene) else { panic!("NaN was let through") };
        assert!(shape.contains("root") && position[0] > 1.0, "{shape} at {position:?}");
    }
}

#[test]
fn a_name_stays_text() {
    let name = "*/ \"\n} fn field() { //";
    let code = Shape::wgsl("fn sdf(p: vec3f) -> f32 { return p.y; } // no line break", Some(1.0));
    let scene = Scene::from_toml(&format!("{BOUNDS}{BALL}")).unwrap();
    let [plain, named] = [code.clone(), code.name(name)].map(|code| cpu().bake(&scene.clone().shape(code)).unwrap());
    assert!(plain.tiles() == named.tiles());
}
