//! `Air` and `Storm` of `shaders/preview/frame.wgsl`: the scene's sky and storm at one moment.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::preview::Options;
use crate::scene::sky::Gradient;
use crate::scene::{Scene, Sky, Storm, colour};

/// How much brighter than its colour the light is.
const SUNLIGHT: f32 = 1.9;
/// Sines of the sun's elevation. From the horizon its light would miss level ground, so it comes from higher up.
const LOWEST_LIGHT: f32 = 0.12;
/// Here the moon, which stands opposite, takes over. The light fades out and in again around it.
const DUSK: f32 = -0.12;
const CLOUD_METRES_AN_HOUR: f32 = 400.0;

/// What a scene says about its weather.
pub(in crate::preview) struct Weather {
    pub sky: Sky,
    pub storm: Storm,
    pub time: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct AirUniforms {
    to_sun: Vec3,
    clouds: f32,
    to_light: Vec3,
    cloud_drift: f32,
    light: Vec3,
    has_shadows: u32,
    fog_colour: Vec3,
    fog: f32,
    glow: Vec3,
    dust: f32,
    zenith: [f32; 4],
    horizon: [f32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StormUniforms {
    colours: [[f32; 4]; 3],
    blocks: Vec2,
    thresholds: [f32; 2],
    opacity: f32,
    drift: f32,
    padding: Vec2,
}

impl Weather {
    pub fn of(scene: &Scene) -> Self {
        Self { sky: scene.sky.clone(), storm: scene.storm.clone(), time: scene.settings.time }
    }

    pub fn hour(&self, options: &Options) -> f32 {
        options.hour.unwrap_or(self.sky.hour)
    }

    pub fn storm_strength(&self, options: &Options) -> f32 {
        options.storm.unwrap_or(self.storm.strength(self.time))
    }

    pub(super) fn air(&self, options: &Options) -> AirUniforms {
        let (sky, hour) = (&self.sky, self.hour(options));
        let colour = |gradient: &Gradient| gradient.at(hour).map(colour::linear);
        let to_sun = sky.to_sun(hour);
        let source = if to_sun.y > DUSK { to_sun } else { -to_sun };
        let fade = ((to_sun.y - DUSK) / DUSK).abs().min(1.0);
        // A storm's dust is in its own shade, and no brighter than the air.
        let (air, strength) = (colour(&sky.fog_colour), self.storm_strength(options));
        let dust = Vec3::from(self.storm.colours[1].map(colour::linear)) * air.y;
        AirUniforms {
            to_sun,
            clouds: sky.clouds.at(hour).x,
            to_light: source.with_y(source.y.max(LOWEST_LIGHT)).normalize(),
            cloud_drift: hour * CLOUD_METRES_AN_HOUR,
            light: colour(&sky.light) * SUNLIGHT * fade,
            has_shadows: sky.shadows.into(),
            fog_colour: air.lerp(dust, (strength * self.storm.fog).min(1.0)),
            fog: sky.fog.at(hour).x / 1000.0,
            glow: colour(&sky.glow),
            dust: strength * self.storm.fog / 1000.0,
            zenith: colour(&sky.zenith).extend(0.0).into(),
            horizon: colour(&sky.horizon).extend(0.0).into(),
        }
    }

    pub(super) fn storm(&self, options: &Options) -> StormUniforms {
        let storm = &self.storm;
        StormUniforms {
            colours: storm.colours.map(|colour| Vec3::from(colour).extend(1.0).into()),
            blocks: Vec2::from(storm.grid) * storm.size,
            thresholds: storm.thresholds,
            opacity: storm.opacity * self.storm_strength(options),
            drift: ((self.time + options.storm_seconds) / storm.slowness).rem_euclid(1.0),
            padding: Vec2::ZERO,
        }
    }
}
