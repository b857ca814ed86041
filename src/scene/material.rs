//! What a surface is made of.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Input, Kind, Origin, Scene, Shape, Texture, Zone, colour};
use crate::error::Result;

/// That of a shape which names none.
pub(crate) const DEFAULT: &str = "sand";
const ROCK: &str = "rock";
pub(crate) const BUILT_IN: [&str; 2] = [DEFAULT, ROCK];
/// As many as the weights in `shaders/material/weights.wgsl`.
pub(crate) const MAX_USED: usize = 16;
pub(super) const MAX_DEFINED: usize = 256;

/// One of a [`Material`]'s images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Map {
    /// The colour, which the tint multiplies.
    Albedo,
    /// Tangent-space normals with green up, as in glTF.
    Normal,
    /// How much of the sky's light reaches each texel.
    Occlusion,
    /// Relief for parallax, with white on top.
    Height,
}

/// Detail that needs no image. The numbers are those of `shaders/material/patterns.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    Plain = 0,
    Sand = 1,
    Rock = 2,
}

/// A look for shapes. Give it a name with [`Scene::material`], and use that in [`Shape::material`].
///
/// ```
/// use dunebake::{Material, Scene, Shape};
///
/// let scene = Scene::new()
///     .material("cliff", Material::rock().tint([0.6, 0.5, 0.45]).cover("sand"))
///     .shape(Shape::sphere(3.0).material("cliff"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Material {
    pub(crate) pattern: Pattern,
    /// `None` is the pattern's own colour, or white under an albedo map.
    pub(crate) tint: Option<[f32; 3]>,
    /// In the order of [`Map`].
    pub(crate) maps: [Option<Texture>; 4],
    pub(crate) tiling: f32,
    pub(crate) sharpness: f32,
    pub(crate) normal_scale: f32,
    pub(crate) parallax: f32,
    pub(crate) smoothness: f32,
    pub(crate) metallic: f32,
    pub(crate) glitter: f32,
    pub(crate) rim: f32,
    pub(crate) wind: f32,
    /// The ambient share and the exponent.
    pub(crate) phong: Option<[f32; 2]>,
    pub(crate) cover: Option<String>,
    pub(crate) cover_slope: [f32; 2],
    pub(crate) zones: Vec<Zone>,
    pub(crate) friction: Option<f32>,
    pub(crate) origin: Origin,
}

impl Material {
    pub(super) const PHONG: [f32; 2] = [0.2, 16.0];

    /// White, with no pattern.
    pub fn plain() -> Self {
        Self {
            pattern: Pattern::Plain,
            tint: None,
            maps: Default::default(),
            tiling: 1.0,
            sharpness: 4.0,
            normal_scale: 1.0,
            parallax: 0.02,
            smoothness: 0.5,
            metallic: 0.0,
            glitter: 0.0,
            rim: 0.0,
            wind: 0.0,
            phong: None,
            cover: None,
            cover_slope: [0.5, 0.9],
            zones: Vec::new(),
            friction: None,
            origin: Origin::default(),
        }
    }

    /// Mottled, rippled and glittering. Every scene has it under the name `sand`.
    pub fn sand() -> Self {
        Self { pattern: Pattern::Sand, smoothness: 0.2, glitter: 1.0, rim: 1.0, ..Self::plain() }
    }

    /// Rough, layered sandstone. Every scene has it under the name `rock`.
    pub fn rock() -> Self {
        Self { pattern: Pattern::Rock, smoothness: 0.15, glitter: 0.2, rim: 0.4, ..Self::plain() }
    }

    /// Sets the colour, in sRGB from 0 to 1.
    pub fn tint(self, tint: [f32; 3]) -> Self {
        Self { tint: Some(tint), ..self }
    }

    /// Reads a map from a PNG, JPEG or EXR file. It is projected along the world's three axes.
    pub fn map_file(mut self, map: Map, path: impl AsRef<Path>) -> Result<Self> {
        self.maps[map as usize] = Some(Texture::read(&Input::on_disk(path), map)?);
        Ok(self)
    }

    /// Sets how often the maps repeat in a metre, and scales the pattern likewise. The default is 1.
    pub fn tiling(self, tiling: f32) -> Self {
        Self { tiling, ..self }
    }

    /// Sets how abruptly one projection gives way to the next. The default is 4.
    pub fn sharpness(self, sharpness: f32) -> Self {
        Self { sharpness, ..self }
    }

    /// Scales the slopes of the normal map and of the pattern. The default is 1.
    pub fn normal_scale(self, normal_scale: f32) -> Self {
        Self { normal_scale, ..self }
    }

    /// Sets the height map's depth, as a share of one repeat. The default is 0.02.
    pub fn parallax(self, parallax: f32) -> Self {
        Self { parallax, ..self }
    }

    /// Sets one minus glTF's roughness.
    pub fn smoothness(self, smoothness: f32) -> Self {
        Self { smoothness, ..self }
    }

    /// Sets how metallic it is, from 0 to 1.
    pub fn metallic(self, metallic: f32) -> Self {
        Self { metallic, ..self }
    }

    /// Sets the brightness of the grains that catch the sun.
    pub fn glitter(self, glitter: f32) -> Self {
        Self { glitter, ..self }
    }

    /// Sets the brightness of crests that are seen against the sun.
    pub fn rim(self, rim: f32) -> Self {
        Self { rim, ..self }
    }

    /// Turns the sand's ripples, as [`Dunes::wind`](crate::Dunes::wind) turns dunes.
    pub fn wind(self, wind: f32) -> Self {
        Self { wind, ..self }
    }

    /// Lights it by Phong's model in pictures, instead of glTF's metallic-roughness.
    pub fn phong(self, ambient: f32, exponent: f32) -> Self {
        Self { phong: Some([ambient, exponent]), ..self }
    }

    /// Lets another material settle on this one where it is level and under open sky.
    pub fn cover(self, name: &str) -> Self {
        Self { cover: Some(key(name)), ..self }
    }

    /// Sets the normal's y at which the [`cover`](Self::cover) begins, and that at which it is whole.
    pub fn cover_slope(self, from: f32, to: f32) -> Self {
        Self { cover_slope: [from, to], ..self }
    }

    /// Lets another material take its place within a zone. Of several zones, the earlier wins.
    pub fn zone(mut self, zone: Zone) -> Self {
        self.zones.push(zone);
        self
    }

    /// Sets the coefficient of friction for its colliders. Without one, an engine uses its own default.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction: Some(friction), ..self }
    }

    pub(crate) fn linear_tint(&self) -> [f32; 3] {
        let own = match self.pattern {
            Pattern::Sand if self.maps[Map::Albedo as usize].is_none() => 0xe8b278,
            Pattern::Rock if self.maps[Map::Albedo as usize].is_none() => 0xc4845e,
            _ => 0xffffff,
        };
        self.tint.unwrap_or(colour::hex(own)).map(colour::linear)
    }
}

/// Names match in any letter case.
pub(crate) fn key(name: &str) -> String {
    name.trim().to_lowercase()
}

pub(super) fn built_in() -> BTreeMap<String, Material> {
    [(DEFAULT.into(), Material::sand()), (ROCK.into(), Material::rock())].into()
}

impl Scene {
    pub(crate) fn materials_alone(&self) -> Self {
        Self { materials: self.materials.clone(), material_order: self.material_order.clone(), ..Self::new() }
    }

    pub(super) fn define(&mut self, name: String, material: Material) {
        if self.materials.insert(name.clone(), material).is_none() {
            self.material_order.push(name);
        }
    }

    /// The channels of the weights: sand, rock, and then the others as they were defined. One that no surface has keeps
    /// its channel while there is room, so that a change of use shifts no other. A lone material needs no channel.
    pub(crate) fn palette(&self) -> Vec<(&str, Option<&Material>)> {
        let used = self.used_materials();
        let names = BUILT_IN.into_iter().chain(self.material_order.iter().map(String::as_str));
        let mut palette =
            Vec::from_iter(names.map(|name| (name, self.materials.get(name).filter(|_| used.contains(name)))));
        let room = if used.len() > 1 { MAX_USED } else { 1 };
        while let Some(last) = palette.iter().rposition(|(_, it)| it.is_none())
            && (last + 1 == palette.len() || palette.len() > room)
        {
            palette.remove(last);
        }
        palette
    }

    fn used_materials(&self) -> BTreeSet<&str> {
        fn visit<'a>(shapes: &'a [Shape], inherited: &'a str, names: &mut Vec<&'a str>) {
            for (_, shape) in shapes.iter().enumerate().filter(|(index, shape)| *index == 0 || !shape.keeps_material())
            {
                let name = shape.material.as_deref().unwrap_or(inherited);
                names.extend(shape.kind.children().is_empty().then_some(name));
                if let Kind::Road(road) = &shape.kind {
                    names.push(&road.fill);
                }
                shape.kind.folds().for_each(|fold| visit(fold, name, names));
            }
        }
        let (mut names, mut used) = (Vec::new(), BTreeSet::new());
        visit(&self.shapes, DEFAULT, &mut names);
        while let Some(name) = names.pop() {
            if let Some(material) = self.materials.get(name).filter(|_| used.insert(name)) {
                names.extend(material.cover.as_deref());
                names.extend(material.zones.iter().map(|zone| zone.material.as_str()));
            }
        }
        used
    }

    /// What settles on this material, what settles on that, and so on.
    pub(crate) fn covers<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(name), |&name| self.materials.get(name)?.cover.as_deref()).skip(1)
    }
}
