//! The sun's path, and the colours of the day.

use std::f32::consts::{FRAC_PI_4, TAU};

use glam::Vec3;

use super::{Origin, colour};

pub(crate) const DAY: f32 = 24.0;
/// How much brighter than its colour the light is.
const SUNLIGHT: f32 = 1.9;
/// Sines of the sun's elevation. From the horizon its light would miss level ground, so it comes from higher up.
const LOWEST_LIGHT: f32 = 0.12;
/// Here the moon, which stands opposite, takes over. The light fades out and in again around it.
const DUSK: f32 = -0.12;
/// What the ground all around is taken to reflect.
const GROUND: Vec3 = Vec3::new(0.62, 0.36, 0.18);

/// The sky at one hour, in linear colour. A web bake's page gets it as JSON.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Daylight {
    pub to_sun: [f32; 3],
    /// To the sun by day, and to the moon by night.
    pub to_light: [f32; 3],
    /// What white shows when it faces that way.
    pub light: [f32; 3],
    /// The ambient light from there.
    pub above: [f32; 3],
    pub below: [f32; 3],
    pub glow: [f32; 3],
    pub zenith: [f32; 3],
    pub horizon: [f32; 3],
    pub fog_colour: [f32; 3],
    /// The optical depth of a metre.
    pub fog: f32,
    pub shadows: bool,
}

/// The `[sky]` table.
#[derive(Clone, Debug)]
pub(crate) struct Sky {
    pub hour: f32,
    /// Degrees about Y, which turn the sun's path.
    pub north: f32,
    pub shadows: bool,
    pub zenith: Gradient,
    pub horizon: Gradient,
    pub glow: Gradient,
    pub light: Gradient,
    pub fog_colour: Gradient,
    /// The share of the sky that clouds cover.
    pub clouds: Gradient,
    /// The optical depth of a kilometre.
    pub fog: Gradient,
    pub origin: Origin,
}

/// Values at hours of the day, in order. A single number stands in all three channels.
#[derive(Clone, Debug)]
pub(crate) struct Gradient(pub Vec<(f32, [f32; 3])>);

impl Gradient {
    /// Straight between the stops, and around midnight from the last to the first.
    pub fn at(&self, hour: f32) -> Vec3 {
        let (stops, hour) = (&self.0, hour.rem_euclid(DAY));
        let next = stops.partition_point(|&(at, _)| at <= hour);
        let [(start, from), (end, to)] = [next + stops.len() - 1, next].map(|index| stops[index % stops.len()]);
        let span = if end > start { end - start } else { end + DAY - start };
        Vec3::from(from).lerp(to.into(), (hour - start).rem_euclid(DAY) / span.max(1e-6))
    }
}

impl Sky {
    pub fn daylight(&self, hour: f32) -> Daylight {
        let colour = |gradient: &Gradient| gradient.at(hour).map(colour::linear);
        let to_sun = self.to_sun(hour);
        let source = if to_sun.y > DUSK { to_sun } else { -to_sun };
        let to_light = source.with_y(source.y.max(LOWEST_LIGHT)).normalize();
        let light = colour(&self.light) * SUNLIGHT * ((to_sun.y - DUSK) / DUSK).abs().min(1.0);
        let above = colour(&self.zenith).lerp(colour(&self.horizon), 0.2);
        Daylight {
            to_sun: to_sun.into(),
            to_light: to_light.into(),
            light: light.into(),
            above: above.into(),
            below: (GROUND * (above + 0.75 * light * to_light.y)).into(),
            glow: colour(&self.glow).into(),
            zenith: colour(&self.zenith).into(),
            horizon: colour(&self.horizon).into(),
            fog_colour: colour(&self.fog_colour).into(),
            fog: self.fog.at(hour).x / 1000.0,
            shadows: self.shadows,
        }
    }

    /// Unless `north` turns it, the sun rises at +X, passes over +Z and sets at -X.
    fn to_sun(&self, hour: f32) -> Vec3 {
        let azimuth = TAU * hour / DAY;
        let (elevation, bearing) = (-azimuth.cos() * FRAC_PI_4, azimuth - self.north.to_radians());
        Vec3::new(bearing.sin() * elevation.cos(), elevation.sin(), -bearing.cos() * elevation.cos())
    }
}

/// The hour, then the zenith, horizon, glow, light and fog as `0xRRGGBB`, then the clouds' cover and the fog's depth.
const USUAL_DAY: [(f32, [u32; 5], [f32; 2]); 10] = [
    (4.6, [0x0c1638, 0x2a4070, 0x141c30, 0x4c6498, 0x263860], [0.2, 0.25]),
    (5.4, [0x1f3568, 0x8f7892, 0xc0583c, 0x50384a, 0x66608a], [0.34, 0.45]),
    (6.0, [0x4a6fb0, 0xf2b8a0, 0xffa860, 0xffd0a0, 0xb8a8bc], [0.4, 0.36]),
    (7.5, [0x3f7cc8, 0xe2d8d0, 0xd8b48c, 0xffe2bc, 0xd2ccd0], [0.36, 0.3]),
    (12.0, [0x2c70cc, 0xc2daee, 0x9c9c94, 0xdcd4c4, 0xc4d4e6], [0.32, 0.16]),
    (16.0, [0x3472c4, 0xd4dfe8, 0xc8a880, 0xffe8c4, 0xccd4e0], [0.36, 0.18]),
    (17.2, [0x3f66ac, 0xeecaa4, 0xf0a860, 0xffcc94, 0xd0b4a8], [0.4, 0.26]),
    (18.0, [0x3c58a0, 0xf4a878, 0xff9840, 0xffb474, 0x9c88a0], [0.44, 0.34]),
    (18.6, [0x1c2858, 0x845878, 0xb04428, 0x503040, 0x54466e], [0.36, 0.3]),
    (19.4, [0x0c1638, 0x2a4070, 0x141c30, 0x4c6498, 0x263860], [0.2, 0.25]),
];

impl Default for Sky {
    fn default() -> Self {
        let colours = |index: usize| Gradient(USUAL_DAY.map(|(at, all, _)| (at, colour::hex(all[index]))).into());
        let [zenith, horizon, glow, light, fog_colour] = std::array::from_fn(colours);
        let [clouds, fog] = [0, 1].map(|index| Gradient(USUAL_DAY.map(|(at, _, all)| (at, [all[index]; 3])).into()));
        let origin = Origin::default();
        Self { hour: 16.0, north: 0.0, shadows: true, zenith, horizon, glow, light, fog_colour, clouds, fog, origin }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sun_rises_in_the_east_and_stands_45_degrees_high_at_noon() {
        let half = 0.5_f32.sqrt();
        let path = [(6.0, Vec3::X), (12.0, Vec3::new(0.0, half, half)), (18.0, Vec3::NEG_X)];
        for (hour, direction) in path.into_iter().chain([(0.0, Vec3::new(0.0, -half, -half))]) {
            assert!(Sky::default().to_sun(hour).abs_diff_eq(direction, 1e-6), "{hour}");
        }
        assert!(Sky { north: 90.0, ..Sky::default() }.to_sun(6.0).abs_diff_eq(Vec3::NEG_Z, 1e-6));
    }

    #[test]
    fn a_gradient_runs_on_around_midnight() {
        let gradient = Gradient(vec![(6.0, [0.0; 3]), (18.0, [12.0; 3])]);
        let values = [6.0, 9.0, 18.0, 21.0, 24.0, 3.0, -3.0].map(|hour| gradient.at(hour).x);
        assert_eq!(values, [0.0, 3.0, 12.0, 9.0, 6.0, 3.0, 9.0]);
        assert_eq!(Gradient(vec![(6.0, [2.0; 3])]).at(1.0).x, 2.0);
        assert_eq!(Gradient(vec![(0.0, [0.0; 3]), (24.0, [24.0; 3])]).at(18.0).x, 18.0);
    }
}
