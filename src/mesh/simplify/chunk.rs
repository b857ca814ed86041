//! Cuts a surface into compact pieces of a size that depends on nothing but the surface.

use glam::Vec3;

use crate::mesh::surface::{Surface, Triangle};

#[derive(Default)]
pub(super) struct Chunk {
    pub surface: Surface,
    /// Whether another chunk has this vertex too.
    pub is_rim: Vec<bool>,
    /// Each vertex's number in the whole surface.
    names: Vec<u32>,
}

impl Chunk {
    pub fn in_whole<const N: usize>(&self, vertices: [u32; N]) -> [u32; N] {
        vertices.map(|vertex| self.names[vertex as usize])
    }
}

pub(super) fn cut(whole: &Surface, most_triangles: usize) -> Vec<Chunk> {
    let mut chunks: Vec<Chunk> = Vec::new();
    // The last chunk to take each vertex, and its number there.
    let mut taken = vec![(u32::MAX, 0); whole.vertices.len()];
    let mut is_shared = vec![false; whole.vertices.len()];
    for (number, mut triangles) in (0..).zip(halves(whole, whole.triangles.clone(), most_triangles)) {
        let mut chunk = Chunk::default();
        for vertex in triangles.as_flattened_mut() {
            let (owner, local) = &mut taken[*vertex as usize];
            if *owner != number {
                is_shared[*vertex as usize] = *owner != u32::MAX;
                (*owner, *local) = (number, chunk.surface.push(*whole.vertex(*vertex)));
                chunk.names.push(*vertex);
            }
            *vertex = *local;
        }
        chunk.surface.triangles = triangles;
        chunks.push(chunk);
    }
    for chunk in &mut chunks {
        chunk.is_rim = chunk.names.iter().map(|&name| is_shared[name as usize]).collect();
    }
    chunks
}

/// Keeps the triangles' order, in which neighbours are near each other in memory.
fn halves(surface: &Surface, triangles: Vec<Triangle>, most: usize) -> Vec<Vec<Triangle>> {
    if triangles.len() <= most {
        return vec![triangles];
    }
    let place = |triangle: &Triangle| surface.vertex(triangle[0]).position;
    let mut sample: Vec<Vec3> = triangles.iter().step_by(triangles.len() / 256).map(place).collect();
    let [low, high] = [Vec3::min, Vec3::max].map(|pick| sample.iter().copied().fold(sample[0], pick));
    let axis = (high - low).max_position();
    sample.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
    let median = sample[sample.len() / 2][axis];
    let (below, above): (Vec<_>, Vec<_>) = triangles.into_iter().partition(|triangle| place(triangle)[axis] < median);
    if below.is_empty() {
        return above.chunks(most).map(<[Triangle]>::to_vec).collect();
    }
    let (mut below, mut above) = rayon::join(|| halves(surface, below, most), || halves(surface, above, most));
    below.append(&mut above);
    below
}
