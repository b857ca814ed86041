//! `Frame` of `shaders/preview/frame.wgsl`.

use bytemuck::{Pod, Zeroable};
use eframe::egui::Color32;
use glam::{Vec2, Vec3};

use super::Shot;
use super::weather::{AirUniforms, StormUniforms};
use crate::preview::{View, palette};

/// In the hybrid view the mesh begins at this share of the rays' length, so that no gap opens between them.
const OVERLAP: f32 = 0.8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    eye: Vec3,
    view: u32,
    right: Vec3,
    shading: u32,
    up: Vec3,
    overlays: u32,
    forward: Vec3,
    step_limit: u32,
    size: Vec2,
    jitter: Vec2,
    pixel_at_eye: f32,
    pixel_growth: f32,
    near: f32,
    far: f32,
    ray_length: f32,
    mesh_from: f32,
    divider: f32,
    stride: f32,
    epsilon: f32,
    slope: f32,
    is_bounded: u32,
    grain: f32,
    heat_range: f32,
    contour_spacing: f32,
    tolerance: f32,
    dress: u32,
    heat_colours: [[f32; 4]; 6],
    level_colours: [[f32; 4]; 6],
    uncovered_colour: [f32; 4],
    air: AirUniforms,
    storm: StormUniforms,
}

impl Uniforms {
    pub fn new(shot: &Shot<'_>, jitter: Vec2) -> Self {
        let Shot { field, options, camera, .. } = shot;
        let (view, lattice) = (shot.view(), &field.program.lattice);
        let overlays = [options.wireframe, options.tile_borders, options.level_colours, options.contours.is_some()];
        // Parallel rays start before or behind the eye.
        let to_eye = (camera.eye - camera.origin).dot(camera.forward);
        let handover = options.handover.unwrap_or(camera.eye.distance(camera.target));
        let length = options.distance.unwrap_or(f32::MAX).min(if view == View::Hybrid { handover } else { f32::MAX });
        Self {
            eye: camera.origin,
            view: view as u32,
            right: camera.right,
            shading: options.shading as u32,
            up: camera.up,
            overlays: (0..).zip(overlays).map(|(bit, is_on)| u32::from(is_on) << bit).sum(),
            forward: camera.forward,
            step_limit: options.steps,
            size: camera.size,
            jitter,
            pixel_at_eye: camera.pixel_at_origin,
            pixel_growth: camera.pixel_growth,
            near: camera.far * 1e-6,
            far: camera.far,
            ray_length: length + to_eye,
            mesh_from: if view == View::Hybrid { OVERLAP * length + to_eye } else { 0.0 },
            divider: camera.size.x * if view == View::Split { options.divider } else { 1.0 },
            stride: if shot.is_halved() { 2.0 } else { 1.0 },
            epsilon: options.epsilon,
            slope: field.slope,
            is_bounded: field.program.is_bounded.into(),
            grain: lattice.grain,
            heat_range: shot.heat_range(),
            contour_spacing: options.contours.unwrap_or(1.0),
            tolerance: shot.tolerance(),
            dress: shot.meshes.map_or(0, |meshes| meshes.dress as u32),
            heat_colours: palette::HEAT.map(Color32::to_normalized_gamma_f32),
            level_colours: palette::LEVELS.map(Color32::to_normalized_gamma_f32),
            uncovered_colour: palette::UNCOVERED.to_normalized_gamma_f32(),
            air: field.weather.air(options),
            storm: field.weather.storm(options),
        }
    }
}
