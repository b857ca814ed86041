//! The keys of `[material]`, `[sky]` and `[storm]`.

use super::Folder;
use crate::error::Result;
use crate::scene::sky::Gradient;
use crate::scene::table::{Table, Value};
use crate::scene::{Map, Material, Scene, Sky, Storm, Texture, Zone, colour, material};

const MAPS: [(&str, Map); 4] =
    [("albedo", Map::Albedo), ("normal", Map::Normal), ("occlusion", Map::Occlusion), ("height", Map::Height)];
const COLOUR: &str = "a colour, such as \"#e8b278\" or [0.9, 0.7, 0.5]";

/// Adds to the built-in materials, or replaces them.
pub(super) fn materials(all: Value<'_>, folder: &Folder, scene: &mut Scene) -> Result<()> {
    let misplaced = |value: Value<'_>| value.place().invalid("a material is a table with a name: [material.NAME]");
    let mut seen = Vec::new();
    for (name, value) in all.table().map_err(|_| misplaced(all))?.entries("material") {
        let (name, table) = (material::key(name), value.table().map_err(|_| misplaced(value))?);
        if seen.contains(&name) {
            return Err(value.place().invalid(format!("the material {name:?} is given twice")));
        }
        if seen.len() == material::MAX_DEFINED {
            return Err(value.place().too_large(format!("a scene defines at most {} materials", seen.len())));
        }
        let plain = scene.materials.get(&name).cloned().unwrap_or_else(Material::plain);
        scene.define(name.clone(), one_material(&table, plain, folder)?);
        seen.push(name);
    }
    Ok(())
}

fn one_material(table: &Table<'_>, plain: Material, folder: &Folder) -> Result<Material> {
    let numbers =
        ["tiling", "sharpness", "normal_scale", "parallax", "smoothness", "metallic", "glitter", "rim", "wind"];
    let others = ["pattern", "tint", "model", "ambient", "exponent", "cover", "cover_slope", "friction", "zones"];
    table.allow(&[&numbers[..], &others, &MAPS.map(|(key, _)| key)].concat(), "a material")?;

    let patterns: [(_, fn() -> _); 3] =
        [("plain", Material::plain), ("sand", Material::sand), ("rock", Material::rock)];
    let mut it = table.optional("pattern", |name| name.choice(&patterns))?.map_or(plain, |make| make());
    let Material { tiling, sharpness, normal_scale, parallax, smoothness, metallic, glitter, rim, wind, .. } = &mut it;
    let places = [tiling, sharpness, normal_scale, parallax, smoothness, metallic, glitter, rim, wind];
    replace(table, numbers, places, Value::number)?;
    replace(table, ["cover_slope"], [&mut it.cover_slope], Value::numbers)?;
    for (key, map) in MAPS {
        it.maps[map as usize] =
            table.optional(key, |file| folder.read(file, map, |input| Texture::read(input, map)))?;
    }
    it.zones = table.optional("zones", |list| list.each(|item| zone(&item.table()?)))?.unwrap_or_default();
    it.friction = table.optional("friction", Value::number)?;
    let cover = table.optional("cover", Value::text)?.map(material::key);
    Ok(Material { tint: table.optional("tint", colour)?, phong: phong(table)?, cover, origin: table.origin(), ..it })
}

fn zone(table: &Table<'_>) -> Result<Zone> {
    table.allow(&["material", "slope", "height", "fade"], "a zone")?;
    let mut zone = Zone { origin: table.origin(), ..Zone::new(table.required("material")?.text()?) };
    replace(table, ["slope", "height", "fade"], [&mut zone.slope, &mut zone.height, &mut zone.fade], Value::numbers)?;
    Ok(zone)
}

fn phong(table: &Table<'_>) -> Result<Option<[f32; 2]>> {
    let (keys, mut values) = (["ambient", "exponent"], Material::PHONG);
    replace(table, keys, values.each_mut(), Value::number)?;
    let is_phong = table.optional("model", |name| name.choice(&[("pbr", false), ("phong", true)]))?.unwrap_or(false);
    match keys.into_iter().find(|&key| !is_phong && table.get(key).is_some()) {
        Some(key) => Err(table.origin().key(key).invalid(format!("`{key}` needs `model = \"phong\"`"))),
        None => Ok(is_phong.then_some(values)),
    }
}

pub(super) fn sky(table: &Table<'_>) -> Result<Sky> {
    let colours = ["zenith", "horizon", "glow", "light", "fog_colour"];
    table.allow(&[&colours[..], &["hour", "north", "shadows", "clouds", "fog"]].concat(), "[sky]")?;
    let mut sky = Sky { origin: table.origin(), ..Sky::default() };
    let Sky { hour, north, shadows, zenith, horizon, glow, light, fog_colour, clouds, fog, .. } = &mut sky;
    replace(table, ["hour", "north"], [hour, north], Value::number)?;
    replace(table, ["shadows"], [shadows], Value::flag)?;
    replace(table, colours, [zenith, horizon, glow, light, fog_colour], |value| gradient(value, colour))?;
    replace(table, ["clouds", "fog"], [clouds, fog], |value| gradient(value, |one| Ok([one.number()?; 3])))?;
    Ok(sky)
}

/// One value for the whole day, or a list of `[hour, value]` in any order.
fn gradient(value: Value<'_>, read: impl Fn(Value<'_>) -> Result<[f32; 3]>) -> Result<Gradient> {
    if !value.list().is_ok_and(|mut list| list.next().is_some_and(Value::is_list)) {
        return Ok(Gradient(vec![(0.0, read(value)?)]));
    }
    let mut stops = value.each(|stop| match stop.each(Ok)?[..] {
        [hour, value] => Ok((hour.number()?, read(value)?)),
        _ => Err(stop.must_be("a list of [hour, value]")),
    })?;
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(Gradient(stops))
}

pub(super) fn storm(table: &Table<'_>) -> Result<Storm> {
    let numbers = ["fade_in", "fade_out", "opacity", "size", "slowness", "fog"];
    table.allow(&[&numbers[..], &["enabled", "start", "end", "grid", "thresholds", "colours"]].concat(), "[storm]")?;
    let [start, end] = ["start", "end"].map(|key| table.optional(key, Value::number));
    let mut storm = Storm { is_enabled: true, start: start?, end: end?, origin: table.origin(), ..Storm::default() };
    let Storm { is_enabled, fade_in, fade_out, opacity, grid, size, slowness, thresholds, colours, fog, .. } =
        &mut storm;
    replace(table, numbers, [fade_in, fade_out, opacity, size, slowness, fog], Value::number)?;
    replace(table, ["grid", "thresholds"], [grid, thresholds], Value::numbers)?;
    replace(table, ["enabled"], [is_enabled], Value::flag)?;
    let three = |list: Value<'_>| list.each(colour)?.try_into().map_err(|_| list.must_be("three colours"));
    replace(table, ["colours"], [colours], three)?;
    Ok(storm)
}

/// Puts the value of each key that is given into its place.
fn replace<'a, T, const N: usize>(
    table: &Table<'a>,
    keys: [&'static str; N],
    places: [&mut T; N],
    read: impl Fn(Value<'a>) -> Result<T>,
) -> Result<()> {
    for (key, place) in keys.into_iter().zip(places) {
        if let Some(value) = table.optional(key, &read)? {
            *place = value;
        }
    }
    Ok(())
}

fn colour(value: Value<'_>) -> Result<[f32; 3]> {
    if value.is_list() {
        return value.numbers();
    }
    let digits = value.text().ok().map(|text| text.trim().trim_start_matches('#'));
    let digits = digits.filter(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(colour::hex).ok_or_else(|| value.must_be(COLOUR))
}
