//! Bakes a mesh's maps. Each texel shows the nearest point of the true surface, so a coarse level
//! shades like the field.

mod raster;
mod unwrap;

use glam::{Mat3, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;
use uvunwrap::Density;

use self::raster::Texel;
use self::unwrap::Page;
use super::{Mesh, Watcher};
use crate::backend::{Evaluator, Foot, Paint, Project};
use crate::error::{Error, Place, Result};
use crate::scene::Textures as Choice;
use crate::scene::colour::srgb;

/// Bounds the wait between two looks at the cancel callback.
const TEXELS_AT_ONCE: usize = 1 << 16;
/// Around a texel's centre, in texels.
const TAPS: [[f32; 2]; 4] = [[0.4, 0.2], [-0.2, 0.4], [-0.4, -0.2], [0.2, -0.4]];
/// Engines that store two channels of a normal take the third to be positive.
const LEAST_RISE: f32 = 0.02;

/// What a mesh has besides, with [`Export::textures`](crate::Export::textures). It follows glTF.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Textures<'a> {
    /// One for each position, from the top left.
    pub uvs: &'a [[f32; 2]],
    /// One for each position. The fourth number is the sign of the bitangent.
    pub tangents: &'a [[f32; 4]],
    /// A PNG file, in sRGB.
    pub albedo: &'a [u8],
    /// A PNG file with those three in red, green and blue.
    pub occlusion_roughness_metallic: &'a [u8],
    /// A PNG file of normals in tangent space.
    pub normal: &'a [u8],
    /// The side of each, in texels.
    pub size: u32,
}

impl Mesh {
    /// `None` unless it was baked with textures.
    #[must_use]
    pub fn textures(&self) -> Option<Textures<'_>> {
        let Atlas { uvs, tangents, maps: [albedo, occlusion_roughness_metallic, normal], size } =
            self.atlas.as_ref()?;
        Some(Textures { uvs, tangents, albedo, occlusion_roughness_metallic, normal, size: *size })
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Atlas {
    pub uvs: Vec<[f32; 2]>,
    pub tangents: Vec<[f32; 4]>,
    /// PNG files: albedo in sRGB; occlusion, roughness and metallic; and normals.
    pub maps: [Vec<u8>; 3],
    /// Their side. It is more than was asked for, if the charts need it.
    pub size: u32,
}

/// One texel of each map.
type Colours = [[u8; 3]; 3];

/// Level 1 gets half the texels each way, and the rest a quarter.
pub(crate) fn density(textures: Choice, level: usize) -> Option<Density> {
    let divisor = 1 << level.min(2);
    match textures {
        Choice::Absent => None,
        Choice::Size(size) => Some(Density::Auto { page_size: size / divisor }),
        Choice::Density(texels) => Some(Density::Fixed { texels_per_unit: texels / divisor as f32, page_size: None }),
    }
}

pub(crate) fn texture(
    mesh: &Mesh,
    density: Density,
    evaluator: &dyn Evaluator,
    watcher: &(dyn Watcher + Sync),
) -> Result<Mesh> {
    let Page { mesh, mut atlas, texel_metres } = unwrap::unwrap(mesh, density, watcher)?;
    let size = atlas.size;
    let texels = raster::texels(&atlas.uvs, &mesh.indices, size);
    let batches = texels.par_chunks(TEXELS_AT_ONCE).map(|texels| match watcher.is_cancelled() {
        true => Err(Error::Cancelled),
        false => colours(&mesh, &atlas, texels, texel_metres, evaluator),
    });
    let colours = batches.collect::<Result<Vec<_>>>()?.concat();
    let nearest = raster::nearest_listed(&texels, size);
    for (map, png) in atlas.maps.iter_mut().enumerate() {
        let pixel = |&number: &u32| colours.get(number as usize).map_or([0; 3], |colours| colours[map]);
        encode(nearest.iter().map(pixel).collect::<Vec<_>>().as_flattened(), size, png)
            .map_err(|cause| Place::default().invalid(format!("a texture cannot be encoded: {cause}")))?;
    }
    Ok(Mesh { atlas: Some(atlas), ..mesh })
}

fn colours(
    mesh: &Mesh,
    atlas: &Atlas,
    texels: &[Texel],
    footprint: f32,
    evaluator: &dyn Evaluator,
) -> Result<Vec<Colours>> {
    let project = |texel: &Texel| Project { start: mixed(&mesh.positions, mesh, texel), stride: mesh.error, pinned: 0 };
    let feet = evaluator.ask(&texels.iter().map(project).collect::<Vec<_>>())?;
    let normals = mean_normals(&feet, footprint, evaluator)?;
    let paints = feet.iter().zip(&normals).map(|(foot, &normal)| Paint { position: foot.position, normal, footprint });
    let coats = evaluator.ask(&paints.collect::<Vec<_>>())?;
    let colours = texels.iter().zip(normals).zip(coats).map(|((texel, normal), coat)| {
        let [smoothness, metallic] =
            [coat.smoothness, coat.metallic].map(|share| f32::from(share) / f32::from(u16::MAX));
        let normal = in_tangent_space(normal, mesh, atlas, texel);
        [coat.albedo().map(srgb).into(), Vec3::new(coat.occlusion(), 1.0 - smoothness, metallic), normal * 0.5 + 0.5]
            .map(bytes)
    });
    Ok(colours.collect())
}

/// Over each texel, or a crest would show as stairs.
fn mean_normals(feet: &[Foot], texel_metres: f32, evaluator: &dyn Evaluator) -> Result<Vec<Vec3>> {
    let around = |foot: &Foot| {
        let (across, along) = foot.normal.any_orthonormal_pair();
        TAPS.map(|[u, v]| Project::in_place(foot.position + (across * u + along * v) * texel_metres))
    };
    let taps = evaluator.ask(&feet.iter().flat_map(around).collect::<Vec<_>>())?;
    let mean = |(foot, taps): (&Foot, &[Foot])| {
        taps.iter().fold(foot.normal, |sum, tap| sum + tap.normal).normalize_or(foot.normal)
    };
    Ok(feet.iter().zip(taps.chunks(TAPS.len())).map(mean).collect())
}

fn corners(mesh: &Mesh, texel: &Texel) -> [usize; 3] {
    mesh.indices.as_chunks::<3>().0[texel.triangle as usize].map(|index| index as usize)
}

fn mixed(values: &[[f32; 3]], mesh: &Mesh, texel: &Texel) -> Vec3 {
    Mat3::from_cols_array_2d(&corners(mesh, texel).map(|corner| values[corner])) * texel.weights
}

/// Undoes what a renderer does with the interpolated normal and tangent.
fn in_tangent_space(direction: Vec3, mesh: &Mesh, atlas: &Atlas, texel: &Texel) -> Vec3 {
    let [a, b, c] = corners(mesh, texel).map(|corner| Vec4::from(atlas.tangents[corner]));
    let normal = mixed(&mesh.normals, mesh, texel).normalize_or_zero();
    let tangent = (Mat3::from_cols(a.xyz(), b.xyz(), c.xyz()) * texel.weights).normalize_or_zero();
    let frame = Mat3::from_cols(tangent, normal.cross(tangent).normalize_or_zero() * a.w, normal);
    let local = (frame.inverse_or_zero() * direction).normalize_or(Vec3::Z);
    local.with_z(local.z.max(LEAST_RISE)).normalize()
}

fn bytes(colour: Vec3) -> [u8; 3] {
    (colour * 255.0).round().as_u8vec3().into()
}

fn encode(pixels: &[u8], size: u32, png: &mut Vec<u8>) -> std::result::Result<(), png::EncodingError> {
    let mut encoder = png::Encoder::new(png, size, size);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()
}
