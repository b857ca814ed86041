//! The keys of `[export]`.

use super::COUNT;
use crate::error::Result;
use crate::scene::table::{Table, Value};
use crate::scene::{Collider, Engine, Export, Textures};

const TEXTURE_KEYS: [&str; 3] = ["textures", "texture_size", "texel_density"];

pub(super) fn export(table: &Table<'_>) -> Result<Export> {
    let others = ["engine", "name", "collider", "fov", "screen_height", "pixel_error"];
    table.allow(&[&others[..], &TEXTURE_KEYS].concat(), "[export]")?;
    let export = Export {
        engine: table.optional("engine", |name| name.choice(&Engine::NAMES))?,
        name: table.optional("name", Value::text)?.map(str::to_owned),
        collider: table.optional("collider", collider)?,
        textures: textures(table)?,
        field_of_view: table.optional("fov", Value::number)?,
        screen_height: table.optional("screen_height", whole)?,
        pixel_error: table.optional("pixel_error", Value::number)?,
    };
    export.fault().map_or(Ok(export), |(key, cause)| Err(table.origin().key(key).invalid(cause)))
}

fn collider(value: Value<'_>) -> Result<Collider> {
    let switched = || value.flag().map(|is_on| if is_on { Collider::Finest } else { Collider::Absent });
    let named = || value.choice(&[("convex", Collider::Convex)]);
    let found = value.number().map(Collider::Within).or_else(|_| switched()).or_else(|_| named());
    found.map_err(|_| value.must_be("a tolerance in metres, \"convex\", true or false"))
}

fn textures(table: &Table<'_>) -> Result<Option<Textures>> {
    let [switch, size, density] = TEXTURE_KEYS;
    let is_on = table.optional(switch, Value::flag)?;
    Ok(match (is_on, table.optional(size, whole)?, table.optional(density, Value::number)?) {
        (_, Some(_), Some(_)) => {
            return Err(table.origin().key(density).invalid("give `texture_size` or `texel_density`, not both"));
        }
        (Some(false), ..) => Some(Textures::Absent),
        (_, Some(texels), _) => Some(Textures::Size(texels)),
        (_, _, Some(texels)) => Some(Textures::Density(texels)),
        (Some(true), ..) => Some(Textures::Size(Export::TEXTURE_SIZE)),
        (None, ..) => None,
    })
}

fn whole(value: Value<'_>) -> Result<u32> {
    value.whole(COUNT).map(|number| number as u32)
}
