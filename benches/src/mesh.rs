//! The peers' output: meshes as bare arrays, each after its length, which is as cheap to write as a file can be.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::Result;
use bytemuck::Pod;
use glam::Vec3;

#[derive(Debug, PartialEq)]
pub struct Mesh {
    pub level: u32,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub indices: Vec<u32>,
}

impl Mesh {
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.indices.as_chunks().0.iter().map(|corners| corners.map(|index| self.positions[index as usize]))
    }
}

pub fn write(path: &Path, meshes: &[Mesh]) -> Result<()> {
    let mut file = BufWriter::with_capacity(1 << 20, File::create(path)?);
    for mesh in meshes {
        file.write_all(&mesh.level.to_ne_bytes())?;
        write_array(&mut file, &mesh.positions)?;
        write_array(&mut file, &mesh.normals)?;
        write_array(&mut file, &mesh.indices)?;
    }
    Ok(file.flush()?)
}

pub fn read(path: &Path) -> Result<Vec<Mesh>> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut meshes = Vec::new();
    while !file.fill_buf()?.is_empty() {
        meshes.push(Mesh {
            level: read_u32(&mut file)?,
            positions: read_array(&mut file)?,
            normals: read_array(&mut file)?,
            indices: read_array(&mut file)?,
        });
    }
    Ok(meshes)
}

fn write_array<T: Pod>(file: &mut impl Write, items: &[T]) -> Result<()> {
    file.write_all(&u32::try_from(items.len())?.to_ne_bytes())?;
    Ok(file.write_all(bytemuck::cast_slice(items))?)
}

fn read_array<T: Pod>(file: &mut impl Read) -> Result<Vec<T>> {
    let mut items = bytemuck::zeroed_vec(read_u32(file)? as usize);
    file.read_exact(bytemuck::cast_slice_mut(&mut items))?;
    Ok(items)
}

fn read_u32(file: &mut impl Read) -> Result<u32> {
    let mut bytes = [0; 4];
    file.read_exact(&mut bytes)?;
    Ok(u32::from_ne_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meshes_survive_the_file() {
        let meshes = [
            Mesh { level: 0, positions: Vec3::AXES.into(), normals: vec![Vec3::ONE; 3], indices: vec![0, 1, 2] },
            Mesh { level: 3, positions: Vec3::AXES.into(), normals: vec![], indices: vec![2, 1, 0] },
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        write(file.path(), &meshes).unwrap();
        assert_eq!(read(file.path()).unwrap(), meshes);
    }
}
