//! Writes the materials' numbers and maps, and the function that says which is where.

use std::sync::LazyLock;

use glam::Vec3;

use super::{Buffers, Lattice, bits};
use crate::scene::{Kind, Material, MipLevel, Scene, Zone, sine_and_cosine};

/// What the field and the engines share.
const FORMULAS: &str = concat!(
    include_str!("../../shaders/material/cover.wgsl"),
    include_str!("../../shaders/material/patterns.wgsl"),
    include_str!("../../shaders/material/maps.wgsl"),
    include_str!("../../shaders/material/finish.wgsl"),
    include_str!("../../shaders/material/gloss.wgsl"),
);
const FROM_BUFFERS: &str =
    concat!(include_str!("../../shaders/material/stored.wgsl"), include_str!("../../shaders/material/outlook.wgsl"));
/// For all of a scene's maps. Past it, the largest lose their finest levels.
const MAX_TEXELS: usize = 24 << 20;
/// In voxels.
const OCCLUSION_REACH: f32 = 16.0;
/// In reaches. A tap leans by up to 0.9 of its height.
const LONGEST_TAP: f32 = 1.35;
/// In voxels, all steps of `sky_over` together.
const SKY_REACH: f32 = 2049.0;
/// A tap goes sideways by at most 1.9 reaches times the normal's part that way, which is this many longest taps.
const SIDEWAYS: f32 = 1.41;

/// With their names, in the order of their weights. One that no surface has is there only to hold its place.
pub(crate) type Palette = Vec<(String, Option<Material>)>;

/// `Material` of `shaders/material/finish.wgsl`.
pub(crate) struct Numbers<'a> {
    pub tint: [f32; 3],
    pub pattern: u32,
    pub form: [f32; 4],
    pub gloss: [f32; 4],
    pub phong: [f32; 3],
    pub wind: [f32; 2],
    pub cover_slope: [f32; 2],
    /// The levels that are kept of each, the largest first.
    pub maps: [Option<&'a [MipLevel]>; 4],
}

/// A scene's materials, ready for a backend.
pub(crate) struct Look {
    /// What a kernel needs beside the field's WGSL to call `with_covers`, `finish_at` and all of `outlook.wgsl`.
    pub wgsl: String,
    pub materials: Palette,
    /// How far from a spot `outlook_from` looks at the field.
    pub roam: f32,
    /// How far up `sky_over` does, if any material has a cover.
    sky: f32,
    voxel: f32,
}

impl Look {
    /// The box in which the field is looked at for a spot with this normal. Over level ground the taps go straight up.
    pub fn seen_from(&self, position: Vec3, normal: Vec3) -> [Vec3; 2] {
        let roam = self.roam * (normal.abs() * SIDEWAYS).min(Vec3::ONE).with_y(1.0);
        let roam = roam.max(Vec3::splat(self.voxel.min(self.sky)));
        [position - roam, position + roam.with_y(roam.y.max(self.sky))]
    }

    pub(super) fn new(scene: &Scene, lattice: &Lattice, buffers: &mut Buffers) -> Self {
        let materials = Vec::from_iter(scene.palette().into_iter().map(|(name, it)| (name.to_owned(), it.cloned())));
        let reach = scene.settings.occlusion.unwrap_or(OCCLUSION_REACH * lattice.voxel);
        let first_row = buffers.number([bits([reach, 0.0, 0.0, 0.0])]);
        numbers(&materials).iter().for_each(|it| buffers.material(it));
        buffers.number(zone_numbers(&materials).flat_map(|(range, [x, y])| [range, [x, y, 0.0, 0.0]]).map(bits));

        let has_code = scene.all_shapes().iter().any(|shape| matches!(shape.kind, Kind::Code { .. }));
        let shared = shared_wgsl(&materials);
        let wgsl = format!(
            "const LOOK_ROW = {first_row}u;\nconst HAS_CODE = {has_code};\n{shared}{FROM_BUFFERS}\n\
 fn may_be_covered(bare: Weights) -> bool {{ return {}; }}\n",
            may_be_covered(&materials)
        );
        let has_covers = materials.iter().flat_map(|(_, it)| it).any(|it| it.cover.is_some());
        Self {
            wgsl,
            materials,
            roam: LONGEST_TAP * reach,
            sky: if has_covers { SKY_REACH * lattice.voxel } else { 0.0 },
            voxel: lattice.voxel,
        }
    }
}

/// All that needs no field. It lacks `material_numbered`, `zone_numbered`, `map_at`, the weights and the noise.
pub(crate) fn shared_wgsl(palette: &Palette) -> String {
    let used = || palette.iter().flat_map(|(_, it)| it);
    format!(
        "const MATERIALS = {count}u;\nconst PATTERNS = {patterns}u;\nconst HAS_MAPS = {has_maps};\n{FORMULAS}\n\
         fn zoned(bare: Weights, spot: Spot) -> Weights {{\n    var all = bare;\n{zones}    return all;\n}}\n\
         fn covered(bare: Weights, spot: Spot) -> Weights {{\n    return {covers};\n}}\n",
        count = palette.len(),
        patterns = used().fold(0, |all, material| all | material.pattern as u32),
        has_maps = used().any(|material| material.maps.iter().any(Option::is_some)),
        zones = zoned(palette),
        covers = covered(palette),
    )
}

/// Each zone takes from what the earlier ones have left, and nothing from what another has brought.
fn zoned(palette: &Palette) -> String {
    let statement = |(index, (ground, zone)): (usize, (usize, &Zone))| {
        let other = palette.iter().position(|(name, _)| *name == zone.material).unwrap_or(ground);
        format!(
            "    {{\n        let taken = in_zone(weight(left, {ground}u), {ground}u, {index}u, spot);\n        \
             left -= only({ground}u) * taken;\n        all += (only({other}u) - only({ground}u)) * taken;\n    }}\n"
        )
    };
    "    var left = bare;\n".to_owned() + &String::from_iter(zones(palette).enumerate().map(statement))
}

/// With the material that has each.
fn zones(palette: &Palette) -> impl Iterator<Item = (usize, &Zone)> {
    let each = palette.iter().enumerate().filter_map(|(ground, (_, it))| Some((ground, &it.as_ref()?.zones)));
    each.flat_map(|(ground, zones)| zones.iter().map(move |zone| (ground, zone)))
}

/// For each, `Zone` of `shaders/material/cover.wgsl`. Level ground and overhangs are wholly within a range that ends there.
pub(crate) fn zone_numbers(palette: &Palette) -> impl Iterator<Item = ([f32; 4], [f32; 2])> {
    zones(palette).map(|(_, &Zone { slope: [gentlest, steepest], height: [low, high], fade, .. })| {
        ([if gentlest > 0.0 { gentlest } else { -1e9 }, if steepest < 90.0 { steepest } else { 1e9 }, low, high], fade)
    })
}

/// WGSL for whether some `bare` weights have a material that has a cover, or whose zones do.
fn may_be_covered(palette: &Palette) -> String {
    let has_cover =
        |name: &str| palette.iter().any(|(own, it)| own == name && it.as_ref().is_some_and(|it| it.cover.is_some()));
    let is_ground = |(name, it): &(String, Option<Material>)| {
        has_cover(name) || it.iter().flat_map(|it| &it.zones).any(|zone| has_cover(&zone.material))
    };
    let grounds = palette.iter().enumerate().filter(|(_, it)| is_ground(it));
    grounds.fold("false".to_owned(), |any, (ground, _)| format!("{any} || weight(bare, {ground}u) > 0.0"))
}

/// What lies deepest is covered first, so that its cover can be covered in turn.
fn covered(palette: &Palette) -> String {
    let cover_of = |&ground: &usize| {
        let cover = palette[ground].1.as_ref()?.cover.as_ref()?;
        palette.iter().position(|(name, _)| name == cover)
    };
    let mut pairs = Vec::from_iter((0..palette.len()).filter_map(|ground| Some((ground, cover_of(&ground)?))));
    pairs.sort_by_key(|&(ground, _)| std::cmp::Reverse(std::iter::successors(Some(ground), cover_of).count()));
    let settle = |weights, (ground, cover)| format!("settled({weights}, {ground}u, {cover}u, spot)");
    pairs.into_iter().fold("bare".to_owned(), settle)
}

pub(crate) fn numbers(palette: &Palette) -> Vec<Numbers<'_>> {
    static UNUSED: LazyLock<Material> = LazyLock::new(Material::plain);
    let materials = || palette.iter().map(|(_, it)| it.as_ref().unwrap_or(&UNUSED));
    let levels = || materials().flat_map(|it| it.maps.iter().flatten()).flat_map(|map| map.levels.iter());
    let sizes = || levels().map(|level| level.texels.len());
    let fits = |&most: &usize| sizes().filter(|&size| size <= most).sum::<usize>() <= MAX_TEXELS;
    let most_texels = sizes().filter(fits).max().unwrap_or(1);
    Vec::from_iter(materials().map(|it| {
        let (sine, cosine) = sine_and_cosine(it.wind.into());
        Numbers {
            tint: it.linear_tint(),
            pattern: it.pattern as u32,
            form: [it.tiling, it.sharpness, it.normal_scale, it.parallax],
            gloss: [it.smoothness, it.metallic, it.glitter, it.rim],
            phong: it.phong.map_or([0.0; 3], |[ambient, exponent]| [1.0, ambient, exponent]),
            wind: [cosine as f32, -sine as f32],
            cover_slope: it.cover_slope,
            maps: it.maps.each_ref().map(|map| {
                let levels = &map.as_ref()?.levels;
                Some(&levels[levels.partition_point(|level| level.texels.len() > most_texels)..])
            }),
        }
    }))
}

impl Buffers {
    /// The rows of `shaders/material/stored.wgsl`.
    fn material(&mut self, it: &Numbers<'_>) {
        let [red, green, blue] = it.tint.map(f32::to_bits);
        let ([is_phong, ambient, exponent], [x, z], [from, to]) = (it.phong, it.wind, it.cover_slope);
        let maps = it.maps.map(|map| map.map_or(0, |levels| self.map(levels)));
        self.numbers.extend([
            [red, green, blue, it.pattern],
            bits(it.form),
            bits(it.gloss),
            bits([is_phong, ambient, exponent, 0.0]),
            bits([x, z, from, to]),
            maps,
        ]);
    }

    fn map(&mut self, levels: &[MipLevel]) -> u32 {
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
