//! The values that materials, the sky and the storm may hold.

use super::{Checker, Rule};
use crate::error::Result;
use crate::scene::sky::DAY;
use crate::scene::{Material, Origin, Scene, Sky, Storm, Zone, material, nearest};

const SHARE: [f32; 2] = [0.0, 1.0];
/// Light may be brighter than white.
const BRIGHTEST: f32 = 4.0;
const MAX_ZONES: usize = 16;

pub(super) fn look(scene: &Scene) -> Result<()> {
    for (name, one) in &scene.materials {
        let check = Checker { origin: &one.origin, owner: format!(" (in the material {name:?})") };
        material(one, &check)?;
        one.cover.iter().try_for_each(|cover| is_defined("cover", cover, scene, &check))?;
        check.that("zones", one.zones.len() <= MAX_ZONES, &format!("a material has at most {MAX_ZONES} zones"))?;
        one.zones.iter().try_for_each(|it| zone(it, scene, &check.within_table(&it.origin)))?;
        let mut above = scene.covers(name).take(material::MAX_USED);
        check.that("cover", above.all(|cover| cover != name), "it would settle on itself")?;
    }
    if scene.palette().len() > material::MAX_USED {
        let cause = format!("a scene uses at most {} materials", material::MAX_USED);
        return Err(scene.settings.origin.file().too_large(cause));
    }
    sky(&scene.sky).and(storm(&scene.storm))
}

pub(super) fn is_defined(key: &str, name: &str, scene: &Scene, check: &Checker<'_>) -> Result<()> {
    if scene.materials.contains_key(name) {
        return Ok(());
    }
    let nearest = nearest(name, scene.materials.keys().map(String::as_str));
    check.that(key, false, &format!("there is no material {name:?}; the nearest is {nearest:?}"))
}

fn material(material: &Material, check: &Checker<'_>) -> Result<()> {
    check.colour("tint", 1.0, material.tint)?;
    check.within("tiling", [1e-4, 1e4], [material.tiling])?;
    check.within("sharpness", [1.0, 64.0], [material.sharpness])?;
    check.within("normal_scale", [-16.0, 16.0], [material.normal_scale])?;
    check.within("parallax", SHARE, [material.parallax])?;
    check.within("smoothness", SHARE, [material.smoothness])?;
    check.within("metallic", SHARE, [material.metallic])?;
    check.within("glitter", [0.0, 16.0], [material.glitter])?;
    check.within("rim", [0.0, 16.0], [material.rim])?;
    check.within("friction", [0.0, 16.0], material.friction)?;
    check.numbers("wind", Rule::Any, [material.wind])?;
    check.within("ambient", SHARE, material.phong.map(|[ambient, _]| ambient))?;
    check.within("exponent", [1.0, 4096.0], material.phong.map(|[_, exponent]| exponent))?;
    let [from, to] = material.cover_slope;
    check.within("cover_slope", [-1.0, 1.0], [from, to])?;
    check.that("cover_slope", from < to, "`cover_slope` must rise, as [0.5, 0.9] does")
}

fn zone(zone: &Zone, scene: &Scene, check: &Checker<'_>) -> Result<()> {
    is_defined("material", &zone.material, scene, check)?;
    check.within("slope", [0.0, 90.0], zone.slope)?;
    check.numbers("height", Rule::Any, zone.height)?;
    check.numbers("fade", Rule::Positive, zone.fade)?;
    [("slope", zone.slope), ("height", zone.height)].into_iter().try_for_each(|(key, [from, to])| {
        check.that(key, from < to, &format!("`{key}` is a range, and its lower end comes first"))
    })
}

fn sky(sky: &Sky) -> Result<()> {
    let check = Checker::of(&sky.origin);
    check.within("hour", [0.0, DAY], [sky.hour])?;
    check.numbers("north", Rule::Any, [sky.north])?;
    let Sky { zenith, horizon, glow, light, fog_colour, clouds, fog, .. } = sky;
    let colours =
        [("zenith", zenith), ("horizon", horizon), ("glow", glow), ("light", light), ("fog_colour", fog_colour)];
    for (key, stops) in colours {
        check.colour(key, BRIGHTEST, stops.0.iter().map(|&(_, colour)| colour))?;
    }
    check.within("clouds", SHARE, clouds.0.iter().map(|(_, cover)| cover[0]))?;
    check.numbers("fog", Rule::NotNegative, fog.0.iter().map(|(_, depth)| depth[0]))?;
    colours.into_iter().chain([("clouds", clouds), ("fog", fog)]).try_for_each(|(key, stops)| {
        let is_within_day = stops.0.iter().all(|(hour, _)| (0.0..=DAY).contains(hour));
        check.that(key, is_within_day, &format!("the hours of `{key}` must be 0 to 24"))?;
        check.that(key, stops.0.is_sorted_by(|a, b| a.0 < b.0), &format!("`{key}` gives one hour twice"))
    })
}

fn storm(storm: &Storm) -> Result<()> {
    let check = Checker::of(&storm.origin);
    check.numbers("start", Rule::Any, storm.start)?;
    check.numbers("end", Rule::Any, storm.end)?;
    check.that(
        "end",
        storm.start.zip(storm.end).is_none_or(|(start, end)| start < end),
        "`end` must follow `start`",
    )?;
    check.numbers("fade_in", Rule::NotNegative, [storm.fade_in])?;
    check.numbers("fade_out", Rule::NotNegative, [storm.fade_out])?;
    check.within("opacity", SHARE, [storm.opacity])?;
    check.within("grid", [1.0, 8192.0], storm.grid)?;
    check.within("size", [1.0, 10.0], [storm.size])?;
    check.numbers("slowness", Rule::Positive, [storm.slowness])?;
    check.numbers("fog", Rule::NotNegative, [storm.fog])?;
    check.within("thresholds", SHARE, storm.thresholds)?;
    check.that("thresholds", storm.thresholds.is_sorted(), "the lower of the `thresholds` comes first")?;
    check.colour("colours", 1.0, storm.colours)
}

impl<'a> Checker<'a> {
    pub(super) fn of(origin: &'a Origin) -> Self {
        Self { origin, owner: String::new() }
    }

    fn colour(&self, key: &str, brightest: f32, colours: impl IntoIterator<Item = [f32; 3]>) -> Result<()> {
        let is_sound = colours.into_iter().flatten().all(|channel| (0.0..=brightest).contains(&channel));
        self.that(key, is_sound, &format!("`{key}` takes channels from 0 to {brightest}, where white is 1, not 255"))
    }
}
