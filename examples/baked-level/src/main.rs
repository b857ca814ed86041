//! Loads the level that `build.rs` has baked, as a game would.

const LEVEL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/level.glb"));

fn main() -> Result<(), gltf::Error> {
    let level = gltf::Gltf::from_slice(LEVEL)?;
    let tiles = level.scenes().flat_map(|scene| scene.nodes()).filter_map(|node| node.mesh());
    let (mut triangles, mut summit) = (0, f32::MIN);
    for primitive in tiles.flat_map(|mesh| mesh.primitives()) {
        let arrays = primitive.reader(|_| level.blob.as_deref());
        triangles += arrays.read_indices().map_or(0, |indices| indices.into_u32().len() / 3);
        summit = arrays.read_positions().into_iter().flatten().map(|[_, y, _]| y).fold(summit, f32::max);
    }
    println!("{triangles} triangles, up to {summit:.1} m");
    Ok(())
}
