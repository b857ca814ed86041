//! Blends the time of day, and fades the storm. That is no edit: nothing is saved or undone.

use eframe::egui::{Checkbox, Context, DragValue, Key, KeyboardShortcut, Modifiers, Ui};

use super::Preview;
use super::inspector::widgets;
use crate::preview::Options;
use crate::preview::draw::Weather;
use crate::scene::sky::DAY;

const TIMES_OF_DAY: [(Key, &str, f32); 4] =
    [(Key::Num1, "Sunrise", 6.0), (Key::Num2, "Noon", 12.0), (Key::Num3, "Sunset", 18.0), (Key::Num4, "Night", 0.0)];
const STORM: Key = Key::Num5;
const BLEND_SECONDS: f32 = 1.5;

/// Where the weather is going.
#[derive(Default)]
pub(super) struct Forecast {
    blend: Option<Blend>,
    /// `None` leaves the storm to the scene and the options.
    is_stormy: Option<bool>,
}

struct Blend {
    from: f32,
    to: f32,
    done: f32,
}

impl Forecast {
    /// Goes the shorter way around the clock. Hours count on past midnight, so that the clouds do not jump.
    fn blend_to(&mut self, hour: f32, from: f32) {
        let to = hour + DAY * ((from - hour) / DAY).round();
        self.blend = Some(Blend { from, to, done: 0.0 });
    }

    pub fn advance(&mut self, context: &Context, weather: &Weather, options: &mut Options) {
        let (seconds, before) = (context.input(|input| input.stable_dt), options.clone());
        if let Some(Blend { from, to, done }) = &mut self.blend {
            *done = (*done + seconds / BLEND_SECONDS).min(1.0);
            options.hour = Some(*to + (*from - *to) * (1.0 - *done * *done * (3.0 - 2.0 * *done)));
        }
        self.blend.take_if(|blend| blend.done == 1.0);
        if let Some(is_stormy) = self.is_stormy {
            options.storm = Some(weather.storm.faded(weather.storm_strength(options), is_stormy, seconds));
        }
        if weather.storm_strength(options) > 0.0 {
            options.storm_seconds = (options.storm_seconds + seconds) % weather.storm.slowness;
        }
        if *options != before || self.blend.is_some() {
            context.request_repaint();
        }
    }
}

impl Preview {
    pub(super) fn weather_controls(&mut self, ui: &mut Ui) {
        let pressed = |key| self.is_pressed(ui.ctx(), KeyboardShortcut::new(Modifiers::NONE, key));
        let (times_pressed, is_storm_pressed) = (TIMES_OF_DAY.map(|(key, ..)| pressed(key)), pressed(STORM));
        let (weather, forecast, options) = (&self.loader.loaded.field.weather, &mut self.forecast, &mut self.options);
        let mut hour = weather.hour(options).rem_euclid(DAY);
        ui.separator();
        for ((key, name, goal), is_pressed) in TIMES_OF_DAY.into_iter().zip(times_pressed) {
            if ui.selectable_label(hour == goal, name).on_hover_text(key.name()).clicked() || is_pressed {
                forecast.blend_to(goal, weather.hour(options));
            }
        }
        let before = hour;
        widgets::named(ui, "Hour", DragValue::new(&mut hour).range(0.0..=DAY).speed(0.03).suffix(" h"));
        if hour != before {
            (options.hour, forecast.blend) = (Some(hour), None);
        }
        let mut is_stormy = forecast.is_stormy.unwrap_or(weather.storm_strength(options) > 0.0);
        if ui.add(Checkbox::new(&mut is_stormy, "Storm")).on_hover_text(STORM.name()).changed() || is_storm_pressed {
            forecast.is_stormy = Some(is_stormy ^ is_storm_pressed);
        }
        forecast.advance(ui.ctx(), weather, options);
    }
}
