//! The triangles of a glTF file's default scene, where its nodes put them.

use std::borrow::Cow;
use std::path::PathBuf;

use base64::Engine;
use glam::{Mat4, Quat, Vec3};
use gltf_json::accessor::{ComponentType, GenericComponentType};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index, Node, Root};

use super::{Fault, MAX_BYTES, Triangle, damaged, within_limit};
use crate::error::Place;
use crate::scene::Input;

/// Others that a file may require are about its look.
const COMPRESSIONS: [&str; 3] = ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

struct File<'a> {
    root: Root,
    buffers: Vec<Cow<'a, [u8]>>,
}

/// Adds its buffers to `files`.
pub(super) fn read(bytes: &[u8], input: &Input, files: &mut Vec<PathBuf>) -> Result<Vec<Triangle>, Fault> {
    let (json, blob) = chunks(bytes).ok_or_else(|| damaged("it is cut short"))?;
    let root: Root = serde_json::from_str(&encoding_rs::UTF_8.decode(json).0).map_err(damaged)?;
    if let Some(name) = root.extensions_required.iter().find(|name| COMPRESSIONS.contains(&name.as_str())) {
        return Err(damaged(format!("it uses {name}: export it without compression")));
    }
    let mut file = File { root, buffers: Vec::new() };
    within_limit(
        file.placed()?.iter().filter_map(|(primitive, _)| file.count(primitive)).fold(0, usize::saturating_add),
    )?;
    for buffer in &file.root.buffers {
        file.buffers.push(match buffer.uri.as_deref().map(|uri| (uri, uri.split_once(";base64,"))) {
            None => blob.into(),
            Some((_, Some((_, data)))) => base64::prelude::BASE64_STANDARD.decode(data).map_err(damaged)?.into(),
            Some((uri, None)) => {
                files.push(input.path.with_file_name(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy()));
                input.other(files[files.len() - 1].clone(), Place::default()).bytes(MAX_BYTES).map_err(damaged)?.into()
            }
        });
    }
    let each = file.placed()?.into_iter().map(|(primitive, to_world)| file.triangles(primitive, to_world));
    let each: Option<Vec<_>> = each.collect();
    Ok(each.ok_or_else(|| damaged("a primitive's data is missing, sparse or out of range"))?.concat())
}

/// The JSON, and a .glb's buffer.
fn chunks(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    if !bytes.starts_with(b"glTF") {
        return Some((bytes, &[]));
    }
    let length = bytemuck::pod_read_unaligned::<u32>(bytes.get(12..16)?) as usize;
    let (json, rest) = bytes.get(20..)?.split_at_checked(length)?;
    Some((json, rest.get(8..).unwrap_or_default()))
}

fn matrix(node: &Node) -> Mat4 {
    let turn = node.rotation.map_or(Quat::IDENTITY, |it| Quat::from_array(it.0));
    let (scale, place) = (node.scale.map_or(Vec3::ONE, Vec3::from), node.translation.map_or(Vec3::ZERO, Vec3::from));
    node.matrix.map_or(Mat4::from_scale_rotation_translation(scale, turn, place), |it| Mat4::from_cols_array(&it))
}

impl File<'_> {
    fn placed(&self) -> Result<Vec<(&Primitive, Mat4)>, Fault> {
        let Some(scene) = self.root.get(self.root.scene.unwrap_or(Index::new(0))) else {
            return Ok(self
                .root
                .meshes
                .iter()
                .flat_map(|mesh| &mesh.primitives)
                .map(|it| (it, Mat4::IDENTITY))
                .collect());
        };
        let mut open = Vec::from_iter(scene.nodes.iter().map(|&node| (node, Mat4::IDENTITY)));
        let (mut placed, mut visits) = (Vec::new(), 0..self.root.nodes.len());
        while let Some((node, parent)) = open.pop() {
            let node = visits.next().and(self.root.get(node)).ok_or_else(|| damaged("its nodes are no tree"))?;
            let to_world = parent * matrix(node);
            open.extend(node.children.iter().flatten().map(|&child| (child, to_world)));
            let mesh = node.mesh.map(|mesh| self.root.get(mesh).ok_or_else(|| damaged("a node's mesh is missing")));
            placed.extend(mesh.transpose()?.into_iter().flat_map(|mesh| &mesh.primitives).map(|it| (it, to_world)));
            within_limit(placed.len())?;
        }
        Ok(placed)
    }

    /// Of its triangles.
    fn count(&self, primitive: &Primitive) -> Option<usize> {
        let counted = primitive.indices.or(primitive.attributes.get(&Valid(Semantic::Positions)).copied())?;
        let corners = usize::try_from(self.root.get(counted)?.count.0).ok()?;
        Some(match primitive.mode {
            Valid(Mode::Triangles) => corners / 3,
            Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
            _ => 0,
        })
    }

    fn triangles(&self, primitive: &Primitive, to_world: Mat4) -> Option<Vec<Triangle>> {
        let positions = *primitive.attributes.get(&Valid(Semantic::Positions))?;
        let corner = |at: usize| {
            let vertex =
                primitive.indices.map_or(Some(at), |indices| Some(self.item::<1>(indices, at)?[0] as usize))?;
            Some(to_world.transform_point3(self.item(positions, vertex)?.map(|number| number as f32).into()))
        };
        let is_mirrored = to_world.determinant() < 0.0;
        let triangle = |at: usize| {
            let [a, b, c] = match primitive.mode {
                Valid(Mode::TriangleStrip) => [at, at + 1 + at % 2, at + 2 - at % 2],
                Valid(Mode::TriangleFan) => [at + 1, at + 2, 0],
                _ => [3 * at, 3 * at + 1, 3 * at + 2],
            };
            let [b, c] = if is_mirrored { [c, b] } else { [b, c] };
            Some([corner(a)?, corner(b)?, corner(c)?])
        };
        (0..self.count(primitive)?).map(triangle).collect()
    }

    fn item<const N: usize>(&self, accessor: Index<Accessor>, at: usize) -> Option<[f64; N]> {
        let accessor = self.root.get(accessor).filter(|it| it.sparse.is_none() && (at as u64) < it.count.0)?;
        let (view, Valid(GenericComponentType(kind))) =
            (self.root.get(accessor.buffer_view?)?, accessor.component_type)
        else {
            return None;
        };
        let offset = |offset: Option<gltf_json::validation::USize64>| offset.map_or(0, |it| it.0 as usize);
        let start = at.checked_mul(view.byte_stride.map_or(N * kind.size(), |stride| stride.0))?;
        let buffer = self.buffers.get(view.buffer.value())?.get(offset(view.byte_offset)..)?;
        let bytes = buffer.get(..view.byte_length.0 as usize)?.get(offset(accessor.byte_offset)..)?.get(start..)?;
        let bytes = bytes.get(..N * kind.size())?;
        Some(std::array::from_fn(|axis| number(&bytes[axis * kind.size()..][..kind.size()], kind, accessor.normalized)))
    }
}

fn number(bytes: &[u8], kind: ComponentType, is_normalized: bool) -> f64 {
    use bytemuck::pod_read_unaligned as read;
    let (value, largest): (f64, f64) = match kind {
        ComponentType::I8 => (read::<i8>(bytes).into(), i8::MAX.into()),
        ComponentType::U8 => (read::<u8>(bytes).into(), u8::MAX.into()),
        ComponentType::I16 => (read::<i16>(bytes).into(), i16::MAX.into()),
        ComponentType::U16 => (read::<u16>(bytes).into(), u16::MAX.into()),
        ComponentType::U32 => (read::<u32>(bytes).into(), 1.0),
        ComponentType::F32 => (read::<f32>(bytes).into(), 1.0),
    };
    if is_normalized { value / largest } else { value }
}
