use glam::DVec3;

use super::{Document, Files, saved_scene};
use crate::scene::Scene;

const HEAD: &str = "# My level.\n\n";
const A: &str = "# The floor.\n[[shape]]\ntype = 'plane' # flat\n";
const CLAY: &str = "\n[material.clay]\ntiling = 2\n";
const B: &str =
    "[[shape]]\nname = 'ball'\ntype = 'sphere'\nradius = 1\nmaterial = 'clay'\n\n[shape.repeat]\ncount = 2\nturn = 9\n";
const C: &str = "[[shape]]\ntype = 'box'\nsize = 1\n";

fn scene() -> String {
    format!("{HEAD}{A}{CLAY}\n{B}\n{C}")
}

#[test]
fn a_shape_takes_its_comments_and_its_tables_along_and_nothing_else_moves() {
    let saved = |change: fn(&mut Document)| saved_scene(&scene(), change);
    assert_eq!(
        saved(|it| it.source.delete(&[vec![0]])),
        format!("{}\n{HEAD}{B}\n{C}", &CLAY[1..]).replace(&format!("\n{HEAD}"), HEAD)
    );
    assert_eq!(saved(|it| it.source.delete(&[vec![1]])), format!("{HEAD}{A}{CLAY}\n{C}"));
    assert_eq!(saved(|it| drop(it.source.relocate(&[vec![1]], &[3]))), format!("{HEAD}{A}{CLAY}\n{C}\n{B}"));
    assert_eq!(saved(|it| drop(it.source.relocate(&[vec![1]], &[0]))), format!("{HEAD}{B}\n{A}{CLAY}\n{C}"));
    let copy = B.replace("'ball'", "\"ball 2\"");
    assert_eq!(saved(|it| drop(it.source.duplicate(&[vec![1]]))), format!("{HEAD}{A}{CLAY}\n{B}\n{copy}\n{C}"));
}

#[test]
fn shapes_are_grouped_and_ungrouped_in_their_own_notation() {
    let inner = format!("{B}\n{C}").replace("[shape", "[shape.shape");
    let grouped = saved_scene(&scene(), |it| assert_eq!(it.source.group(&[vec![2], vec![1]]), Some(vec![1])));
    assert_eq!(grouped.replace(CLAY, ""), format!("{HEAD}{A}\n[[shape]]\ntype = \"group\"\n\n{inner}"));
    let ungrouped = saved_scene(&grouped, |it| assert_eq!(it.source.ungroup(&[1]), Ok(vec![vec![1], vec![2]])));
    assert_eq!(ungrouped.replace(CLAY, ""), scene().replace(CLAY, ""));

    let inline = "shape = [\n  { type = 'plane' }, # floor\n  { type = 'box', size = 1 }, # crate\n]\n";
    let grouped = saved_scene(inline, |it| drop(it.source.group(&[vec![1]])));
    assert!(grouped.contains("{ type = \"group\", shape = [{ type = 'box', size = 1 } # crate\n"), "{grouped}");
    assert_eq!(saved_scene(&grouped, |it| drop(it.source.ungroup(&[1]))), inline);
}

#[test]
fn cuts_that_are_grouped_still_cut() {
    let cut = "[[shape]]\ntype = 'sphere'\nradius = 1\nop = 'subtract'\nblend = 0.5\n";
    let grouped = saved_scene(&format!("{C}{cut}{cut}"), |it| drop(it.source.group(&[vec![1], vec![2]])));
    let group = &Scene::from_toml(&grouped).unwrap().shapes[1];
    assert_eq!((group.op, group.blend), (crate::Op::Subtract, 0.5));
    assert!(group.kind.children().iter().all(|inner| inner.op == crate::Op::Add));
    let ungrouped = saved_scene(&grouped, |it| drop(it.source.ungroup(&[1])));
    assert!(Scene::from_toml(&ungrouped).unwrap().shapes[1..].iter().all(|it| it.op == crate::Op::Subtract));
}

#[test]
fn a_group_that_is_more_than_its_shapes_is_not_ungrouped() {
    let mut files = Files::new("[[shape]]\ntype = 'group'\nmirror = 'x'\nshape = [{ type = 'plane' }]\n", "");
    assert!(files.document.source.ungroup(&[0]).unwrap_err().contains("`mirror`"));
    assert!(files.document.is_saved());
}

#[test]
fn a_shape_keeps_its_place_in_the_world_from_group_to_group() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let mut three = |size: f32| [0; 3].map(|_| (rng.f32() - 0.5) * size);
        let mut placed =
            |scale: &str| format!("position = {:?}\nrotation = {:?}\nscale = {scale}\n", three(20.0), three(360.0));
        let group = |keys: String| format!("[[shape]]\ntype = 'group'\n{keys}[[shape.shape]]\ntype = 'plane'\n");
        let text = [
            group(placed("[-2, 2, 2]")),
            "[[shape.shape]]\ntype = 'plane'\n".into(),
            placed("[1, -2, 3]"),
            group(placed("0.5")),
        ];
        let mut files = Files::new(text.concat(), "");
        let before = files.document.source.to_world(&[0, 1]);
        files.edit(|it| assert_eq!(it.source.relocate(&[vec![0, 1]], &[1, 0]), [[1, 0]]));
        let after = files.document.source.to_world(&[1, 0]);
        for point in [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z] {
            assert!(before.transform_point3(point).distance(after.transform_point3(point)) < 2e-3, "{text:?}");
        }
    }
}

#[test]
fn a_hidden_shape_stays_in_the_file_and_leaves_the_field() {
    let text =
        "[[shape]]\ntype = 'group'\nshape = [{ type = 'metaballs', file = 'list.csv' }]\n[[shape]]\ntype = 'plane'\n";
    let mut files = Files::new(text, "0,0,0,1\n");
    files.edit(|it| it.source.hide(&[0, 0], true));
    assert_eq!(files.document.draft().read().unwrap().addresses(), [[1]]);
    files.save().unwrap();
    let scene = Scene::load(files.path("scene.toml")).unwrap();
    assert_eq!(Vec::from_iter(scene.shapes.iter().map(|it| it.kind.name())), ["plane"]);
    assert!(scene.files().contains(&&*files.path("list.csv")), "a bake could overwrite it");
    files.edit(|it| it.source.hide(&[0, 0], false));
    assert_eq!(&*files.document.source.text(), text);
}

#[test]
fn copied_shapes_bring_their_materials_files_and_places_to_another_scene() {
    let text = "[material.clay]\ncover = 'moss'\n[material.moss]\n[material.other]\n[[shape]]\ntype = 'group'\n\
                position = [5, 0, 0]\nshape = [{ type = 'metaballs', file = 'list.csv', material = 'clay' }]\n";
    let from = Files::new(text, "0,0,0,7\n");
    let copied = from.document.copy(&[vec![0, 0]]);
    let mut to = Files::new(C, "0,0,0,1\n");
    to.edit(|it| assert_eq!(it.paste(&copied), Ok(vec![vec![1]])));
    to.save().unwrap();
    let scene = Scene::load(to.path("scene.toml")).unwrap();
    assert_eq!(
        (scene.shapes[1].position, &scene.material_order[..]),
        ([5.0, 0.0, 0.0], &["clay".into(), "moss".into()][..])
    );
    assert_eq!(to.document.points(&[1]).unwrap().all[..], [[0.0, 0.0, 0.0, 7.0]]);

    for other in ["", "hello", "shape = 3", "[bake]"] {
        assert!(to.document.paste(other).is_err() && to.document.is_saved());
    }
}
