//! `dunebake render`, and what `dunebake preview` says where it cannot run.

use crate::command::{command, printed, run};
use crate::support::{Folder, assert_mentions, gpu};

fn with_a_ball() -> Folder {
    let folder = Folder::new();
    folder.write("ball.toml", "[bake]\nvoxel = 0.05\n[[shape]]\ntype = 'sphere'\nradius = 1\n");
    folder
}

#[test]
fn render_writes_a_png_and_prints_the_difference() {
    let (Some(_), folder) = (gpu(), with_a_ball()) else { return };
    let middle_brightness = |flags: &str| {
        let text = run(&folder, &format!("render ball.toml --view diff --size 301x203 --eye -3,1,-2{flags}"), 0);
        assert_mentions(text, &["largest difference", "mean", "% of pixels"]);
        let picture = image::load_from_memory(&folder.read("ball.png")).unwrap().into_luma8();
        assert_eq!(picture.dimensions(), (301, 203));
        (130..170).map(|x| u32::from(picture[(x, 90)][0])).sum::<u32>()
    };
    assert!(middle_brightness(" --voxel 0.4 --tolerance 0.2") > 2 * middle_brightness(""));
    assert_mentions(run(&folder, "render ball.toml --view raymarch --size 9x9 --benchmark 2", 0), &["frame time"]);
}

#[test]
fn bad_flags_leave_no_file() {
    let folder = with_a_ball();
    assert_mentions(run(&folder, "render ball.toml -o ball.toml", 1), &[".png"]);
    assert_mentions(run(&folder, "render ball.toml --fov 180", 1), &["field of view"]);
    assert_mentions(run(&folder, "render ball.toml --size 0x9", 2), &["1920x1080"]);
    assert_mentions(run(&folder, "render ball.toml --eye 1,2", 2), &["three numbers"]);
    assert_mentions(run(&folder, "preview absent.toml", 1), &["cannot read absent.toml"]);
    assert_eq!(folder.names(), ["ball.toml"]);
}

#[test]
fn without_an_adapter_both_say_what_to_install() {
    let folder = with_a_ball();
    for arguments in ["render ball.toml", "preview ball.toml"] {
        let output = command(&folder, arguments).env("WGPU_BACKEND", "gl").output().unwrap();
        assert_mentions(printed(output, 1), &["install", "mesa-vulkan-drivers"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_preview_points_to_render() {
    let (Some(_), folder) = (gpu(), with_a_ball()) else { return };
    let output =
        command(&folder, "preview ball.toml").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    assert_mentions(printed(output, 1), &["cannot open a window", "dunebake render"]);
}
