//! Thins one side's chains by the method of Douglas and Peucker (1973).

use glam::Vec3;

use super::seam::Chain;
use crate::mesh::context::Context;
use crate::mesh::editor::Editor;
use crate::mesh::facets::Facets;
use crate::mesh::geometry::segment_distance_squared;
use crate::mesh::patch::Limits;

/// The shares of level 0's limits, of distance and of shading, that a seam may use. With more, the triangles beside it
/// could not meet them. With less, every level would carry more of those.
const THINNED: f32 = 0.65;
const SHADED: f32 = 0.7;
/// The cosine between the normals on either side of a vertex that marks a crease.
const CREASE: f32 = 0.985;

pub(super) struct Thinner<'a> {
    editor: &'a Editor,
    facets: &'a Facets,
    limits: Limits,
    least_gap: f32,
    /// All of the side's vertices, in order along one of its axes.
    crowd: Vec<Vec3>,
    axis: usize,
}

impl<'a> Thinner<'a> {
    pub fn new(
        context: &Context<'_>,
        editor: &'a Editor,
        facets: &'a Facets,
        limits: &Limits,
        chains: &[Chain],
    ) -> Self {
        let axis = if chains[0].side.flatten(Vec3::X) == Vec3::ZERO { 2 } else { 0 };
        let mut crowd = Vec::from_iter(chains.iter().flat_map(|chain| &chain.vertices).map(|&it| editor.position(it)));
        crowd.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        Self {
            editor,
            facets,
            limits: limits.scaled([THINNED, SHADED]),
            least_gap: context.tile.least_gap(),
            crowd,
            axis,
        }
    }

    pub fn kept(&self, Chain { vertices, .. }: &Chain) -> Vec<bool> {
        let (last, at) = (vertices.len() - 1, |index: usize| self.editor.position(vertices[index]));
        let mut is_kept = vec![false; vertices.len()];
        let stops = Vec::from_iter([0].into_iter().chain(self.creases(vertices)).chain([last]));
        stops.iter().for_each(|&stop| is_kept[stop] = true);
        let mut spans = Vec::from_iter(stops.array_windows().copied());
        while let Some([from, to]) = spans.pop() {
            if let Some(cut) = self.cut(&vertices[from..=to]).map(|cut| from + cut) {
                is_kept[cut] = true;
                spans.extend([[from, cut], [cut, to]]);
            }
        }
        let mut before = 0;
        for (index, is_kept) in is_kept[..last].iter_mut().enumerate().skip(1) {
            *is_kept &= at(index).distance(at(before)).min(at(index).distance(at(last))) >= self.least_gap;
            before = if *is_kept { index } else { before };
        }
        // A loop must stay a polygon, and no edge may lie on the line where four tiles meet.
        let [first, end] = [0, last].map(|index| self.editor.vertex(vertices[index]));
        let fewest = 2 + usize::from(vertices[0] == vertices[last]) + usize::from(first.sides == end.sides);
        while is_kept.iter().filter(|&&it| it).count() < fewest.min(vertices.len()) {
            let room = |index: usize| {
                (0..=last).filter(|&it| is_kept[it]).map(|it| at(it).distance(at(index))).fold(f32::MAX, f32::min)
            };
            let Some(freest) = (1..last).filter(|&it| !is_kept[it]).max_by(|&a, &b| room(a).total_cmp(&room(b))) else {
                break;
            };
            is_kept[freest] = true;
        }
        is_kept
    }

    /// Of each run of vertices on a crease, the one that stands out most.
    fn creases(&self, vertices: &[u32]) -> Vec<usize> {
        let vertex = |index: usize| self.editor.vertex(vertices[index]);
        let smooth = (0..vertices.len())
            .filter(|&index| !vertex(index).is_on_crease || index == 0 || index + 1 == vertices.len());
        let smooth = Vec::from_iter(smooth);
        smooth
            .array_windows()
            .copied()
            .filter_map(|[from, to]| {
                let height = |index: usize| {
                    segment_distance_squared(vertex(index).position, vertex(from).position, vertex(to).position)
                };
                (from + 1..to).max_by(|&a, &b| height(a).total_cmp(&height(b))).filter(|&tip| {
                    vertex(from).normal.dot(vertex(to).normal) < CREASE
                        && [from, tip, to].iter().all(|&it| !vertex(it).is_loose)
                })
            })
            .collect()
    }

    /// The inner vertex that a straight link would miss most, unless the link will do.
    fn cut(&self, span: &[u32]) -> Option<usize> {
        let (last, at) = (span.len() - 1, |index: usize| self.editor.position(span[index]));
        let distances = (1..last).map(|index| (segment_distance_squared(at(index), at(0), at(last)).sqrt(), index));
        let (distance, furthest) = distances.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let is_too_far =
            distance > self.limits.distance || (distance > self.least_gap / 8.0 && self.is_crowded(span, distance));
        is_too_far.then_some(furthest).or_else(|| self.misshaded(span))
    }

    /// Whether a link could pass over a vertex that is not of its own span.
    fn is_crowded(&self, span: &[u32], distance: f32) -> bool {
        let [a, b] = [span[0], span[span.len() - 1]].map(|end| self.editor.position(end));
        let reach = distance + self.least_gap / 2.0;
        let [low, high] = [a[self.axis].min(b[self.axis]) - reach, a[self.axis].max(b[self.axis]) + reach];
        let is_beside = |point: &Vec3| {
            (point - a).dot(b - a) > 0.0
                && (point - b).dot(a - b) > 0.0
                && segment_distance_squared(*point, a, b) <= reach * reach
        };
        let near = self.crowd[self.crowd.partition_point(|it| it[self.axis] < low)..]
            .iter()
            .take_while(|it| it[self.axis] <= high);
        let own = || span.iter().map(|&it| self.editor.position(it));
        // A ray from a point between the link and the span meets them an odd number of times.
        let is_passed = |point: Vec3| {
            let (way, ends) = (b - a, own().zip(own().cycle().skip(1)));
            let crossings = ends.filter(|&(p, q)| {
                let [from, to] = [p, q].map(|end| (end - point).dot(way));
                (from > 0.0) != (to > 0.0) && way.cross(p.lerp(q, from / (from - to)) - point).element_sum() > 0.0
            });
            segment_distance_squared(point, a, b) < self.least_gap * self.least_gap / 16.0 || crossings.count() % 2 == 1
        };
        near.copied().filter(is_beside).any(|point| own().all(|it| it != point) && is_passed(point))
    }

    /// The vertex whose look a straight link would miss most. Those on creases have no look that both tiles agree on.
    fn misshaded(&self, span: &[u32]) -> Option<usize> {
        let smooth = Vec::from_iter((0..span.len()).filter(|&index| !self.editor.vertex(span[index]).is_on_crease));
        let (&[first, ref inner @ .., last], Limits { turn, coat, reach, .. }) = (&smooth[..], self.limits) else {
            return None;
        };
        let look = |index: usize| (self.editor.vertex(span[index]), self.facets.point(span[index]).look.coat);
        let ((a, from), (b, to)) = (look(first), look(last));
        let (way, length) = (b.position - a.position).normalize_and_length();
        let mismatch = |index: usize| {
            let (vertex, own) = look(index);
            let share = ((vertex.position - a.position).dot(way) / length).clamp(0.0, 1.0);
            let worst =
                ((from.lerp(to, share) - own).abs() - (to - from).abs() * (reach / length)).max_element() / coat;
            let miss = a.normal.lerp(b.normal, share).normalize_or_zero().distance(vertex.normal);
            worst.max((miss - a.normal.distance(b.normal) * (reach / length)) / turn)
        };
        let worst = inner.iter().map(|&index| (mismatch(index), index)).max_by(|a, b| a.0.total_cmp(&b.0));
        worst.filter(|&(mismatch, _)| mismatch > 1.0 && length > reach).map(|(_, index)| index)
    }
}
