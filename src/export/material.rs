//! The file's materials: one for all plain meshes, one for each textured mesh, and one that hides colliders.

use gltf_json::image::MimeType;
use gltf_json::material::{
    AlphaMode, NormalTexture, OcclusionTexture, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor,
};
use gltf_json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Image, Index, Material, Root, Texture};

use super::buffer::Buffer;
use crate::mesh::Atlas;

/// Linear RGBA.
const SAND: [f32; 4] = [0.72, 0.5, 0.26, 1.0];

pub(super) fn plain() -> Material {
    matte(
        "sand",
        PbrMetallicRoughness {
            base_color_factor: PbrBaseColorFactor(SAND),
            roughness_factor: StrengthFactor(0.9),
            ..PbrMetallicRoughness::default()
        },
    )
}

/// For an importer that takes a collider for a mesh to draw.
pub(super) fn invisible() -> Material {
    let clear = PbrMetallicRoughness { base_color_factor: PbrBaseColorFactor([0.0; 4]), ..Default::default() };
    Material { alpha_mode: Valid(AlphaMode::Mask), ..matte("collider", clear) }
}

pub(super) fn textured<'a>(name: &str, atlas: &'a Atlas, root: &mut Root, buffer: &mut Buffer<'a>) -> Material {
    let [albedo, surface, normal] = [(0, "albedo"), (1, "occlusion"), (2, "normal")]
        .map(|(map, kind)| texture(format!("{name}_{kind}"), &atlas.maps[map], root, buffer));
    let info = |index| Some(Info { index, tex_coord: 0, extensions: None, extras: None });
    let pbr = PbrMetallicRoughness {
        base_color_texture: info(albedo),
        metallic_roughness_texture: info(surface),
        ..PbrMetallicRoughness::default()
    };
    let (tex_coord, strength) = (0, StrengthFactor(1.0));
    Material {
        normal_texture: Some(NormalTexture { index: normal, scale: 1.0, tex_coord, extensions: None, extras: None }),
        occlusion_texture: Some(OcclusionTexture {
            index: surface,
            strength,
            tex_coord,
            extensions: None,
            extras: None,
        }),
        ..matte(name, pbr)
    }
}

fn matte(name: &str, pbr: PbrMetallicRoughness) -> Material {
    let pbr_metallic_roughness = PbrMetallicRoughness { metallic_factor: StrengthFactor(0.0), ..pbr };
    Material { name: Some(name.into()), pbr_metallic_roughness, ..Material::default() }
}

fn texture<'a>(name: String, png: &'a [u8], root: &mut Root, buffer: &mut Buffer<'a>) -> Index<Texture> {
    if root.samplers.is_empty() {
        root.push(Sampler {
            mag_filter: Some(Valid(MagFilter::Linear)),
            min_filter: Some(Valid(MinFilter::LinearMipmapLinear)),
            wrap_s: Valid(WrappingMode::ClampToEdge),
            wrap_t: Valid(WrappingMode::ClampToEdge),
            ..Sampler::default()
        });
    }
    let (buffer_view, name) = (Some(buffer.image(root, png)), Some(name));
    let mime_type = Some(MimeType("image/png".into()));
    let source =
        root.push(Image { buffer_view, mime_type, name: name.clone(), uri: None, extensions: None, extras: None });
    root.push(Texture { name, source, sampler: Some(Index::new(0)), extensions: None, extras: None })
}
