//! The binary container of glTF: a header, the JSON, and one buffer with every mesh's arrays.

use std::io::{self, Write};
use std::path::Path;

use super::{Tile, document, replace};
use crate::error::{Error, Place, Result};
use crate::mesh::Mesh;

/// The header holds the file's length in 32 bits.
pub(crate) const MAX_BYTES: u64 = u32::MAX as u64;
const FRAMING_BYTES: u64 = 12 + 8 + 8;

/// Index 65,535 would restart a strip, so it is never used.
pub(super) fn has_short_indices(vertices: usize) -> bool {
    vertices <= usize::from(u16::MAX)
}

/// The lengths of a mesh's positions, normals, UVs and indices, which follow each other in the buffer.
pub(super) fn array_bytes(vertices: usize, indices: usize) -> [u64; 4] {
    let index_bytes = if has_short_indices(vertices) { 2 } else { 4 };
    [12 * vertices as u64, 12 * vertices as u64, 8 * vertices as u64, index_bytes * indices as u64]
}

pub(crate) fn mesh_bytes(vertices: usize, indices: usize) -> u64 {
    array_bytes(vertices, indices).iter().sum::<u64>().next_multiple_of(4)
}

pub(crate) fn write_glb(path: &Path, tiles: &[Tile]) -> Result<()> {
    let meshes = || tiles.iter().flat_map(|tile| &tile.levels);
    let buffer_bytes = meshes().map(|mesh| mesh_bytes(mesh.positions.len(), mesh.indices.len())).sum();
    let json = document::describe(tiles).and_then(|root| root.to_vec());
    let mut json = json.map_err(|source| Error::Write { path: path.to_owned(), source: source.into() })?;
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = file_length(path, json.len() as u64, buffer_bytes)?;

    replace(path, |out| {
        out.write_all(&[*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].concat())?;
        out.write_all(&[(json.len() as u32).to_le_bytes(), *b"JSON"].concat())?;
        out.write_all(&json)?;
        out.write_all(&[(buffer_bytes as u32).to_le_bytes(), *b"BIN\0"].concat())?;
        meshes().try_for_each(|mesh| write_arrays(out, mesh))
    })
}

fn file_length(path: &Path, json_bytes: u64, buffer_bytes: u64) -> Result<u32> {
    let length = FRAMING_BYTES + json_bytes + buffer_bytes;
    u32::try_from(length).map_err(|_| {
        Place::new(Some(path), None).too_large(format!(
            "the meshes take {:.1} GiB, and a .glb holds at most 4 GiB: raise `tolerance`, or bake smaller bounds",
            length as f64 / f64::from(1 << 30)
        ))
    })
}

fn write_arrays(out: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    const { assert!(cfg!(target_endian = "little"), "glTF's arrays are written as they lie in memory") };
    out.write_all(bytemuck::cast_slice(&mesh.positions))?;
    out.write_all(bytemuck::cast_slice(&mesh.normals))?;
    // Seen from above, one texture to the metre.
    let uvs: Vec<[f32; 2]> = mesh.positions.iter().map(|&[x, _, z]| [x, z]).collect();
    out.write_all(bytemuck::cast_slice(&uvs))?;
    if has_short_indices(mesh.positions.len()) {
        let padding = (mesh.indices.len() % 2 == 1).then_some(0);
        let short: Vec<u16> = mesh.indices.iter().map(|&index| index as u16).chain(padding).collect();
        out.write_all(bytemuck::cast_slice(&short))
    } else {
        out.write_all(bytemuck::cast_slice(&mesh.indices))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_over_four_gibibytes_is_refused() {
        let path = Path::new("world.glb");
        assert_eq!(file_length(path, 4, MAX_BYTES - 35).unwrap(), u32::MAX - 3);
        let message = file_length(path, 4, MAX_BYTES - 31).unwrap_err().to_string();
        assert!(message.starts_with("world.glb: ") && message.contains("at most 4 GiB"), "{message}");
    }

    #[test]
    fn short_indices_stop_below_the_restart_value() {
        assert_eq!(array_bytes(65_535, 3)[3], 6);
        assert_eq!(array_bytes(65_536, 3)[3], 12);
        assert_eq!(mesh_bytes(3, 3), 3 * 32 + 8);
    }
}
