//! Reads back the .glb of a leaf or a parent, from which the next parent is made.

use glam::{U16Vec4, UVec3, Vec3, Vec4Swizzles};
use serde::Deserialize;
use serde_json::Value;

use super::Lineage;
use crate::export::buffer::{Filter, MESHOPT};
use crate::mesh::Child;

pub(super) struct Content<'a> {
    json: Value,
    buffer: &'a [u8],
}

/// The compressed bytes that an accessor lies in.
struct Stream<'a> {
    encoded: &'a [u8],
    /// How many items they hold, and which are the accessor's.
    all: usize,
    own: std::ops::Range<usize>,
    stride: usize,
    filter: Filter,
}

impl<'a> Content<'a> {
    pub fn new(glb: &'a [u8]) -> Option<Self> {
        let length = u32::from_le_bytes(*glb.get(12..)?.first_chunk()?) as usize;
        let (json, rest) = glb.get(20..)?.split_at_checked(length)?;
        Some(Self { json: serde_json::from_slice(json).ok()?, buffer: rest.get(8..)? })
    }

    pub fn lineage(&self) -> Option<Lineage> {
        Lineage::deserialize(self.json.pointer("/asset/extras")?).ok()
    }

    /// The first node's triangles, to the bit.
    pub fn child(&self) -> Option<Child> {
        let (node, primitive) = (self.json.pointer("/nodes/0")?, self.json.pointer("/meshes/0/primitives/0")?);
        let [corner, step] =
            ["translation", "scale"].map(|key| <[f32; 3]>::deserialize(node.get(key)?).ok().map(Vec3::from));
        let (corner, step) = corner.zip(step)?;

        let Stream { encoded, all, own, stride, filter } = self.stream(primitive.pointer("/attributes/POSITION")?)?;
        let steps: Vec<Vec3> = if stride == size_of::<U16Vec4>() {
            let steps = meshopt::decode_vertex_buffer::<[u16; 4]>(encoded, all).ok()?;
            steps.into_iter().map(|it| U16Vec4::from(it).as_vec4().xyz()).collect()
        } else if filter == Filter::Exponential {
            // Every exponent is zero.
            meshopt::decode_vertex_buffer(encoded, all).ok()?.into_iter().map(UVec3::as_vec3).collect()
        } else {
            meshopt::decode_vertex_buffer(encoded, all).ok()?
        };
        let positions = Vec::from_iter(steps.get(own)?.iter().map(|&steps| corner + steps * step));

        let Stream { encoded, all, own, .. } = self.stream(primitive.get("indices")?)?;
        let indices = meshopt::decode_index_buffer::<u32>(encoded, all).ok()?.get(own)?.to_vec();
        let is_whole = indices.iter().all(|&index| (index as usize) < positions.len());
        Some(Child { positions, indices, heritage: self.lineage()?.heritage }).filter(|_| is_whole)
    }

    fn stream(&self, accessor: &Value) -> Option<Stream<'a>> {
        let whole = |value: &Value| usize::try_from(value.as_u64()?).ok();
        let accessor = self.json["accessors"].get(whole(accessor)?)?;
        let stream = &self.json["bufferViews"].get(whole(&accessor["bufferView"])?)?["extensions"][MESHOPT];
        let [offset, length, stride, all] =
            ["byteOffset", "byteLength", "byteStride", "count"].map(|key| whole(&stream[key]));
        let first = whole(&accessor["byteOffset"])?.checked_div(stride?)?;
        let (encoded, own) = (self.buffer.get(offset?..)?.get(..length?)?, first..first + whole(&accessor["count"])?);
        Some(Stream { encoded, all: all?, own, stride: stride?, filter: Filter::deserialize(&stream["filter"]).ok()? })
    }
}
