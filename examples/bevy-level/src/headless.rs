//! Runs Bevy with no window, and reads its pictures back. A game needs none of this.

use std::sync::mpsc;

use bevy::asset::UntypedAssetLoadFailedEvent;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_resource::PipelineCache;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::ExitCondition;

use crate::dunebake::{Bake, DunebakePlugin, Look, Parts};

pub fn app(assets: &str) -> App {
    let assets = AssetPlugin { file_path: assets.into(), ..default() };
    let windows = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(assets).set(windows), DunebakePlugin));
    app.finish();
    app.cleanup();
    app
}

/// What a camera draws into `target`, once everything has loaded.
pub fn photograph(app: &mut App, target: &Handle<Image>) -> Result<Image> {
    // Meshes are spawned, uploaded and given pipelines some frames apart.
    let mut calm_frames = 0;
    while calm_frames < 3 {
        app.update();
        let mut failures = app.world_mut().resource_mut::<Messages<UntypedAssetLoadFailedEvent>>();
        if let Some(failure) = failures.drain().next() {
            return Err(failure.error.into());
        }
        let is_compiling = app.sub_app(RenderApp).world().resource::<PipelineCache>().waiting_pipelines().count() > 0;
        let is_calm = !is_compiling && app.world_mut().run_system_cached(has_loaded)?;
        calm_frames = if is_calm { calm_frames + 1 } else { 0 };
    }

    let (sender, receiver) = mpsc::channel();
    let send = move |shot: On<ScreenshotCaptured>| -> Result { Ok(sender.send(shot.image.clone())?) };
    app.world_mut().spawn(Screenshot::image(target.clone())).observe(send);
    loop {
        app.update();
        if let Ok(picture) = receiver.try_recv() {
            return Ok(picture);
        }
    }
}

fn has_loaded(bakes: Query<Has<Parts>, With<Bake>>, looks: Res<Assets<Look>>, server: Res<AssetServer>) -> bool {
    bakes.iter().all(|has_parts| has_parts) && looks.iter().all(|(_, look)| server.are_dependencies_loaded(look))
}
