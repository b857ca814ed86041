//! The camera, in the interface's points.

use eframe::egui::{self, Pos2, Rect};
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
}
