//! From pixels to rays, and from points to pixels. The processor's side of `shaders/preview/frame.wgsl`.

use glam::{BVec3, Vec2, Vec3};

use super::Options;

#[derive(Clone, Copy, Debug)]
pub(super) struct Camera {
    pub eye: Vec3,
    pub target: Vec3,
    /// Where rays start: the eye, or for parallel rays a point behind all of the bounds.
    pub origin: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
    /// In pixels.
    pub size: Vec2,
    /// A pixel's side at the origin, and its growth for each metre ahead. One of the two is zero.
    pub pixel_at_origin: f32,
    pub pixel_growth: f32,
    /// No point of the bounds is further from the origin.
    pub far: f32,
}

impl Camera {
    pub fn new([eye, target]: [Vec3; 2], options: &Options, bounds: [Vec3; 2], size: Vec2) -> Self {
        let [right, up, forward] = axes(target - eye);
        let growth = 2.0 * (options.fov.to_radians() / 2.0).tan() / size.y;
        let (mut origin, mut pixel_at_origin, mut pixel_growth) = (eye, 0.0, growth);
        if options.orthographic {
            let nearest = corners(bounds).map(|corner| (corner - eye).dot(forward)).fold(f32::INFINITY, f32::min);
            origin += forward * (nearest - 0.01 * bounds[0].distance(bounds[1]));
            (pixel_at_origin, pixel_growth) = (growth * eye.distance(target), 0.0);
        }
        let far = 1.01 * corners(bounds).map(|corner| corner.distance(origin)).fold(0.0, f32::max);
        Self { eye, target, origin, right, up, forward, size, pixel_at_origin, pixel_growth, far }
    }

    fn ahead(&self, point: Vec3) -> f32 {
        (point - self.origin).dot(self.forward)
    }

    /// Metres to the right and down.
    fn across(&self, point: Vec3) -> Vec2 {
        Vec2::new((point - self.origin).dot(self.right), (self.origin - point).dot(self.up))
    }

    /// A pixel's side at this point, in metres. It is negative behind the eye.
    pub fn pixel_size(&self, point: Vec3) -> f32 {
        self.pixel_at_origin + self.pixel_growth * self.ahead(point)
    }

    /// The least side that a pixel has within the box.
    pub fn finest_pixel(&self, [low, high]: [Vec3; 2]) -> f32 {
        self.pixel_at_origin + self.pixel_growth * self.origin.clamp(low, high).distance(self.origin)
    }

    /// The point at this depth along a pixel's ray.
    pub fn unproject(&self, pixel: Vec2, depth: f32) -> Vec3 {
        let across = self.sideways(pixel - self.size / 2.0);
        self.origin + across * self.pixel_at_origin + (self.forward + across * self.pixel_growth).normalize() * depth
    }

    /// A move on the screen as a move in the world, one metre for each pixel.
    pub fn sideways(&self, pixels: Vec2) -> Vec3 {
        self.right * pixels.x - self.up * pixels.y
    }

    /// Where a point is in the picture, unless it is behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let pixel = self.pixel_size(point);
        (pixel > 0.0).then(|| self.across(point) / pixel + self.size / 2.0)
    }

    /// False only if all of the box lies beyond one side of the picture.
    pub fn may_see(&self, bounds: [Vec3; 2]) -> bool {
        let is_beyond = |side: Vec2| {
            let edge = side.abs().dot(self.size / 2.0 + 1.0);
            corners(bounds).all(|corner| self.across(corner).dot(side) > edge * self.pixel_size(corner))
        };
        !Vec2::AXES.into_iter().any(|axis| is_beyond(axis) || is_beyond(-axis))
    }
}

/// Right, up and forward.
pub(super) fn axes(heading: Vec3) -> [Vec3; 3] {
    let forward = heading.normalize_or(Vec3::NEG_Z);
    let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
    [right, right.cross(forward), forward]
}

pub(super) fn corners([low, high]: [Vec3; 2]) -> impl Iterator<Item = Vec3> {
    (0..8).map(move |bits| Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), high, low))
}
