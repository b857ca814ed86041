//! The file's materials: one for all plain meshes, one for each textured mesh, and those that hide colliders.

use gltf_json::image::MimeType;
use gltf_json::material::{
    AlphaMode, NormalTexture, OcclusionTexture, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor,
};
use gltf_json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Image, Index, Material, Root, Texture};

use super::Format;
use super::buffer::Buffer;
use crate::mesh::Atlas;

impl Format {
    /// The smoothness and the metallic. glTF has only colour for each vertex, so the scene's materials share these.
    pub fn shared_gloss(&self) -> [f32; 2] {
        let materials = || self.materials.iter().flat_map(|(_, material)| material);
        let smoothness = materials().map(|it| it.smoothness).sum::<f32>() / materials().count() as f32;
        [smoothness, materials().map(|it| it.metallic).fold(1.0, f32::min)]
    }
}

/// Its colour is the vertices'.
pub(super) fn plain(format: &Format) -> Material {
    let [smoothness, metallic] = format.shared_gloss();
    let pbr = PbrMetallicRoughness {
        roughness_factor: StrengthFactor(1.0 - smoothness),
        metallic_factor: StrengthFactor(metallic),
        ..PbrMetallicRoughness::default()
    };
    named("sand", pbr)
}

/// For an importer that takes a collider for a mesh to draw.
pub(super) fn invisible(material: &str) -> Material {
    let clear = PbrMetallicRoughness { base_color_factor: PbrBaseColorFactor([0.0; 4]), ..Default::default() };
    Material { alpha_mode: Valid(AlphaMode::Mask), ..named(&format!("collider_{material}"), clear) }
}

pub(super) fn textured<'a>(name: &str, atlas: &'a Atlas, root: &mut Root, buffer: &mut Buffer<'a>) -> Material {
    let [albedo, surface, normal] = [(0, "albedo"), (1, "orm"), (2, "normal")]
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
        ..named(name, pbr)
    }
}

fn named(name: &str, pbr_metallic_roughness: PbrMetallicRoughness) -> Material {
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
