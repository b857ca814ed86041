use std::sync::Arc;

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::Window;
use crate::scene::{Kind, Scene};

#[test]
fn a_rolled_ball_leaves_a_trail_that_is_undone_and_saved() {
    let wall = "[bake]\nvoxel = 0.25\n\n[[shape]]\ntype = 'box'\nsize = [12, 8, 2]\n";
    let Some(mut window) = Window::open(&[("scene.toml", wall)]) else { return };
    window.settle();
    window.press("Roll");
    window.enter("brush radius", "1");
    let [start, end] = [-4.0, 4.0].map(|x| window.on_screen([x, 1.0, 1.0]));
    window.drag(start, end - start);
    assert_eq!(window.on_screen([-4.0, 1.0, 1.0]), start, "the camera has turned");

    let [_, drawn] = &window.scene().shapes[..] else { panic!("one stroke is one trail") };
    let Kind::Trail(trail) = &drawn.kind else { panic!("no trail") };
    let points = trail.path.points.clone();
    assert!(points.len() >= 6 && points[0][0] < -3.9 && points[points.len() - 1][0] > 2.9, "{points:?}");
    assert!(points.iter().all(|[_, y, z]| (y - 1.0).abs() < 0.1 && (z - 1.0).abs() < 0.05), "{points:?}");

    window.shortcut(Key::Z);
    assert_eq!(window.scene().shapes.len(), 1);
    window.shortcut(Key::Y);
    window.shortcut(Key::S);
    let saved = Scene::load(window.path("scene.toml")).unwrap();
    assert!(matches!(&saved.shapes[1].kind, Kind::Trail(trail) if trail.path.points == points && trail.radius == 1.0));
}

#[test]
fn time_plays_without_editing_or_compiling() {
    let morph = "[bake]\nvoxel = 0.25\n\n[[shape]]\ntype = 'morph'\namount = { from = 0, to = 1, period = 4 }\n\
                 shape = [{ type = 'sphere', radius = 1 }, { type = 'sphere', radius = 4 }]\n";
    let Some(mut window) = Window::open(&[("scene.toml", morph)]) else { return };
    window.settle();
    let first = Arc::clone(&window.preview().loader.loaded.field);
    window.pick([3.0, 0.0, 0.0]);
    assert_eq!(window.preview().selection.active(), None);

    // A frame is a twentieth of a second, so these end near the top of the swing.
    window.harness.key_press(Key::P);
    window.harness.run_steps(38);
    assert!(window.shows("Pause"));
    window.press("Pause");
    window.pick([3.0, 0.0, 0.0]);
    assert!(window.preview().selection.active().is_some(), "the ball has not grown");
    assert!(window.preview().loader.loaded.field.shares_shaders_with(&first));

    window.enter("time", "0");
    window.keys(Modifiers::NONE, Key::Escape);
    window.pick([3.0, 0.0, 0.0]);
    assert_eq!(window.preview().selection.active(), None);
    assert!(window.preview().files.document.is_saved());
}

#[test]
fn a_shape_of_any_material_is_picked_and_given_another() {
    let text = "[bake]\nvoxel = 0.25\n[material.clay]\n[[shape]]\ntype = 'sphere'\nradius = 2\nmaterial = 'clay'\n";
    let Some(mut window) = Window::open(&[("scene.toml", text)]) else { return };
    window.settle();
    window.pick([0.0, 0.0, 2.0]);
    window.harness.get_by_role_and_label(Role::ComboBox, "material").click();
    window.settle();
    window.press("rock");
    window.shortcut(Key::S);
    assert_eq!(window.read("scene.toml"), text.replace("'clay'", "\"rock\""));
}
