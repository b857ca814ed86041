//! Brushes. Each stroke over the surface is one more shape: a tube, or the trail of a ball.

use std::sync::Arc;

use eframe::egui::{Color32, Pos2, Response, Shape, Ui};
use glam::Vec3;
use toml_edit::InlineTable;

use super::{append_point, tidy};
use crate::error::Result;
use crate::preview::Options;
use crate::preview::document::keys::Limit;
use crate::preview::document::{Address, Document, number};
use crate::preview::draw::{self, Gpu, LoadedField, Shot, Spot};
use crate::preview::window::inspector::widgets;
use crate::preview::window::lens::Lens;

/// The first radius, in voxels. A much smaller stroke would not show in the bake.
const FIRST_RADIUS: f32 = 8.0;
/// The pointer's way is looked at this often, in points, so that a quick stroke still hugs the ground.
const STRIDE: f32 = 8.0;
/// Each look is a trip to the device.
const MOST_LOOKS_A_FRAME: f32 = 16.0;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::preview::window) enum Tip {
    Raise,
    Lower,
    Paint,
    Roll,
}

pub(in crate::preview::window) struct Brush {
    pub radius: f32,
    /// How far it raises or lowers, in radii.
    strength: f32,
    /// What it raises, and what it paints.
    materials: [String; 2],
    stroke: Option<Stroke>,
}

struct Stroke {
    /// As it was before the stroke, or the brush would climb its own mound.
    ground: Arc<LoadedField>,
    pointer: Pos2,
    spot: Option<Spot>,
    /// The stroke's shape and its last point. There is none while the brush is off the surface.
    shape: Option<(Address, Vec3)>,
}

impl Brush {
    pub fn new(voxel: f32) -> Self {
        Self {
            radius: FIRST_RADIUS * voxel,
            strength: 0.4,
            materials: ["sand", "rock"].map(String::from),
            stroke: None,
        }
    }

    pub fn settings(&mut self, ui: &mut Ui, tip: Tip, materials: &[String]) {
        ui.label("radius");
        widgets::number(ui, "brush radius", &mut self.radius, Limit::Positive);
        if matches!(tip, Tip::Raise | Tip::Lower) {
            ui.label("strength");
            widgets::number(ui, "brush strength", &mut self.strength, Limit::Share);
        }
        if matches!(tip, Tip::Raise | Tip::Paint) {
            let own = &mut self.materials[usize::from(tip == Tip::Paint)];
            widgets::choice(ui, "brush material", own, materials).into_iter().for_each(|chosen| *own = chosen);
        }
    }

    pub fn stroke(
        &mut self,
        tip: Tip,
        (picture, lens): (&Response, &Lens),
        (gpu, field, options): (&Gpu, &Arc<LoadedField>, &Options),
        document: &mut Document,
    ) -> Result<()> {
        let is_held = picture.ctx.input(|input| input.pointer.primary_down() && !input.modifiers.shift);
        let Some(pointer) = picture.interact_pointer_pos().filter(|_| is_held) else {
            self.stroke = None;
            return Ok(());
        };
        let first_look = usize::from(self.stroke.is_some());
        let mut stroke = self.stroke.take().unwrap_or_else(|| Stroke {
            ground: Arc::clone(field),
            pointer,
            spot: None,
            shape: None,
        });
        let (from, ground) = (std::mem::replace(&mut stroke.pointer, pointer), Arc::clone(&stroke.ground));
        let looks = (from.distance(pointer) / STRIDE).ceil().min(MOST_LOOKS_A_FRAME);
        let shot = Shot::new(&ground, None, options, lens.camera.size.as_uvec2());
        for look in first_look..=looks as usize {
            stroke.spot = draw::spot_under(gpu, &shot, lens.pixel(from.lerp(pointer, look as f32 / looks.max(1.0))))?;
            stroke.shape = stroke.spot.map(|spot| self.press(tip, spot, stroke.shape.take(), document));
        }
        self.stroke = Some(stroke);
        Ok(())
    }

    /// Adds a point once the brush has gone its own radius.
    fn press(&self, tip: Tip, spot: Spot, shape: Option<(Address, Vec3)>, document: &mut Document) -> (Address, Vec3) {
        // The cap of a tube that is this deep under the surface has the brush's width and height.
        let height = self.strength.max(0.05) * self.radius;
        let depth = (self.radius.powi(2) - height.powi(2)) / (2.0 * height);
        let (sunk, radius) = match tip {
            Tip::Raise => (depth, depth + height),
            Tip::Lower => (-depth, depth + height),
            Tip::Paint | Tip::Roll => (0.0, self.radius),
        };
        let address = match shape {
            Some((address, last)) if last.distance(spot.position) < self.radius => return (address, last),
            Some((address, _)) => address,
            None => self.begin(tip, radius, height, document),
        };
        append_point(document, &address, &tidy(spot.position - spot.normal * sunk, self.radius).to_array());
        (address, spot.position)
    }

    fn begin(&self, tip: Tip, radius: f32, height: f32, document: &mut Document) -> Address {
        let [raised, painted] = self.materials.each_ref().map(String::as_str);
        let (words, blend): (&[_], _) = match tip {
            Tip::Raise => (&[("type", "tube"), ("name", "raise"), ("material", raised)], Some(height)),
            Tip::Lower => (&[("type", "tube"), ("name", "lower"), ("op", "subtract")], Some(height)),
            Tip::Paint => {
                (&[("type", "tube"), ("name", "paint"), ("op", "paint"), ("material", painted)], Some(radius / 4.0))
            }
            Tip::Roll => (&[("type", "trail")], None),
        };
        let mut shape = InlineTable::from_iter(words.iter().copied());
        let lengths = [("radius", Some(radius)), ("blend", blend)].into_iter();
        shape
            .extend(lengths.filter_map(|(key, length)| Some((key, number(tidy(Vec3::splat(length?), self.radius).x)))));
        let address = document.source.end();
        document.source.add(&address, shape.into());
        document.source.number_names(std::slice::from_ref(&address));
        address
    }

    /// A ring on the surface. Off it, or between strokes, the size is that at the camera's target.
    pub fn outline(&self, pointer: Pos2, lens: &Lens) -> Shape {
        let (stroke, spot) = ((1.5, Color32::WHITE), self.stroke.as_ref().and_then(|stroke| stroke.spot));
        let Some(Spot { position, normal }) = spot else {
            return Shape::circle_stroke(pointer, (self.radius / lens.point_size(lens.camera.target)).min(1e4), stroke);
        };
        let (u, v) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
        let around = (0..48).map(|at| (at as f32 * std::f32::consts::TAU / 48.0).sin_cos());
        Shape::closed_line(
            around.filter_map(|(sin, cos)| lens.project(position + (u * cos + v * sin) * self.radius)).collect(),
            stroke,
        )
    }
}
