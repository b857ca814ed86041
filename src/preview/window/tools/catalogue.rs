//! What can be added to a scene.

use crate::preview::document::keys::{CODE_FILES, HEIGHT_FILES, IMAGE_FILES, MESH_FILES};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::preview::window) enum Placing {
    /// It has no end, and goes before all other shapes.
    Ground,
    /// It covers what is there.
    Everywhere,
    /// Where the pointer meets the surface.
    Spot,
    /// Through clicked points, with their heights or without.
    Path { is_flat: bool },
}

pub(in crate::preview::window) struct Template {
    pub name: &'static str,
    pub placing: Placing,
    /// The endings of the `file` that it needs.
    pub files: Option<&'static [&'static str]>,
    /// Its keys, for a size that suits the view. Materials may follow them.
    pub keys: fn(f32) -> String,
}

const fn new(name: &'static str, placing: Placing, keys: fn(f32) -> String) -> Template {
    Template { name, placing, files: None, keys }
}

const fn solid(name: &'static str, keys: fn(f32) -> String) -> Template {
    new(name, Placing::Spot, keys)
}

const fn from_file(template: Template, files: &'static [&'static str]) -> Template {
    Template { files: Some(files), ..template }
}

/// Fills in each `<factor>` with that many sizes.
fn sized(text: &str, size: f32) -> String {
    let fill = |(index, part): (usize, &str)| match part.parse::<f64>() {
        Ok(factor) if index % 2 == 1 => ((factor * f64::from(size)) as f32).to_string(),
        _ => part.to_owned(),
    };
    text.split(['<', '>']).enumerate().map(fill).collect::<String>().replace("; ", "\n").replace('\'', "\"")
}

fn rock(keys: &str, size: f32) -> String {
    sized(&format!("{keys}; material = 'rock'; blend = <0.25>"), size)
}

pub(in crate::preview::window) static TEMPLATES: [Template; 27] = [
    new("terrain", Placing::Ground, |size| {
        sized("type = 'terrain'; noise = [{ wavelength = <10>, amplitude = <0.5>, octaves = 2 }]", size)
    }),
    new("dunes", Placing::Ground, |size| sized("type = 'dunes'; spacing = <6>; height = <0.6>", size)),
    new("plane", Placing::Ground, |size| sized("type = 'plane'", size)),
    from_file(
        new("heightmap", Placing::Ground, |size| sized("type = 'heightmap'; size = <16>; height = <2>", size)),
        HEIGHT_FILES,
    ),
    solid("sphere", |size| rock("type = 'sphere'; radius = <1>", size)),
    solid("box", |size| rock("type = 'box'; size = <2>; round = <0.125>", size)),
    solid("boulder", |size| {
        rock(
            "type = 'box'; name = 'boulder'; size = [<1>, <0.75>, <0.75>]; round = <0.25>; displace = [{ wavelength = <0.75>, amplitude = <0.125> }]",
            size,
        )
    }),
    solid("cylinder", |size| rock("type = 'cylinder'; radius = <0.5>; height = <3>", size)),
    solid("capsule", |size| rock("type = 'capsule'; radius = <0.5>; height = <3>", size)),
    solid("cone", |size| rock("type = 'cone'; radius = <1>; height = <3>; top_radius = <0.25>", size)),
    solid("ellipsoid", |size| rock("type = 'ellipsoid'; radius = [<1.5>, <0.75>, <1>]", size)),
    solid("torus", |size| rock("type = 'torus'; radius = <1.5>; tube = <0.375>; rotation = [90, 0, 0]", size)),
    solid("box frame", |size| rock("type = 'box_frame'; size = <2>; thickness = <0.375>", size)),
    solid("metaballs", |size| {
        sized("type = 'metaballs'; blend = <0.5>; spheres = [\n  [0, 0, 0, <1>],\n  [<1>, 0, 0, <0.5>],\n]", size)
    }),
    solid("cut", |size| sized("type = 'sphere'; op = 'subtract'; radius = <1>; blend = <0.25>", size)),
    new("tube", Placing::Path { is_flat: false }, |size| rock("type = 'tube'; radius = <0.5>", size)),
    new("tunnel", Placing::Path { is_flat: false }, |size| {
        sized("type = 'tube'; name = 'tunnel'; op = 'subtract'; radius = <0.625>; blend = <0.125>", size)
    }),
    new("road", Placing::Path { is_flat: true }, |size| {
        sized(
            "type = 'road'; material = 'road'; width = <1>; blend = <0.125>; \n[material.road]; tint = '#8c8078'; smoothness = 0.1",
            size,
        )
    }),
    new("trail", Placing::Path { is_flat: true }, |size| sized("type = 'trail'; radius = <0.5>", size)),
    new("sand drift", Placing::Everywhere, |size| sized("type = 'sand_drift'; height = <0.25>", size)),
    from_file(solid("mesh", |size| sized("type = 'mesh'; material = 'rock'; blend = <0.0625>", size)), MESH_FILES),
    from_file(solid("imprint", |size| sized("type = 'imprint'; size = <2>; depth = <0.125>", size)), IMAGE_FILES),
    from_file(solid("code", |size| sized("type = 'code'", size)), CODE_FILES),
    solid("mandelbulb", |size| sized("type = 'mandelbulb'; scale = <1>", size)),
    solid("morph", |size| {
        rock(
            "type = 'morph'; amount = 0.5; shape = [{ type = 'sphere', radius = <1> }, { type = 'box', size = <2> }]",
            size,
        )
    }),
    solid("variants", |size| {
        rock("type = 'variants'; shape = [{ type = 'sphere', radius = <0.5> }, { type = 'box', size = <1> }]", size)
    }),
    solid("group", |size| rock("type = 'group'; shape = [{ type = 'sphere', radius = <1> }]", size)),
];
