//! How long the preview takes to raymarch a frame.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use glam::Vec3;

use crate::scene::Scene;
use crate::tables;

/// In metres above the ground.
const EYE_HEIGHT: f32 = 1.7;
/// By their numbers in the scene: the mesa, and a boulder.
const DRAGGED: [(&str, usize); 2] = [("level", 3), ("rocks", 2)];

#[derive(Args)]
pub struct Frames {
    /// The dunebake command to time
    #[arg(long, value_name = "PATH")]
    dunebake: PathBuf,
    /// The folder that holds the scenes
    #[arg(long = "scenes", value_name = "DIR", default_value = "scenes")]
    folder: PathBuf,
    /// How many frames to time for each camera
    #[arg(long, value_name = "N", default_value = "50")]
    frames: String,
    /// The frames' width and height
    #[arg(long, value_name = "WxH", default_value = "1920x1080")]
    size: String,
    /// Scenes of that folder, without `.toml`
    #[arg(value_name = "SCENE", default_values = ["piles", "drift", "desert", "rocks", "level"])]
    names: Vec<String>,
    /// More flags for `dunebake render`
    #[arg(last = true)]
    flags: Vec<String>,
}

/// What a camera is called, and the flags that place it.
type Camera = (&'static str, Vec<String>);

impl Frames {
    pub fn run(&self) -> Result<()> {
        let (mut rows, mut adapter) = (Vec::new(), String::new());
        for name in &self.names {
            let path = self.folder.join(format!("{name}.toml"));
            let standing = Scene::for_peers(&path).map_or(Vec::new(), |scene| on_the_ground(&scene));
            let dragged = DRAGGED.iter().filter(|(scene, _)| scene == name);
            let drags = dragged.map(|(_, shape)| ("frame all, dragging", vec![format!("--drag={shape}")]));
            for (camera, flags) in [("frame all", Vec::new())].into_iter().chain(standing).chain(drags) {
                eprintln!("{name}: {camera} {}", flags.join(" "));
                let printed = self.render(&path, &flags)?;
                let ([median, least, most], device) = parse(&printed).context("dunebake printed no frame time")?;
                rows.push(vec![name.clone(), camera.into(), median.into(), format!("{least}–{most}")]);
                adapter = device.into();
            }
        }
        println!("Adapter: {adapter}. Each row is the median of {} frames at {}.\n", self.frames, self.size);
        println!("{}", tables::table(["scene", "camera", "ms", "range"].map(String::from).into(), rows.into_iter()));
        Ok(())
    }

    fn render(&self, scene: &Path, camera: &[String]) -> Result<String> {
        let folder = tempfile::tempdir()?;
        let mut command = Command::new(&self.dunebake);
        command.arg("render").arg(scene).arg("-o").arg(folder.path().join("frame.png"));
        command.args(["--view", "raymarch", "--size", &self.size, "--benchmark", &self.frames]);
        let output = command.args(camera).args(&self.flags).output().context("cannot start dunebake")?;
        let complaints = String::from_utf8_lossy(&output.stderr);
        // A frame whose rays were cut short is not the frame that was asked for.
        ensure!(output.status.success() && !complaints.contains("warning"), "{}", complaints.trim_end());
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// The median, least and greatest time, and the adapter.
fn parse(printed: &str) -> Option<([&str; 3], &str)> {
    let (median, rest) = printed.trim().strip_prefix("frame time ")?.split_once(" ms, from ")?;
    let (range, adapter) = rest.split_once(" ms, on ")?;
    let (least, most) = range.split_once(" to ")?;
    Some(([median, least, most], adapter))
}

/// Level cameras that stand on the ground, if the scene is a landscape.
fn on_the_ground(scene: &Scene) -> Vec<Camera> {
    let [low, high] = scene.bake.bounds;
    let (middle, size) = (low.midpoint(high), high - low);
    let corner = low.lerp(high, 0.05);
    let stands = [
        ("middle, to +X", middle, Vec3::X),
        ("middle, to -X", middle, Vec3::NEG_X),
        ("middle, to +Z", middle, Vec3::Z),
        ("middle, to -Z", middle, Vec3::NEG_Z),
        ("corner, across", corner, Vec3::new(1.0, 0.0, 1.0)),
    ];
    let on_ground = stands.into_iter().map(|(name, place, heading)| {
        let eye = place.with_y(ground(scene, place) + EYE_HEIGHT);
        let flag = |name: &str, at: Vec3| format!("--{name}={},{},{}", at.x, at.y, at.z);
        (name, vec![flag("eye", eye), flag("target", eye + heading * size.x)])
    });
    let is_landscape = size.x.min(size.z) > 2.0 * size.y;
    on_ground.filter(|_| is_landscape).collect()
}

/// The height of the topmost surface above or below a point, or else that of the floor of the bounds.
fn ground(scene: &Scene, place: Vec3) -> f32 {
    let ([low, high], step) = (scene.bake.bounds, scene.bake.voxel / 4.0);
    let mut heights = (0..).map(|steps| high.y - steps as f32 * step);
    heights.find(|&y| y <= low.y || scene.field.distance(place.with_y(y)) < 0.0).unwrap_or(low.y)
}
