//! The JSON that describes a bake.

use glam::Vec3;
use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::buffer::{Target, View};
use gltf_json::material::{PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Buffer, Index, Material, Node, Root, Scene};
use serde_json::json;

use super::Tile;
use super::glb::{array_bytes, has_short_indices};
use crate::mesh::Mesh;

/// Linear RGBA.
const SAND: [f32; 4] = [0.72, 0.5, 0.26, 1.0];

#[derive(serde::Serialize)]
struct NodeExtras {
    tile: [i32; 3],
    lod: usize,
    error: f32,
}

#[derive(Default)]
struct Document {
    root: Root,
    buffer_bytes: u64,
}

pub(super) fn describe(tiles: &[Tile]) -> serde_json::Result<Root> {
    let mut document = Document::default();
    let nodes = tiles.iter().map(|tile| document.tile(tile)).collect::<Result<_, _>>()?;
    let Document { mut root, buffer_bytes } = document;
    root.asset.generator = Some(concat!("dunebake ", env!("CARGO_PKG_VERSION")).into());
    root.scene = Some(root.push(Scene { nodes, name: None, extensions: None, extras: None }));
    root.push(Buffer { byte_length: buffer_bytes.into(), name: None, uri: None, extensions: None, extras: None });
    root.push(Material {
        name: Some("sand".into()),
        pbr_metallic_roughness: PbrMetallicRoughness {
            base_color_factor: PbrBaseColorFactor(SAND),
            metallic_factor: StrengthFactor(0.0),
            roughness_factor: StrengthFactor(0.9),
            ..PbrMetallicRoughness::default()
        },
        ..Material::default()
    });
    if tiles.iter().any(|tile| tile.levels.len() > 1) {
        root.extensions_used.push("MSFT_lod".into());
    }
    Ok(root)
}

impl Document {
    /// Returns the node of level 0. The other levels follow it, and hang on it.
    fn tile(&mut self, tile: &Tile) -> serde_json::Result<Index<Node>> {
        let (first, [i, j, k]) = (self.root.nodes.len(), tile.index);
        let lower: Vec<usize> = (first + 1..first + tile.levels.len()).collect();
        for (lod, mesh) in tile.levels.iter().enumerate() {
            let name = Some(format!("tile_{i}_{j}_{k}_lod{lod}"));
            let extras =
                Some(serde_json::value::to_raw_value(&NodeExtras { tile: tile.index, lod, error: mesh.error })?);
            let extensions = (lod == 0 && !lower.is_empty()).then(|| json!({ "MSFT_lod": { "ids": lower } }));
            let extensions = extensions.map(serde_json::from_value).transpose()?;
            let mesh = Some(self.mesh(mesh, name.clone()));
            self.root.push(Node { name, mesh, extras, extensions, ..Node::default() });
        }
        Ok(Index::new(first as u32))
    }

    fn mesh(&mut self, mesh: &Mesh, name: Option<String>) -> Index<gltf_json::Mesh> {
        let (vertices, corners) = (mesh.positions.len(), mesh.indices.len());
        let [positions, normals, uvs, indices] = array_bytes(vertices, corners);
        let positions = self.accessor(positions, vertices, Type::Vec3, ComponentType::F32);
        let normals = self.accessor(normals, vertices, Type::Vec3, ComponentType::F32);
        let uvs = self.accessor(uvs, vertices, Type::Vec2, ComponentType::F32);
        let width = if has_short_indices(vertices) { ComponentType::U16 } else { ComponentType::U32 };
        let indices = self.accessor(indices, corners, Type::Scalar, width);

        let widen = |[low, high]: [Vec3; 2], &point: &[f32; 3]| [low.min(point.into()), high.max(point.into())];
        let [min, max] = mesh.positions.iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], widen);
        let accessor = &mut self.root.accessors[positions.value()];
        (accessor.min, accessor.max) = (Some(json!(min.to_array())), Some(json!(max.to_array())));

        let attributes =
            [(Semantic::Positions, positions), (Semantic::Normals, normals), (Semantic::TexCoords(0), uvs)];
        let primitive = Primitive {
            attributes: attributes.map(|(semantic, accessor)| (Valid(semantic), accessor)).into(),
            indices: Some(indices),
            material: Some(Index::new(0)),
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: None,
        };
        self.root.push(gltf_json::Mesh {
            name,
            primitives: vec![primitive],
            weights: None,
            extensions: None,
            extras: None,
        })
    }

    /// Describes the next array in the buffer.
    fn accessor(&mut self, bytes: u64, count: usize, shape: Type, component: ComponentType) -> Index<Accessor> {
        let view = self.root.push(View {
            buffer: Index::new(0),
            byte_length: bytes.into(),
            byte_offset: Some(self.buffer_bytes.into()),
            byte_stride: None,
            target: Some(Valid(if shape == Type::Scalar { Target::ElementArrayBuffer } else { Target::ArrayBuffer })),
            name: None,
            extensions: None,
            extras: None,
        });
        self.buffer_bytes += bytes.next_multiple_of(4);
        self.root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: count.into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(shape),
            min: None,
            max: None,
            normalized: false,
            sparse: None,
            name: None,
            extensions: None,
            extras: None,
        })
    }
}
