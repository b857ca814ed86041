use std::sync::Arc;

use eframe::egui::{Key, Modifiers, vec2};

use super::{SCENE, Window};
use crate::preview::window::selection::Selection;
use crate::{Backend, Baker, Scene};

#[test]
fn a_sphere_is_picked_moved_undone_saved_and_reloaded() {
    let Some(mut window) = Window::of_spheres() else { return };
    window.pick([0.0, 0.0, 1.0]);
    assert_eq!(window.preview().selection, Selection { shapes: vec![vec![0]], points: vec![1] });

    // Off the axis too, which must not count.
    let down = window.on_screen([0.0, -2.0, 0.0]) - window.on_screen([0.0; 3]) + vec2(25.0, 0.0);
    window.drag_handle("Move along Y", down);
    assert_eq!(window.spheres()[1], [0.0, -2.0, 0.0, 1.0]);
    window.keys(Modifiers::NONE, Key::Escape);
    window.pick([0.0; 3]);
    assert_eq!(window.preview().selection.active(), None, "the field still has the sphere in its old place");

    window.shortcut(Key::Z);
    assert_eq!(window.spheres()[1], [0.0, 0.0, 0.0, 1.0]);
    assert!(!window.preview().files.document.can_undo(), "a drag is one step");
    window.shortcut(Key::Y);
    assert_eq!(window.read("scene.toml"), SCENE);
    window.shortcut(Key::S);
    assert_eq!(window.read("scene.toml"), SCENE.replace("[0, 0, 0, 1]", "[0, -2, 0, 1]"));

    window.write("scene.toml", &SCENE.replace("[0, 0, 0, 1]", "[0, -6, 0, 1]"));
    window.wait_until(|window| window.spheres()[1][1] == -6.0);
    window.settle();
    window.pick([0.0, -6.0, 1.0]);
    assert_eq!(window.preview().selection, Selection { shapes: vec![vec![0]], points: vec![1] });
}

#[test]
fn a_shape_in_a_group_is_moved_and_scaled_without_compiling() {
    let Some(mut window) = Window::of_spheres() else { return };
    let first = Arc::clone(&window.preview().loader.loaded.field);
    window.pick([0.0, 3.0, 0.75]);
    assert_eq!(window.preview().selection, Selection::of([vec![1, 0]]));

    window.drag_handle("Move freely", window.on_screen([2.0, 3.0, 0.0]) - window.on_screen([0.0, 3.0, 0.0]));
    window.drag_handle("Scale evenly", vec2(67.2, -67.2));
    window.drag_handle("Scale along X", vec2(25.0, 0.0));
    window.enter("rotation y", "30");
    window.shortcut(Key::S);
    let keys = "size = 0.75, position = [1, 0, 0], scale = [3, 2, 2], rotation = [0, 30, 0]";
    assert_eq!(window.read("scene.toml"), SCENE.replace("size = 0.75", keys));

    let last = &window.preview().loader.loaded.field;
    assert!(last.program.numbers != first.program.numbers && last.shares_shaders_with(&first));
}

#[test]
fn spheres_are_added_duplicated_reordered_spaced_and_deleted() {
    let Some(mut window) = Window::of_spheres() else { return };
    let column = |window: &Window, axis: usize| window.spheres().iter().map(|it| it[axis]).collect::<Vec<_>>();
    window.pick([-3.0, 0.0, 1.0]);
    window.drag_handle("Scale evenly", vec2(-33.6, 33.6));
    window.shortcut(Key::D);
    window.enter("point x", "6");
    assert_eq!(column(&window, 0), [-3.0, 6.0, 0.0, 2.5]);
    window.press("Later");
    window.press("X");
    assert_eq!(column(&window, 0), [-3.0, 0.0, 6.0, 3.0]);
    window.press("Earlier");
    window.press("Z");
    assert_eq!((column(&window, 0), column(&window, 2)), (vec![-3.0, 6.0, 0.0, 3.0], vec![0.0, 1.0, 2.0, 3.0]));
    window.press("Add one");
    assert_eq!(window.spheres()[4], [6.0, 0.5, 1.0, 0.5]);
    for _ in 0..6 {
        window.press("Remove");
    }
    assert_eq!(column(&window, 0), [-3.0], "a list cannot be empty");
}

#[test]
fn noise_and_bake_settings_are_edited_by_their_numbers() {
    let scene = "[bake]\nvoxel = 1\nbounds = [[-8, -8, -8], [8, 8, 8]]\n\n\
                 [[shape]]\ntype = 'terrain'\nnoise = [{ wavelength = 9, amplitude = 1 }]\n";
    let Some(mut window) = Window::open(&[("scene.toml", scene)]) else { return };
    window.press("terrain");
    window.enter("amplitude", "2.5");
    window.press("split wavelength");
    window.enter("wavelength z", "20");
    window.press("Scene");
    window.harness.run_steps(10);
    window.enter("voxel", "0.5");
    window.press("set lods");
    window.enter("lods", "2");
    window.shortcut(Key::S);
    let changes =
        [("9, amplitude = 1", "[9, 20], amplitude = 2.5"), ("l = 1", "l = 0.5"), ("8]]\n", "8]]\nlods = 2\n")];
    assert_eq!(
        window.read("scene.toml"),
        changes.iter().fold(scene.to_owned(), |text, (old, new)| text.replace(old, new))
    );

    window.press("Shape");
    window.enter("scale", "0");
    assert!(window.shows("`scale` must be other than zero"));
    window.shortcut(Key::Z);
    assert!(!window.shows("`scale` must be"));
}

#[test]
fn a_still_scene_uploads_and_draws_nothing() {
    let Some(mut window) = Window::of_spheres() else { return };
    window.pick([0.0, 0.0, 1.0]);
    let (field, frames) = (Arc::clone(&window.preview().loader.loaded.field), window.preview().screen.frames);
    window.harness.hover_at(window.on_screen([4.0, 4.0, 0.0]));
    // This fails if the interface keeps asking for frames.
    window.harness.run();
    window.harness.run_steps(20);
    assert_eq!(window.preview().screen.frames, frames);

    window.press("View");
    window.press("Five lights");
    assert_eq!(window.preview().screen.frames, frames + 1);
    assert!(Arc::ptr_eq(&field, &window.preview().loader.loaded.field));
}

#[test]
fn the_mesh_goes_stale_is_baked_again_and_is_exported() {
    let Some(mut window) = Window::of_spheres() else { return };
    window.press("Bake when stable");
    window.press("Diff");
    window.wait_until(|window| window.shows("Baked in") && window.shows("largest difference"));

    window.pick([0.0, 0.0, 1.0]);
    window.press("Bake when stable");
    window.enter("its radius", "0.5");
    assert!(window.shows("The mesh is stale") && window.preview().screen.difference.unwrap().largest > 0.4);
    window.shortcut(Key::E);
    window.wait_until(|window| window.shows("Exported"));
    assert!(!window.shows("stale") && window.preview().screen.difference.unwrap().largest < 0.1);

    let edited = Scene::from_toml(&SCENE.replace("[0, 0, 0, 1]", "[0, 0, 0, 0.5]")).unwrap();
    Baker::new(Backend::Cpu).unwrap().bake(&edited).unwrap().write_glb(window.path("expected.glb")).unwrap();
    let [exported, expected] = ["scene.glb", "expected.glb"].map(|name| std::fs::read(window.path(name)).unwrap());
    assert!(exported == expected);
}

#[test]
fn the_chosen_engine_is_baked_for_and_gets_its_companions() {
    let Some(mut window) = Window::open(&[("scene.toml", &format!("{SCENE}\n[export]\nengine = 'bevy'"))]) else {
        return;
    };
    assert!(window.shows("Look: bevy"));
    window.press("Export for");
    window.press("web");
    window.wait_until(|window| window.shows("Exported"));
    assert!(window.shows("Look: web") && window.read("scene.look.glsl").contains("dunebake_surface"));
    assert!(!window.path("dunebake.rs").exists());
}

#[test]
fn an_export_leaves_a_foreign_file_alone() {
    let Some(mut window) = Window::open(&[("scene.toml", SCENE), ("scene.glb", "mine")]) else { return };
    window.shortcut(Key::E);
    window.wait_until(|window| window.shows("left it alone"));
    assert_eq!(std::fs::read(window.path("scene.glb")).unwrap(), b"mine");
}

#[test]
fn an_edit_cancels_the_bake() {
    let Some(mut window) = Window::open(&[("scene.toml", &SCENE.replace("0.25", "0.004"))]) else { return };
    window.pick([0.0, 0.0, 1.0]);
    window.press("Bake when stable");
    window.wait_until(|window| window.preview().bakery.progress().is_some());
    window.press("Bake when stable");
    window.shortcut(Key::D);
    window.wait_until(|window| !window.preview().bakery.is_busy());
    assert!(window.preview().bakery.batch.is_none() && window.preview().bakery.error.is_none());
}
