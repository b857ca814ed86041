//! A scene's materials as code for an engine's shader, from the WGSL that the preview runs, and as one image.

mod atlas;

use self::atlas::Atlas;
use super::translate::{Outcome, ShaderLanguage, translate};
use crate::field::Palette;
use crate::field::look::{Numbers, numbers, shared_wgsl, zone_numbers};

const FORMULAS: &str = concat!(
    include_str!("../../../shaders/noise.wgsl"),
    include_str!("../../../shaders/material/weights.wgsl"),
    include_str!("../../../shaders/material/engine.wgsl"),
    "@fragment fn main() {
        let it = surface(vec3f(), vec3f(), vec3f(), weights(vec4f()), 1.0);
        _ = glint(it, vec3f()) + reflected(it, vec3f()) + atlas(vec2f());
    }",
);

pub(super) struct Look<'a> {
    palette: &'a Palette,
    materials: Vec<Numbers<'a>>,
    atlas: Atlas<'a>,
}

impl<'a> Look<'a> {
    pub fn new(palette: &'a Palette) -> Self {
        let materials = numbers(palette);
        Self { palette, atlas: Atlas::new(materials.iter().flat_map(|it| it.maps).flatten()), materials }
    }

    /// One texel if there are no maps. So the files are the same few, and an engine need not import the bake again.
    pub fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        self.atlas.png()
    }

    /// Defines all of `shaders/material/engine.wgsl` but `atlas`, under names that start with `dunebake_`.
    pub fn code(&self, language: ShaderLanguage) -> Outcome {
        let materials = self.materials.iter().map(|it| {
            let Numbers { tint, pattern, form, gloss, phong, wind, cover_slope, maps } = it;
            let maps = maps.map(|map| map.map_or(0, |map| self.atlas.number_of(map)));
            let rest = [&form[..], gloss, phong, wind, cover_slope].map(|values| vector("f", values)).join(", ");
            format!("Material({}, {pattern}u, {rest}, {})", vector("f", tint), vector("u", &maps))
        });
        let places = self.atlas.maps.iter().map(|(map, at)| vector("u", &[at.x, at.y, map[0].columns, map[0].rows()]));
        let zones = zone_numbers(self.palette)
            .map(|(range, fade)| format!("Zone({}, {})", vector("f", &range), vector("f", &fade)));
        let wgsl = [
            table("zone_numbered", "Zone", zones.enumerate()),
            format!("fn atlas_size() -> vec2f {{ return {}; }}", vector("f", &self.atlas.size.to_array())),
            table("material_numbered", "Material", materials.enumerate()),
            table("place_in_atlas", "vec4u", (1..).zip(places)),
            shared_wgsl(self.palette),
            FORMULAS.into(),
        ];
        let code = translate(&wgsl.join("\n"), language)?;
        let is_stand_in =
            |paragraph: &str| paragraph.trim().lines().next().is_some_and(|it| it.contains(" dunebake_atlas("));
        Ok(code.split_inclusive("\n\n").filter(|paragraph| !is_stand_in(paragraph)).collect())
    }
}

fn vector(scalar: &str, values: &[impl std::fmt::Debug]) -> String {
    format!("vec{}{scalar}({})", values.len(), Vec::from_iter(values.iter().map(|it| format!("{it:?}"))).join(", "))
}

/// A function, since not every engine's language has constant arrays of structs.
fn table(name: &str, ty: &str, rows: impl Iterator<Item = (usize, String)>) -> String {
    let rows = String::from_iter(rows.map(|(number, row)| format!("if number == {number}u {{ return {row}; }}\n")));
    format!("fn {name}(number: u32) -> {ty} {{\n{rows}return {ty}();\n}}")
}
