//! Ground with rough boxes blended onto it, in order.

use glam::{EulerRot, Mat3, Vec3};
use serde::Deserialize;

use super::noise::solid_noise;
use super::{Ground, smooth_min};

/// A boulder further than one blend width still acts through those between. Past two, it hardly does.
const REACH_IN_BLENDS: f32 = 2.0;

/// A box as the scene file gives it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoughBox {
    size: Vec3,
    round: f32,
    position: Vec3,
    rotation: Vec3,
    blend: f32,
    displace: [Bumps; 1],
    /// The peers paint nothing.
    #[serde(default, rename = "material")]
    _material: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Bumps {
    wavelength: f32,
    amplitude: f32,
    seed: u32,
}

pub struct Boulders {
    pub ground: Ground,
    list: Vec<Boulder>,
}

#[derive(Clone, Copy)]
struct Boulder {
    centre: Vec3,
    unturn: Mat3,
    core: Vec3,
    round: f32,
    blend: f32,
    bumps: Bumps,
    /// The half sides of the box outside which it does not shape the surface.
    reach: Vec3,
}

impl Boulders {
    pub fn new(ground: Ground, boxes: &[RoughBox]) -> Self {
        let boulder = |&RoughBox { size, round, position, rotation, blend, displace: [bumps], .. }: &RoughBox| {
            let [x, y, z] = rotation.to_array().map(f32::to_radians);
            let (turn, core) = (Mat3::from_euler(EulerRot::ZYX, z, y, x), size / 2.0 - round);
            let reach = turn.abs() * core + (round + bumps.amplitude + REACH_IN_BLENDS * blend);
            Boulder { centre: position, unturn: turn.transpose(), core, round, blend, bumps, reach }
        };
        Self { ground, list: boxes.iter().map(boulder).collect() }
    }

    #[inline]
    pub fn distance(&self, point: Vec3) -> f32 {
        let join = |so_far, boulder: &Boulder| {
            let (local, plain) = boulder.plain(point);
            smooth_min(so_far, plain - boulder.bump(local), boulder.blend)
        };
        self.list.iter().fold(point.y - self.ground.height(point.x, point.z), join)
    }

    /// The same from the ground's own distance, and with no noise for a boulder that no bump could bring near enough.
    #[inline]
    pub fn thrifty_distance(&self, point: Vec3, ground: f32) -> f32 {
        self.list.iter().fold(ground, |so_far, boulder| match boulder.plain(point) {
            (_, plain) if plain - boulder.bumps.amplitude >= so_far + boulder.blend => so_far,
            (local, plain) => smooth_min(so_far, plain - boulder.bump(local), boulder.blend),
        })
    }

    /// The boulders that shape the surface inside a box, in their order.
    pub fn near(&self, centre: Vec3, half_side: f32) -> Self {
        let reaches_box = |boulder: &Boulder| (boulder.centre - centre).abs().cmplt(boulder.reach + half_side).all();
        Self { ground: self.ground.clone(), list: self.list.iter().copied().filter(reaches_box).collect() }
    }

    /// Whether a boulder may come within a ball.
    pub fn may_reach(&self, centre: Vec3, radius: f32) -> bool {
        self.list.iter().any(|boulder| boulder.plain(centre).1 - boulder.bumps.amplitude - boulder.blend < radius)
    }
}

impl Boulder {
    /// The point in its own space, and the distance to the smooth box.
    #[inline]
    fn plain(&self, point: Vec3) -> (Vec3, f32) {
        let local = self.unturn * (point - self.centre);
        let beyond = local.abs() - self.core;
        (local, beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0) - self.round)
    }

    #[inline]
    fn bump(&self, local: Vec3) -> f32 {
        self.bumps.amplitude * solid_noise(local / self.bumps.wavelength, self.bumps.seed)
    }
}
