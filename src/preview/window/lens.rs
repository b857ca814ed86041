//! The camera, in the interface's points.

use eframe::egui::{self, Pos2, Rect, Shape, Stroke};
use glam::{Vec2, Vec3};

use crate::preview::camera::Camera;

#[derive(Clone, Copy)]
pub(super) struct Lens {
    pub camera: Camera,
    /// Where the picture is.
    pub rect: Rect,
}

impl Lens {
    pub fn pixels(&self, points: egui::Vec2) -> Vec2 {
        Vec2::new(points.x, points.y) * self.camera.size.y / self.rect.height()
    }

    pub fn pixel(&self, at: Pos2) -> Vec2 {
        self.pixels(at - self.rect.min)
    }

    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let points = self.camera.project(point)? * self.rect.height() / self.camera.size.y;
        Some(self.rect.min + egui::vec2(points.x, points.y))
    }

    /// How many metres one point spans there.
    pub fn point_size(&self, point: Vec3) -> f32 {
        self.camera.pixel_size(point) * self.camera.size.y / self.rect.height()
    }

    /// The move, across the line of sight, that takes a point this far on the screen.
    pub fn slide(&self, point: Vec3, points: egui::Vec2) -> Vec3 {
        self.camera.sideways(self.pixels(points)) * self.camera.pixel_size(point)
    }

    /// Its start and its direction.
    fn ray(&self, at: Pos2) -> [Vec3; 2] {
        let [start, end] = [0.0, self.camera.far].map(|depth| self.camera.unproject(self.pixel(at), depth));
        [start, (end - start).normalize()]
    }

    /// Where the ray through a point of the screen meets a plane ahead.
    pub fn on_plane(&self, at: Pos2, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let [start, way] = self.ray(at);
        let depth = (point - start).dot(normal) / way.dot(normal);
        (depth.is_finite() && depth > 0.0).then(|| start + way * depth)
    }

    /// How many metres along a line take a point as far as they can of this way on the screen.
    pub fn along(&self, point: Vec3, way: Vec3, points: egui::Vec2) -> Option<f32> {
        let middle = self.project(point)?;
        let seen = (self.project(point + way * 50.0 * self.point_size(point))? - middle).normalized();
        let [start, ray] = self.ray(middle + seen * points.dot(seen));
        // The line meets the ray where nothing is left between them, as seen along the ray.
        let across = way.reject_from(ray);
        let metres = (start - point).dot(across) / across.length_squared();
        (metres.is_finite() && self.project(point + way * metres).is_some()).then_some(metres)
    }

    /// The part of a line that is ahead of the eye.
    pub fn line(&self, ends: [Vec3; 2], stroke: impl Into<Stroke>) -> Option<Shape> {
        let sizes = ends.map(|end| self.camera.pixel_size(end));
        let least = 1e-3 * sizes[0].max(sizes[1]);
        let clipped = |own: usize| {
            let share = if sizes[own] < least { (least - sizes[own]) / (sizes[1 - own] - sizes[own]) } else { 0.0 };
            self.project(ends[own].lerp(ends[1 - own], share))
        };
        Some(Shape::line_segment([clipped(0)?, clipped(1)?], stroke))
    }
}
