//! Edge collapses by Garland and Heckbert's quadrics, each checked before it is made.

use glam::{DMat4, DVec3, DVec4};

use super::chunk::Chunk;
use crate::mesh::editor::{Edit, Editor};
use crate::mesh::geometry::agreement;
use crate::mesh::surface::{Hold, Triangle, edges};

/// A collapse may leave triangles that agree this little with the field's normals.
const LEAST_AGREEMENT: f32 = 0.3;

/// The weighted mean of the squared distances to some planes.
#[derive(Clone, Copy)]
struct Quadric {
    sum: DMat4,
    weight: f64,
}

impl Quadric {
    const ZERO: Self = Self { sum: DMat4::ZERO, weight: 0.0 };

    /// The normal's length is the weight.
    fn plane(point: DVec3, normal: DVec3) -> Self {
        let (unit, weight) = normal.normalize_and_length();
        let plane = unit.extend(-unit.dot(point));
        let [x, y, z, w] = (plane * weight).to_array().map(|factor| plane * factor);
        Self { sum: DMat4::from_cols(x, y, z, w), weight }
    }

    fn add(&mut self, other: Self) {
        (self.sum, self.weight) = (self.sum + other.sum, self.weight + other.weight);
    }

    fn at(&self, point: DVec4) -> f32 {
        (point.dot(self.sum * point).abs() / self.weight.max(f64::MIN_POSITIVE)) as f32
    }
}

pub(super) fn thin(chunk: &Chunk, error: f32) -> Vec<Triangle> {
    let mut editor = Editor::new(chunk.surface.clone());
    let origin = chunk.surface.vertices.first().map_or(DVec3::ZERO, |vertex| vertex.position.as_dvec3());
    let points: Vec<DVec3> = chunk.surface.vertices.iter().map(|vertex| vertex.position.as_dvec3() - origin).collect();
    let mut quadrics = quadrics(&editor, &points);

    let mut is_changed = vec![true; points.len()];
    let mut offers: Vec<(f32, u32, u32)> = Vec::new();
    loop {
        for from in (0..points.len()).filter(|&from| is_changed[from] && !chunk.is_rim[from]) {
            let vertex = editor.vertex(from as u32);
            let mut offer = |to: u32| {
                let cost = quadrics[from].at(points[to as usize].extend(1.0));
                offers.extend((cost <= error * error).then_some((cost, from as u32, to)));
            };
            match vertex.hold {
                Hold::Free if vertex.sides.any() => editor.along_border(from as u32).for_each(offer),
                Hold::Free => editor.around(from as u32).for_each(|wedge| offer(wedge.next)),
                _ => {}
            }
        }
        if offers.is_empty() {
            return editor.finish().triangles;
        }
        offers.sort_unstable_by_key(|&(cost, from, to)| (cost.to_bits(), from, to));
        is_changed.fill(false);
        let mut is_merged = vec![false; points.len()];
        for (_, from, to) in offers.drain(..) {
            if is_merged[from as usize] || is_merged[to as usize] {
                continue;
            }
            if let Some(edit) = editor.collapse(from, to).filter(|edit| is_sound(&editor, edit, &chunk.is_rim)) {
                editor.apply(&edit);
                let merged = quadrics[from as usize];
                quadrics[to as usize].add(merged);
                [from, to].iter().for_each(|&end| is_merged[end as usize] = true);
                is_changed[to as usize] = true;
                editor.around(to).for_each(|wedge| is_changed[wedge.next as usize] = true);
            }
        }
    }
}

fn quadrics(editor: &Editor, points: &[DVec3]) -> Vec<Quadric> {
    let mut quadrics = vec![Quadric::ZERO; points.len()];
    for &triangle in &editor.surface.triangles {
        let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
        let normal = (b - a).cross(c - a);
        let plane = Quadric::plane(a, normal);
        triangle.iter().for_each(|&vertex| quadrics[vertex as usize].add(plane));
        for edge in edges(triangle).into_iter().filter(|&[a, b]| editor.vertex(a).sides.meets(editor.vertex(b).sides)) {
            // A plane that stands upright on a border edge keeps the border's own shape.
            let [from, to] = edge.map(|end| points[end as usize]);
            let upright = (to - from).cross(normal.normalize_or_zero()) * from.distance(to) * 4.0;
            edge.iter().for_each(|&end| quadrics[end as usize].add(Quadric::plane(from, upright)));
        }
    }
    quadrics
}

fn is_sound(editor: &Editor, edit: &Edit, is_rim: &[bool]) -> bool {
    let removed = edit.removed.iter().filter_map(|&index| editor.triangle(index));
    let so_far = || removed.map(|triangle| agreement(triangle.map(|end| editor.vertex(end)))).fold(1.0, f32::min);
    let agreement = editor.agreement(edit);
    // Another chunk could make the same edge or triangle.
    let is_on_rim = |vertices: &[u32]| vertices.iter().all(|&vertex| is_rim[vertex as usize]);
    let is_new = |[a, b]: [u32; 2]| editor.left_of(a, b).or_else(|| editor.left_of(b, a)).is_none();
    let spans_rim = |&triangle: &Triangle| {
        is_on_rim(&triangle) || edges(triangle).into_iter().any(|edge| is_on_rim(&edge) && is_new(edge))
    };
    (agreement > LEAST_AGREEMENT || agreement >= so_far()) && !edit.added.iter().any(spans_rim) && editor.allows(edit)
}
