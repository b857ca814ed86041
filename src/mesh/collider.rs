//! Which material a foot meets on each triangle.

use std::collections::BTreeMap;

use super::Mesh;

impl Mesh {
    /// For each material's number, the triangles on which it is the strongest.
    pub(crate) fn by_material(&self) -> BTreeMap<usize, Self> {
        let (count, mut parts) = (self.weights.len() / self.positions.len().max(1), BTreeMap::<_, Vec<_>>::new());
        for corners in self.indices.as_chunks::<3>().0 {
            let weight = |material| corners.iter().map(|&at| self.weights[at as usize * count + material]).sum::<f32>();
            let strongest = (0..count).max_by(|&a, &b| weight(a).total_cmp(&weight(b)));
            parts.entry(strongest.unwrap_or(0)).or_default().extend(corners);
        }
        parts.into_iter().map(|(material, indices)| (material, self.with_only(indices))).collect()
    }
}
