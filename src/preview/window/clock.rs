//! Plays and scrubs the scene's time. That is no edit: nothing is saved or undone.

use std::sync::Arc;

use eframe::egui::{Button, Slider, SliderClamping, Ui};

use crate::preview::document::Draft;
use crate::scene::{Kind, Scene};

pub(super) struct Clock {
    pub is_playing: bool,
    /// `None` is the scene's own.
    time: Option<f32>,
}

/// A draft at the clock's time.
#[derive(Clone)]
pub(super) struct Moment {
    pub draft: Arc<Draft>,
    time: Option<f32>,
}

impl PartialEq for Moment {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.draft, &other.draft) && self.time.map(f32::to_bits) == other.time.map(f32::to_bits)
    }
}

impl Moment {
    pub fn of(&self, scene: Scene) -> Scene {
        self.time.into_iter().fold(scene, Scene::time)
    }
}

impl Clock {
    pub fn new(time: Option<f32>) -> Self {
        Self { is_playing: false, time }
    }

    pub fn moment(&self, draft: &Arc<Draft>) -> Moment {
        Moment { draft: Arc::clone(draft), time: self.time }
    }

    /// Shows nothing where nothing changes. Playing loops over the longest period, or the storm.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, is_toggled: bool) {
        let Some(period) = longest_period(scene) else { return self.is_playing = false };
        let mut time = self.time.unwrap_or(scene.settings.time);
        ui.separator();
        let button = Button::new(if self.is_playing { "Pause" } else { "Play" }).min_size([44.0, 0.0].into());
        self.is_playing ^= is_toggled | ui.add(button).on_hover_text("P").clicked();
        let slider = Slider::new(&mut time, 0.0..=period).clamping(SliderClamping::Never).suffix(" s").text("time");
        if ui.add(slider.update_while_editing(false)).changed() && time.is_finite() {
            (self.time, self.is_playing) = (Some(time), false);
        } else if self.is_playing {
            self.time = Some((time + ui.input(|input| input.stable_dt)).rem_euclid(period));
            ui.ctx().request_repaint();
        }
    }
}

fn longest_period(scene: &Scene) -> Option<f32> {
    let motions = scene.all_shapes().into_iter().filter_map(|shape| match &shape.kind {
        Kind::Morph { amount, .. } => amount.motion,
        Kind::Mandelbulb(bulb) => bulb.power.motion,
        _ => None,
    });
    motions.map(|motion| motion.period).chain(scene.storm.settled_at()).reduce(f32::max)
}
