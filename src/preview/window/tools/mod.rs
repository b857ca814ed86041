//! What the pointer does in the picture, and how shapes are added with it.

mod brush;
mod catalogue;

use std::path::PathBuf;

use eframe::egui::{Context, Pos2};
use glam::Vec3;
use toml_edit::{Array, Value};

pub(super) use self::brush::{Brush, Tip};
use self::catalogue::Placing;
pub(super) use self::catalogue::{TEMPLATES, Template};
use super::Preview;
use super::prompt::Errand;
use super::selection::Selection;
use crate::field::power_of_two_below;
use crate::preview::document::{Address, Document, Node, Route, numbers};
use crate::preview::draw::{self, Shot, Spot};

/// In points of the screen, the most that a new shape's size spans.
const SIZE_ON_SCREEN: f32 = 48.0;
/// In voxels. A new shape that is any smaller has parts that a bake would miss.
const LEAST_SIZE: f32 = 8.0;
/// In sizes, the side of the ground that a template is made for.
const GROUND_SIDE: f32 = 16.0;

#[derive(Clone)]
pub(super) enum Tool {
    Select,
    Brush(Tip),
    /// The next click places this.
    Place(&'static Template, Option<PathBuf>),
    /// Each click adds a point. The shape is made at the second, since a road needs two.
    Draw(&'static Template, Drawn),
}

#[derive(Clone)]
pub(super) enum Drawn {
    Start(Vec3),
    Shape(Address),
}

impl Tool {
    /// For the status line.
    pub fn describe(&self) -> Option<String> {
        match self {
            Self::Select | Self::Brush(_) => None,
            Self::Place(template, _) => Some(format!("Click where the {} goes. Esc cancels.", template.name)),
            Self::Draw(template, _) => Some(format!("Click the {}'s next point. Enter ends it.", template.name)),
        }
    }
}

impl Preview {
    /// Where the pointer meets the surface, or else level ground at y = 0.
    pub(super) fn spot_at(&mut self, context: &Context, pointer: Pos2) -> Option<Spot> {
        let lens = self.lens.filter(|lens| lens.rect.contains(pointer))?;
        let level =
            || lens.on_plane(pointer, Vec3::ZERO, Vec3::Y).filter(|at| at.distance(lens.camera.eye) < lens.camera.far);
        let in_air = || lens.on_plane(pointer, lens.camera.target, lens.camera.forward);
        self.surface_at(context, pointer).or_else(|| Some(Spot { position: level().or_else(in_air)?, normal: Vec3::Y }))
    }

    pub(super) fn surface_at(&mut self, context: &Context, pointer: Pos2) -> Option<Spot> {
        self.catch_up(context);
        let lens = self.lens?;
        let shot = Shot::new(&self.loader.loaded.field, None, &self.options, lens.camera.size.as_uvec2());
        draw::spot_under(&self.screen.gpu, &shot, lens.pixel(pointer))
            .map_err(|error| self.draw_error = Some(error))
            .ok()?
    }

    /// Asks for whatever is not known yet: a file, and then a place.
    pub(super) fn add(&mut self, template: &'static Template, file: Option<PathBuf>, spot: Option<Spot>) {
        self.tool = Tool::Select;
        match (template.placing, template.files.filter(|_| file.is_none()), spot) {
            (_, Some(endings), _) => self.files.ask_for(Errand::Add(template, spot), endings),
            (Placing::Ground | Placing::Everywhere, ..) => drop(self.create(template, file, None)),
            (_, _, None) => self.tool = Tool::Place(template, file),
            (Placing::Spot, _, Some(spot)) => drop(self.create(template, file, Some(spot.position))),
            (Placing::Path { .. }, _, Some(spot)) => self.tool = Tool::Draw(template, Drawn::Start(spot.position)),
        }
    }

    pub(super) fn draw_to(&mut self, template: &'static Template, drawn: Drawn, to: Vec3) {
        let (address, points) = match drawn {
            Drawn::Start(start) if start.distance(to) < self.size_at(to) / 8.0 => return,
            Drawn::Start(start) => (self.create(template, None, Some(start)), vec![start, to]),
            Drawn::Shape(address) => (Some(address), vec![to]),
        };
        let Some(address) = address else { return };
        for point in points {
            let [x, y, z] = tidy(point, self.size_at(point)).to_array();
            let point: &[f32] =
                if template.placing == (Placing::Path { is_flat: true }) { &[x, z] } else { &[x, y, z] };
            append_point(&mut self.files.document, &address, point);
        }
        self.tool = Tool::Draw(template, Drawn::Shape(address));
    }

    /// A power of two, which is short to write.
    pub(super) fn size_at(&self, point: Vec3) -> f32 {
        let seen = self.lens.map_or(0.0, |lens| SIZE_ON_SCREEN * lens.point_size(point));
        power_of_two_below(seen.max(LEAST_SIZE * self.loader.loaded.field.program.lattice.voxel))
    }

    fn create(&mut self, template: &Template, file: Option<PathBuf>, at: Option<Vec3>) -> Option<Address> {
        let [low, high] = self.loader.loaded.field.program.lattice.bounds;
        let size =
            at.map_or_else(|| power_of_two_below((high - low).max_element() / GROUND_SIDE), |at| self.size_at(at));
        let document = &mut self.files.document;
        let mut address = document.paste(&format!("[[shape]]\n{}\n", (template.keys)(size))).ok()?.pop()?;
        let shape = Route::to_shape(&address);
        if let Some(name) = file.map(|file| document.name_of(&file)) {
            document.source.set(&shape.key("file"), name);
        }
        if let Some(at) = at.filter(|_| template.placing == Placing::Spot) {
            document.source.set(&shape.key("position"), numbers(&tidy(at, size).to_array()));
        }
        if template.placing == Placing::Ground {
            address = document.source.relocate(&[address], &[0]).pop()?;
        }
        if at.is_none() || template.name == "code" {
            self.ensure_bounds();
        }
        self.selection = Selection::of([address.clone()]);
        Some(address)
    }

    /// What has no end needs them, and so does a scatter.
    pub(super) fn ensure_bounds(&mut self) {
        let (route, [low, high]) = (Route::to("bake").key("bounds"), self.loader.loaded.field.program.lattice.bounds);
        if self.files.document.source.get(&route).is_none() {
            let step = power_of_two_below((high - low).max_element() / 4.0);
            let corners = [(low / step).floor() - 1.0, (high / step).ceil() + 1.0];
            self.files
                .document
                .source
                .set(&route, Value::from_iter(corners.map(|it| numbers(&(it * step).to_array()))));
        }
    }
}

/// One point a line.
fn append_point(document: &mut Document, address: &[usize], point: &[f32]) {
    let path = Route::to_shape(address).key("path");
    if document.source.get(&path).is_some_and(|path| path.count() > 0) {
        return document.source.put(&path, usize::MAX, numbers(point).into());
    }
    let mut list = Array::new();
    list.push_formatted(numbers(point).decorated("\n  ", ""));
    list.set_trailing_comma(true);
    list.set_trailing("\n");
    document.source.set(&path, list);
}

/// To the decimals that matter for something of this size, since the numbers go into a file.
pub(super) fn tidy(point: Vec3, size: f32) -> Vec3 {
    let parts = 10_f64.powi(2 - size.log10().floor() as i32);
    ((point.as_dvec3() * parts).round() / parts).as_vec3() + 0.0
}
