//! Reads level 0 from a .glb as dunebake writes it by default.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::mesh::Mesh;

const UNSIGNED_SHORT: usize = 5123;

pub fn finest_level(path: &Path) -> Result<Vec<Mesh>> {
    parse(&fs::read(path)?).with_context(|| format!("cannot read {}", path.display()))
}

fn parse(file: &[u8]) -> Option<Vec<Mesh>> {
    let json_length = u32::from_le_bytes(*file.get(12..)?.first_chunk()?) as usize;
    let (json, buffer) = file.get(20..)?.split_at_checked(json_length)?;
    let (root, buffer): (Value, _) = (serde_json::from_slice(json).ok()?, buffer.get(8..)?);
    let number = |value: &Value| value.as_u64().map(|number| number as usize);
    let bytes = |accessor: &Value, size: usize| {
        let view = &root["bufferViews"][number(&accessor["bufferView"])?];
        let start = number(&view["byteOffset"]).unwrap_or(0) + number(&accessor["byteOffset"]).unwrap_or(0);
        let is_packed = number(&view["byteStride"]).is_none_or(|stride| stride == size);
        buffer.get(start..start + number(&accessor["count"])? * size).filter(|_| is_packed)
    };
    let mesh = |primitive: &Value| {
        let positions = &root["accessors"][number(&primitive["attributes"]["POSITION"])?];
        let indices = &root["accessors"][number(&primitive["indices"])?];
        let indices = match number(&indices["componentType"])? {
            UNSIGNED_SHORT => {
                bytemuck::pod_collect_to_vec::<_, u16>(bytes(indices, 2)?).into_iter().map(u32::from).collect()
            }
            _ => bytemuck::pod_collect_to_vec(bytes(indices, 4)?),
        };
        Some(Mesh {
            level: 0,
            positions: bytemuck::pod_collect_to_vec(bytes(positions, 12)?),
            normals: vec![],
            indices,
        })
    };
    let finest = root["nodes"].as_array()?.iter().filter(|node| node["extras"]["lod"] == 0);
    let primitives = finest.filter_map(|node| root["meshes"][number(&node["mesh"])?]["primitives"].as_array());
    primitives.flatten().map(mesh).collect()
}
