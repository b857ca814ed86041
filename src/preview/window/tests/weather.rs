use eframe::egui::Key;

use super::Window;

// A frame is a twentieth of a second.

#[test]
fn keys_blend_to_the_times_of_day() {
    let Some(mut window) = Window::of_spheres() else { return };
    window.harness.key_press(Key::Num2);
    window.harness.run_steps(14);
    assert!(window.preview().options.hour.is_some_and(|hour| hour > 12.5 && hour < 15.5));
    // From the evening, night and sunrise lie ahead.
    for (key, hour) in [(Key::Num2, 12.0), (Key::Num3, 18.0), (Key::Num4, 24.0), (Key::Num1, 30.0)] {
        window.harness.key_press(key);
        window.harness.run_steps(33);
        assert_eq!(window.preview().options.hour, Some(hour));
    }
    window.enter("Hour", "9");
    assert_eq!(window.preview().options.hour, Some(9.0));
    assert!(window.preview().files.document.is_saved());
}

#[test]
fn the_storm_fades_in_and_out_and_then_lets_the_window_rest() {
    let Some(mut window) = Window::of_spheres() else { return };
    let mut after = |frames: usize| {
        window.harness.key_press(Key::Num5);
        window.harness.run_steps(frames);
        window.preview().options.storm.unwrap()
    };
    let (risen, fallen) = (after(50), after(4));
    assert!((risen - 0.5).abs() < 0.03 && (fallen - 0.27).abs() < 0.06, "{risen} {fallen}");
    window.harness.run_steps(10);
    let frames = window.preview().screen.frames;
    window.harness.run_steps(5);
    assert_eq!((window.preview().options.storm, window.preview().screen.frames), (Some(0.0), frames));
}
