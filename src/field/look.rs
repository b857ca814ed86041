//! Writes the materials' numbers and maps, and the function that says which is where.

use glam::Vec3;

use super::{Buffers, Lattice, bits};
use crate::scene::{Material, Scene, Texture, sine_and_cosine};

const FORMULAS: &str = concat!(
    include_str!("../../shaders/material/cover.wgsl"),
    include_str!("../../shaders/material/patterns.wgsl"),
    include_str!("../../shaders/material/maps.wgsl"),
    include_str!("../../shaders/material/finish.wgsl"),
);
/// For all of a scene's maps. Past it, the largest lose their finest levels.
const MAX_TEXELS: usize = 24 << 20;
/// In voxels.
const OCCLUSION_REACH: f32 = 16.0;
/// In reaches. A tap leans by up to 0.9 of its height.
const LONGEST_TAP: f32 = 1.35;
/// A tap goes sideways by at most 1.9 reaches times the normal's part that way, which is this many longest taps.
const SIDEWAYS: f32 = 1.41;

/// A scene's materials, ready for a backend.
pub(crate) struct Look {
    /// What a kernel needs beside the field's WGSL to call `weights_at`, `finish_at` and `outlook_from`.
    pub wgsl: String,
    /// Those that the surface can have, with their names, in the order of their weights.
    pub materials: Vec<(String, Material)>,
    /// How far from a spot `outlook_from` looks at the field.
    pub roam: f32,
}

impl Look {
    /// The same along each axis, for a spot with this normal. Over level ground the taps go straight up.
    pub fn roam_from(&self, normal: Vec3) -> Vec3 {
        self.roam * (normal.abs() * SIDEWAYS).min(Vec3::ONE).with_y(1.0)
    }

    pub(super) fn new(scene: &Scene, lattice: &Lattice, buffers: &mut Buffers) -> Self {
        let materials: Vec<(String, Material)> =
            scene.palette().into_iter().map(|(name, material)| (name.to_owned(), material.clone())).collect();
        let reach = scene.settings.occlusion.unwrap_or(OCCLUSION_REACH * lattice.voxel);
        let first_row = buffers.number([bits([reach, 0.0, 0.0, 0.0])]);
        let maps: Vec<&Texture> = materials.iter().flat_map(|(_, it)| it.maps.iter().flatten()).collect();
        let most_texels = largest_level(&maps);
        materials.iter().for_each(|(_, material)| buffers.material(material, most_texels));

        let wgsl = format!(
            "const LOOK_ROW = {first_row}u;\nconst MATERIALS = {count}u;\nconst PATTERNS = {patterns}u;\n\
             const HAS_MAPS = {has_maps};\nconst HAS_CODE = {has_code};\n\
             {FORMULAS}\nfn weights_at(spot: Spot) -> Weights {{\n    return {weights};\n}}\n",
            count = materials.len(),
            patterns = materials.iter().fold(0, |all, (_, material)| all | material.pattern as u32),
            has_code = scene.all_shapes().iter().any(|shape| matches!(shape.kind, crate::scene::Kind::Code { .. })),
            has_maps = !maps.is_empty(),
            weights = with_covers(scene, &materials),
        );
        Self { wgsl, materials, roam: LONGEST_TAP * reach }
    }
}

/// What lies deepest is covered first, so that its cover can be covered in turn.
fn with_covers(scene: &Scene, materials: &[(String, Material)]) -> String {
    let mut grounds = Vec::from_iter(materials.iter().map(|(name, _)| name).enumerate());
    grounds.sort_by_key(|&(_, name)| std::cmp::Reverse(scene.covers(name).count()));
    grounds.into_iter().fold("bare_weights(spot.position)".to_owned(), |weights, (ground, name)| {
        match materials.iter().position(|(other, _)| Some(other.as_str()) == scene.covers(name).next()) {
            Some(cover) => format!("settled({weights}, {ground}u, {cover}u, spot)"),
            None => weights,
        }
    })
}

impl Buffers {
    /// The rows of `shaders/material/finish.wgsl`.
    fn material(&mut self, it: &Material, most_texels: usize) {
        let [red, green, blue] = it.linear_tint().map(f32::to_bits);
        let ((sine, cosine), [from, to]) = (sine_and_cosine(it.wind.into()), it.cover_slope);
        let maps = it.maps.each_ref().map(|map| map.as_ref().map_or(0, |map| self.map(map, most_texels)));
        self.numbers.extend([
            [red, green, blue, it.pattern as u32],
            bits([it.tiling, it.sharpness, it.normal_scale, it.parallax]),
            bits([it.smoothness, it.metallic, it.glitter, it.rim]),
            bits(it.phong.map_or([0.0; 4], |[ambient, exponent]| [1.0, ambient, exponent, 0.0])),
            bits([cosine as f32, -sine as f32, from, to]),
            maps,
        ]);
    }

    /// As in `shaders/material/maps.wgsl`.
    fn map(&mut self, map: &Texture, most_texels: usize) -> u32 {
        let levels = &map.levels[map.levels.partition_point(|level| level.texels.len() > most_texels)..];
        let first = self.tables.len();
        self.tables.resize(first + levels.len(), [0; 4]);
        for (index, level) in levels.iter().enumerate() {
            let header = [self.tables.len(), level.columns, level.rows(), levels.len() - 1 - index];
            self.tables[first + index] = header.map(|number| number as u32);
            let row = |four: &[[u8; 4]]| std::array::from_fn(|at| four.get(at).copied().map_or(0, u32::from_le_bytes));
            self.tables.extend(level.texels.chunks(4).map(row));
        }
        first as u32
    }
}

/// The most texels that one level may have, for all maps to fit.
fn largest_level(maps: &[&Texture]) -> usize {
    let sizes = || maps.iter().flat_map(|map| map.levels.iter().map(|level| level.texels.len()));
    let fits = |&most: &usize| sizes().filter(|&size| size <= most).sum::<usize>() <= MAX_TEXELS;
    sizes().filter(fits).max().unwrap_or(1)
}
