//! `Air` and `Storm` of `shaders/preview/frame.wgsl`: the scene's sky and storm at one moment.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::preview::Options;
use crate::scene::{Scene, Sky, Storm, colour};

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
    above: [f32; 4],
    below: [f32; 4],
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
        let (day, strength) = (sky.daylight(hour), self.storm_strength(options));
        // A storm's dust is in its own shade, and no brighter than the air.
        let air = Vec3::from(day.fog_colour);
        let dust = Vec3::from(self.storm.colours[1].map(colour::linear)) * air.y;
        let [zenith, horizon, above, below] =
            [day.zenith, day.horizon, day.above, day.below].map(|[red, green, blue]| [red, green, blue, 0.0]);
        AirUniforms {
            to_sun: day.to_sun.into(),
            clouds: sky.clouds.at(hour).x,
            to_light: day.to_light.into(),
            cloud_drift: hour * CLOUD_METRES_AN_HOUR,
            light: day.light.into(),
            has_shadows: day.shadows.into(),
            fog_colour: air.lerp(dust, (strength * self.storm.fog).min(1.0)),
            fog: day.fog,
            glow: day.glow.into(),
            dust: strength * self.storm.fog / 1000.0,
            zenith,
            horizon,
            above,
            below,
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
