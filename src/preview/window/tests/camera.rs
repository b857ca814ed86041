use eframe::egui::{Event, Key, Modifiers, vec2};
use glam::Vec3;

use super::{SCENE, Window};

impl Window {
    fn eye(&self) -> Vec3 {
        self.preview().lens.unwrap().camera.eye
    }

    /// The way that the eye moves while these are held.
    fn flight(&mut self, modifiers: Modifiers, key: Key) -> Vec3 {
        let before = self.eye();
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.harness.key_down(key);
        self.harness.run_steps(3);
        self.harness.event(Event::ModifiersChanged(Modifiers::NONE));
        self.harness.key_up(key);
        self.harness.run_steps(2);
        (self.eye() - before).map(|moved| if moved.abs() < 1e-3 { 0.0 } else { moved.signum() })
    }
}

#[test]
fn dragging_orbits_and_frame_all_keeps_the_heading() {
    let Some(mut window) = Window::of_spheres() else { return };
    window.drag_handle("Picture", vec2(-100.0, 60.0));
    let eye = window.eye();
    assert!(eye.x > 5.0 && eye.y > 5.0 && (eye.length() - 30.0).abs() < 1e-3, "{eye}");

    window.press("Frame all");
    let lens = window.preview().lens.unwrap();
    assert!(lens.camera.forward.abs_diff_eq(-eye.normalize(), 1e-4));
    let [left, right] = [[-4.0, 0.0, 0.0], [3.5, 0.0, 0.0]].map(|end| window.on_screen(end));
    assert!(lens.rect.contains(left) && lens.rect.contains(right) && right.x - left.x > 0.6 * lens.rect.width());
}

#[test]
fn keys_fly_and_do_not_save() {
    let Some(mut window) = Window::of_spheres() else { return };
    window.pick([0.0, 0.0, 1.0]);
    window.enter("its radius", "2");
    window.press("Fly");
    window.harness.hover_at(window.on_screen([-4.0, -6.0, 0.0]));
    assert_eq!(window.flight(Modifiers::NONE, Key::W), Vec3::NEG_Z);
    assert_eq!(window.flight(Modifiers::SHIFT, Key::A), Vec3::new(-1.0, 1.0, 0.0));
    assert_eq!(window.flight(Modifiers::CTRL | Modifiers::COMMAND, Key::S), Vec3::new(0.0, -1.0, 1.0));
    assert_eq!(window.flight(Modifiers::CTRL | Modifiers::COMMAND, Key::D), Vec3::new(1.0, -1.0, 0.0));
    assert!(window.read("scene.toml") == SCENE && window.spheres().len() == 3);
}

#[test]
fn picking_works_in_an_orthographic_mesh_view_and_the_divider_drags() {
    let Some(mut window) = Window::of_spheres() else { return };
    ["Bake when stable", "Split", "View", "Orthographic"].into_iter().for_each(|label| window.press(label));
    window.wait_until(|window| window.shows("Baked in"));
    let width = window.preview().lens.unwrap().rect.width();
    window.drag_handle("Divider", vec2(-width / 4.0, 0.0));
    assert!((window.preview().options.divider - 0.25).abs() < 0.01 && window.eye() == 30.0 * Vec3::Z);
    window.pick([2.5, 0.0, 1.0]);
    assert_eq!(window.preview().selection.points, [2]);
}
