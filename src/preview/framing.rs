//! Places a camera that was not placed, so that it sees all of the surface.

use glam::{Vec2, Vec3};

use super::Options;
use super::camera::{axes, corners};

pub(super) const USUAL_HEADING: Vec3 = Vec3::new(0.3, -0.5, -0.8);
/// How much of the picture the surface fills.
const FILL: f32 = 0.85;

/// The eye and the target. `landmarks` are points of the surface: without any, the bounds are framed.
pub(super) fn place(options: &Options, landmarks: &[Vec3], bounds: [Vec3; 2], size: Vec2, heading: Vec3) -> [Vec3; 2] {
    let (eye, target) = (options.eye.map(Vec3::from), options.target.map(Vec3::from));
    if let (Some(eye), Some(target)) = (eye, target) {
        return [eye, target];
    }
    let points = if landmarks.len() < 2 { corners(bounds).collect() } else { landmarks.to_vec() };
    let [low, high] = points.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], &it| [low.min(it), high.max(it)]);
    let middle = target.unwrap_or(low.midpoint(high));
    if let Some(eye) = eye {
        return [eye, middle];
    }

    // Each side of the picture is a plane, which is pushed out until no point lies beyond it.
    let [right, up, forward] = axes(heading);
    let spread = FILL * (options.fov.to_radians() / 2.0).tan() * size / size.y;
    let widening = if options.orthographic { Vec2::ZERO } else { spread };
    let reach = |side: f32, widening: Vec2| {
        let beyond = |to: Vec3| side * Vec2::new(to.dot(right), to.dot(up)) - widening * to.dot(forward);
        points.iter().map(|&point| beyond(point - middle)).fold(Vec2::MIN, Vec2::max)
    };
    let (ahead, behind) = (reach(1.0, widening), reach(-1.0, widening));
    let mut shift = if target.is_some() { Vec2::ZERO } else { (ahead - behind) / 2.0 };
    let distance = ((ahead - shift).max(behind + shift) / spread).max_element();
    if target.is_none() && !options.orthographic {
        // One pair of sides has room to spare. Drawn in until they touch, they share it evenly.
        let seen = |to: Vec3| (Vec2::new(to.dot(right), to.dot(up)) - shift) / (distance + to.dot(forward));
        let seen = points.iter().map(|&point| seen(point - middle));
        let [low, high] = seen.fold([Vec2::MAX, Vec2::MIN], |[low, high], it| [low.min(it), high.max(it)]);
        let touching = spread.min((high - low) / 2.0);
        shift = (reach(1.0, touching) - reach(-1.0, touching)) / 2.0;
    }
    let target = middle + right * shift.x + up * shift.y;
    [target - forward * distance.max(1e-3 * bounds[0].distance(bounds[1])), target]
}
