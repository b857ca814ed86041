//! The values that tiles are keyed by, without names, paths and lines. Each names every field, so a new one is not forgotten.

use serde::Serialize;

use super::{Dunes, Export, Kind, Material, Noise, Shape, Zone};
use crate::digest::{Digest, short_hash};

impl Shape {
    /// Of all that decides its form at this time, but pixels, paths, children and spheres.
    pub(crate) fn form_hash(&self, time: f32) -> u64 {
        let own = match &self.kind {
            Kind::Plane | Kind::Metaballs { .. } | Kind::Tube { .. } | Kind::Road(_) => 0,
            Kind::Group { .. } | Kind::Variants { .. } | Kind::Morph { .. } => 0,
            Kind::Primitive { size, .. } => short_hash(size),
            Kind::Terrain { height, noise } => short_hash((height, layers(noise))),
            Kind::Dunes { dunes: Dunes { spacing, height, wind, sinuosity, seed }, noise } => {
                short_hash((spacing, height, wind, sinuosity, seed, layers(noise)))
            }
            Kind::SandDrift(drift) => short_hash(drift.surface.as_ref().map(|it| (it.grid.columns, it.size))),
            Kind::Mandelbulb(bulb) => short_hash((bulb.iterations, bulb.bailout, bulb.power.at(time))),
            Kind::Heightmap { image, height: depth } | Kind::Imprint { mask: image, depth } => {
                short_hash((image.grid.columns, image.grid.count, image.grid.zero, image.grid.unit, image.size, depth))
            }
            Kind::Trail(trail) => short_hash((trail.radius, trail.depth_and_rim(), trail.path.is_from_above)),
            Kind::Code(code) => short_hash((code.hash(), code.lipschitz)),
            Kind::Mesh(prop) => short_hash(prop.solid.hash),
        };
        short_hash((self.kind.name(), own, layers(&self.displace)))
    }
}

fn layers(all: &[Noise]) -> impl Serialize {
    Vec::from_iter(all.iter().map(
        |Noise { wavelength, amplitude, octaves, gain, lacunarity, seed, ridged, warp, warp_wavelength, origin: _ }| {
            (wavelength, amplitude, octaves, gain, lacunarity, seed, ridged, warp, warp_wavelength)
        },
    ))
}

impl Material {
    /// Goes by what its maps hold, wherever they are.
    pub(crate) fn digest(&self) -> Digest {
        let Self {
            pattern,
            tint,
            maps,
            tiling,
            sharpness,
            normal_scale,
            parallax,
            smoothness,
            metallic,
            glitter,
            rim,
            wind,
            phong,
            cover,
            cover_slope,
            zones,
            friction,
            origin: _,
        } = self;
        let finest = maps.each_ref().map(|map| map.as_ref()?.levels.first());
        let maps = finest.map(|level| level.map(|level| (level.columns, Digest::of_values(&level.texels))));
        let zones =
            zones.iter().map(|Zone { material, slope, height, fade, origin: _ }| (material, slope, height, fade));
        let numbers = [tiling, sharpness, normal_scale, parallax, smoothness, metallic, glitter, rim, wind];
        Digest::of((*pattern as u8, tint, maps, numbers, phong, cover, cover_slope, Vec::from_iter(zones), friction))
    }
}

impl Export {
    pub(crate) fn digest(&self) -> Digest {
        let Self { engine, name, collider, textures, field_of_view, screen_height, pixel_error } = self;
        Digest::of((engine.map(|it| it as u8), name, collider, textures, field_of_view, screen_height, pixel_error))
    }
}
