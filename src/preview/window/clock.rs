//! Plays and scrubs the scene's time. That is no edit: nothing is saved or undone.

use std::sync::Arc;

use eframe::egui::{Button, Slider, SliderClamping, Ui};

use crate::preview::document::Draft;
use crate::scene::Kind;

pub(super) struct Clock {
    pub is_playing: bool,
    /// `None` is the scene's own.
    time: Option<f32>,
    /// The last draft that was asked about, and the same at this clock's time.
    source: Arc<Draft>,
    moment: Arc<Draft>,
}

impl Clock {
    pub fn new(draft: &Arc<Draft>, time: Option<f32>) -> Self {
        Self { is_playing: false, time, source: Arc::clone(draft), moment: Arc::clone(draft) }
    }

    /// The same pointer for as long as neither draft nor time changes.
    pub fn moment(&mut self, draft: &Arc<Draft>) -> &Arc<Draft> {
        let time = self.time.unwrap_or(draft.scene.settings.time);
        if !Arc::ptr_eq(&self.source, draft) || self.moment.scene.settings.time != time {
            let mut moment = Draft::clone(draft);
            moment.scene = moment.scene.time(time);
            (self.source, self.moment) = (Arc::clone(draft), Arc::new(moment));
        }
        &self.moment
    }

    /// Shows nothing where nothing changes. Playing loops over the longest period, or the storm.
    pub fn show(&mut self, ui: &mut Ui, is_toggled: bool) {
        let Some(period) = longest_period(&self.source) else { return self.is_playing = false };
        let mut time = self.time.unwrap_or(self.source.scene.settings.time);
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

fn longest_period(draft: &Draft) -> Option<f32> {
    let motions = draft.shapes().into_iter().filter_map(|(_, shape)| match &shape.kind {
        Kind::Morph { amount, .. } => amount.motion,
        Kind::Mandelbulb(bulb) => bulb.power.motion,
        _ => None,
    });
    motions.map(|motion| motion.period).chain(draft.scene.storm.settled_at()).reduce(f32::max)
}
