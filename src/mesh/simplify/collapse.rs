//! Judges the collapses of one vertex into its neighbours.
//!
//! Two things estimate the error. An edge's ends lie on the surface and have the field's normals, which give a cubic curve
//! between them: that sees where no vertex ever was. And each triangle remembers the two lost vertices that it misses most,
//! after Ciampalini et al., "Multiresolution Decimation Based on Global Error" (1997).

use glam::Vec3A;
use smallvec::SmallVec;

use crate::mesh::crossing::crossings_nearby;
use crate::mesh::editor::{Editor, Fan, List};
use crate::mesh::facets::{Facets, Point};
use crate::mesh::patch::{Limits, Patch};
use crate::mesh::vertex::Vertex;

/// The cosine between a new triangle's normal and its corners'. With less, triangles stand up like fins. With more, round
/// things would stay finer than their tolerance needs.
const AGREEMENT: f32 = 0.7;
/// The same for a coarse level, whose vertices' normals belong to bumps that it leaves out. It is of the corners' mean.
const COARSE_AGREEMENT: f32 = 0.3;
/// A triangle's least height over its longest edge. Thinner ones tilt with the slightest bump. A larger share would cut
/// up long, straight strips.
const NEEDLE: f32 = 0.004;
/// Of a cubic curve whose ends have the same slope against its chord, its greatest height over that slope's rise, with a
/// third to spare.
const WAVE: f32 = 0.065;
/// The determinant of a corner's three normals. With less, the meetings of dunes' crests would all be kept.
const SQUARE: f32 = 0.6;
/// Few collapses succeed after this many better ones have failed.
const MOST_TRIED: usize = 2;
/// A vertex with more neighbours waits until it has lost some, as ordering them takes time in their square.
const MOST_NEIGHBOURS: usize = 24;
/// A lost vertex that is missed by less of the limit is forgotten. Few such ever come to matter.
const NOTABLE: f32 = 0.25;

pub(super) struct Rules {
    pub limits: Limits,
    pub least_height: f32,
    pub least_gap: f32,
    /// Near another sheet. A triangle that sagged further would be nearer to that than to its own.
    pub crowded_sag: f32,
    /// Whether edges are short enough for the normals at their ends to tell how they sag.
    pub trusts_normals: bool,
    /// Whether a vertex on a crease may only go along that.
    pub keeps_creases: bool,
    pub keeps_corners: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Tracked(pub [u32; 2]);

impl Tracked {
    pub const NONE: Self = Self([u32::MAX; 2]);
}

/// The worst among some triangles.
#[derive(Clone, Copy)]
struct Shape {
    agreement: f32,
    height: f32,
    slimness: f32,
}

/// Lists that are kept from one vertex to the next, to spare allocating them.
pub(super) struct Scratch {
    pub fan: Fan,
    /// The triangles of the collapse that was judged last.
    pub patches: Vec<Patch>,
    /// For each of them, the two vertices that it misses most, and by how much.
    misses: Vec<[(f32, u32); 2]>,
    /// Each neighbour's position and normal.
    ends: Vec<[Vec3A; 2]>,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            fan: Fan::with_capacity(12),
            patches: Vec::with_capacity(10),
            misses: Vec::with_capacity(10),
            ends: Vec::with_capacity(12),
        }
    }
}

/// A collapse whose triangles are well shaped, are near enough to the surface, and cross nothing nearby.
pub(super) struct Choice {
    /// The place in the fan of the neighbour that stays.
    pub at: usize,
    /// For each new triangle.
    pub tracked: SmallVec<[Tracked; 6]>,
}

pub(super) struct Collapse<'a> {
    editor: &'a Editor,
    facets: &'a Facets,
    rules: &'a Rules,
    tracked: &'a [Tracked],
    vertex: &'a Vertex,
    point: &'a Point,
    pub scratch: &'a mut Scratch,
    /// Of the triangles that are there now, once it is needed.
    before: Option<Shape>,
}

/// The height of the curve over the middle of an edge, and the square of about its greatest.
#[inline]
fn sag(along: Vec3A, [from, to]: [Vec3A; 2]) -> (f32, f32) {
    let (here, there) = (from.dot(along), to.dot(along));
    let (bow, wave) = ((here - there) / 8.0, (here + there) * WAVE);
    (bow, bow * bow + wave * wave)
}

impl<'a> Collapse<'a> {
    /// None if the vertex has too few neighbours to lose a triangle.
    #[inline]
    pub fn new(
        editor: &'a Editor,
        facets: &'a Facets,
        rules: &'a Rules,
        tracked: &'a [Tracked],
        vertex: u32,
        scratch: &'a mut Scratch,
    ) -> Option<Self> {
        editor.refill(&mut scratch.fan, vertex);
        let (vertex, point) = (editor.vertex(vertex), facets.point(vertex));
        (scratch.fan.ring.len() >= 3).then_some(Self {
            editor,
            facets,
            rules,
            tracked,
            vertex,
            point,
            scratch,
            before: None,
        })
    }

    /// Tries the likeliest neighbours in turn. Unless it `checks_link`, the caller must ask `Editor::may_collapse`.
    #[inline]
    pub fn first_that_will_do(&mut self, is_allowed: impl Fn(u32) -> bool, checks_link: bool) -> Option<Choice> {
        let mut costs = [0.0; MOST_NEIGHBOURS];
        let (costs, mut tried) = (costs.get_mut(..self.scratch.fan.ring.len())?, 0);
        let is_smooth = self.rules.trusts_normals && !self.point.is_crease() && !self.vertex.is_loose;
        if is_smooth {
            self.sags(costs)
        } else {
            self.volumes(costs)
        }
        if self.scratch.fan.is_open() {
            let last = costs.len() - 1;
            costs[1..last].fill(f32::INFINITY);
        }
        while tried < if is_smooth && !self.vertex.is_crowded { MOST_TRIED } else { 2 * MOST_TRIED } {
            // The lowest bits of a cost make room for its place.
            let least = (0..)
                .zip(&*costs)
                .map(|(at, cost)| cost.to_bits() & !31 | at)
                .min()
                .filter(|&it| it < f32::MAX.to_bits())?;
            let (at, target) = (least as usize & 31, self.scratch.fan.ring[least as usize & 31]);
            costs[at] = f32::INFINITY;
            if is_allowed(target) && self.is_fit_heir(target) {
                self.triangulate(at);
                if self.is_well_shaped()
                    && self.cost(1.0) <= 1.0
                    && (!checks_link || self.editor.may_collapse(&self.scratch.fan, at))
                    && !self.crosses_nearby()
                {
                    let tracked = self.scratch.misses.iter().map(|&[first, second]| Tracked([first.1, second.1]));
                    return Some(Choice { at, tracked: tracked.collect() });
                }
                tried += 1;
            }
        }
        None
    }

    /// For each neighbour, the square of how far its new edges would sag, or infinity if that is too far.
    #[inline]
    fn sags(&mut self, costs: &mut [f32]) {
        let (own, count) = (self.point, costs.len());
        self.scratch.ends.clear();
        self.scratch.ends.extend(self.scratch.fan.ring.iter().map(|&other| {
            let point = self.facets.point(other);
            let normal = self.facets.look(point, own.look.normal).normal;
            [point.position, if normal.dot(own.look.normal) > AGREEMENT { normal } else { own.look.normal }]
        }));
        let (ends, limit) = (&self.scratch.ends[..count], self.most_sag() * self.most_sag());
        for a in 0..count {
            let ([from, normal], mut worst) = (ends[a], costs[a]);
            for b in a + 2..count - usize::from(a == 0 && !self.scratch.fan.is_open()) {
                let cost = sag(ends[b][0] - from, [normal, ends[b][1]]).1;
                (worst, costs[b]) = (greater(worst, cost), greater(costs[b], cost));
            }
            // On a plane, the nearest makes the plumpest triangles.
            costs[a] = if worst > limit { f32::INFINITY } else { worst + 1e-6 * own.position.distance_squared(from) };
        }
    }

    /// For each neighbour, the squares of the volumes that the triangles would sweep, as in Lindstrom and Turk, "Fast and
    /// Memory Efficient Polygonal Simplification" (1998).
    fn volumes(&self, costs: &mut [f32]) {
        let spokes = List::from_iter(
            self.scratch.fan.ring.iter().map(|&it| self.facets.point(it).position - self.point.position),
        );
        for at in 0..self.scratch.fan.faces.len() {
            let area = spokes[at].cross(spokes[if at + 1 < spokes.len() { at + 1 } else { 0 }]);
            let volume = |spoke: Vec3A| area.dot(spoke).powi(2) + 1e-5 * area.length_squared() * spoke.length_squared();
            costs.iter_mut().zip(&spokes).for_each(|(cost, &spoke)| *cost += volume(spoke));
        }
    }

    /// Whether the vertex is a corner, and its heir is none or only lies near one. However small a chip is, its shading shows.
    #[inline]
    pub fn would_chip(&self, target: u32) -> bool {
        let from_corner =
            |vertex: u32| match (self.facets.of(vertex), &self.facets.heights[self.facets.numbers(vertex)]) {
                ([a, b, c, ..], &[x, y, z, ..]) if a.normal.cross(b.normal).dot(c.normal).abs() > SQUARE => {
                    Vec3A::new(x, y, z).length()
                }
                _ => f32::INFINITY,
            };
        self.rules.keeps_corners
            && self.point.is_crease()
            && from_corner(self.point.vertex) + self.rules.least_gap < from_corner(target)
    }

    #[inline]
    fn is_fit_heir(&self, target: u32) -> bool {
        let is_along_crease = || {
            let (own, theirs) = (self.facets.of(self.point.vertex), self.facets.of(target));
            theirs.len() >= own.len()
                && own.iter().all(|own| theirs.iter().any(|it| it.normal.dot(own.normal) > AGREEMENT))
        };
        !(self.editor.vertex(target).is_loose
            || self.would_chip(target)
            || (self.rules.keeps_creases && self.point.is_crease() && !is_along_crease()))
            || self.vertex.is_loose
            || self.vertex.position.distance(self.editor.position(target)) < self.rules.least_gap
    }

    /// Fans the hole out from one neighbour.
    #[inline]
    pub fn triangulate(&mut self, at: usize) {
        let Scratch { fan: Fan { ring, .. }, patches, .. } = &mut *self.scratch;
        let after = |step: usize| {
            self.facets.point(ring[if at + step < ring.len() { at + step } else { at + step - ring.len() }])
        };
        patches.clear();
        for step in 1..ring.len() - 1 {
            patches.push(Patch::between(self.facets, [after(0), after(step), after(step + 1)]));
        }
    }

    /// Triangles that face their corners' way, away from other sheets, are not worth the test.
    #[inline]
    fn crosses_nearby(&self) -> bool {
        let Scratch { fan, patches, .. } = &*self.scratch;
        let is_askew = || patches.iter().any(|patch| self.agreement(patch)[0] < AGREEMENT);
        (self.vertex.is_crowded || (self.before.is_some() && is_askew()))
            && crossings_nearby(self.editor, &fan.faces, &List::from_iter(patches.iter().map(|it| it.triangle))) > 0
    }

    /// The least and the mean cosine between a triangle's normal and its corners'. A coarse level goes by the mean.
    #[inline]
    fn agreement(&self, Patch { triangle, looks: [a, b, c], normal, .. }: &Patch) -> [f32; 2] {
        let mut cosines = Vec3A::new(a.normal.dot(*normal), b.normal.dot(*normal), c.normal.dot(*normal));
        if cosines.min_element() <= 0.5 {
            cosines = triangle.map(|corner| self.facets.agreement(corner, (*normal).into())).into();
        }
        let mean = cosines.element_sum() / 3.0;
        [if self.rules.trusts_normals { cosines.min_element() } else { mean }, mean]
    }

    #[inline]
    fn shape(&self, patch: &Patch) -> Shape {
        let inverse = 1.0 / patch.longest_edge();
        Shape {
            agreement: self.agreement(patch)[0],
            height: patch.span * inverse,
            slimness: patch.span * inverse * inverse,
        }
    }

    /// Whether each new triangle is good, or no worse than one that it replaces.
    #[inline]
    pub fn is_well_shaped(&mut self) -> bool {
        let least = if self.rules.trusts_normals { AGREEMENT } else { COARSE_AGREEMENT };
        for at in 0..self.scratch.patches.len() {
            let Shape { agreement, height, slimness } = self.shape(&self.scratch.patches[at]);
            if (agreement >= least) & (height >= self.rules.least_height) & (slimness >= NEEDLE) {
                continue;
            }
            // A narrow strip that closes a hairline, or cuts a crease off, faces none of its corners' ways.
            let is_strip =
                height < 1.5 * self.rules.limits.distance && self.agreement(&self.scratch.patches[at])[1] > -0.1;
            // A sliver's normal means little, and it will not stay.
            if height > 0.0 && height < self.rules.least_height && self.before().height < self.rules.least_height {
                continue;
            } else if !(height > 0.0 && (agreement >= 0.0 || is_strip)) {
                return false;
            }
            let before = self.before();
            let is_facing =
                agreement >= least || (before.agreement < least && (agreement >= before.agreement || is_strip));
            if !(is_facing
                && height >= self.rules.least_height
                && (slimness >= NEEDLE || before.slimness < 4.0 * NEEDLE))
            {
                return false;
            }
        }
        self.rules.trusts_normals || self.is_unfolded()
    }

    fn before(&mut self) -> Shape {
        let shapes =
            self.scratch.fan.faces.iter().map(|&face| self.shape(&Patch::new(self.facets, self.editor.triangle(face))));
        let worse = |a: Shape, b: Shape| Shape {
            agreement: a.agreement.min(b.agreement),
            height: a.height.min(b.height),
            slimness: a.slimness.min(b.slimness),
        };
        let before = self
            .before
            .unwrap_or_else(|| shapes.fold(Shape { agreement: 1.0, height: f32::MAX, slimness: 1.0 }, worse));
        *self.before.insert(before)
    }

    /// Whether each new triangle faces about as the one that had its far edge.
    fn is_unfolded(&self) -> bool {
        let own = self.point.position;
        self.scratch.patches.iter().all(|Patch { corners: [_, a, b], normal, .. }| {
            (a - own).cross(b - own).normalize_or_zero().dot(*normal) > 0.2
        })
    }

    /// The worst miss, where 1 is the limit. It is not worked out further once it is over `enough`.
    #[inline]
    pub fn cost(&mut self, enough: f32) -> f32 {
        let mut worst = 0.0;
        if self.rules.trusts_normals {
            worst = self.scratch.patches.iter().map(sag_of).fold(0.0, greater).sqrt() / self.most_sag();
        }
        self.scratch.misses.clear();
        self.scratch.misses.resize(self.scratch.patches.len(), [(NOTABLE, u32::MAX); 2]);
        if !self.vertex.is_loose && worst <= enough {
            worst = greater(worst, self.miss(self.point));
        }
        for at in 0..self.scratch.fan.faces.len() {
            let Tracked(lost) = self.tracked.get(self.scratch.fan.faces[at] as usize).copied().unwrap_or(Tracked::NONE);
            for witness in lost {
                if witness == u32::MAX || worst > enough {
                    break;
                }
                worst = greater(worst, self.miss(self.facets.point(witness)));
            }
        }
        worst
    }

    #[inline]
    fn most_sag(&self) -> f32 {
        if self.vertex.is_crowded { self.rules.crowded_sag } else { self.rules.limits.distance }
    }

    /// Notes by how much the new triangles miss a lost vertex.
    fn miss(&mut self, witness: &Point) -> f32 {
        let (patches, limits, point) = (&self.scratch.patches, &self.rules.limits, witness.position);
        let over = patches.iter().enumerate().find_map(|(at, patch)| {
            let weights = patch.weights(point);
            weights
                .cmpge(Vec3A::splat(-0.01))
                .all()
                .then(|| (at, weights, patch.normal.dot(point - patch.corners[0]).abs()))
        });
        let measured = patches
            .iter()
            .enumerate()
            .map(|(at, patch)| (at, patch.weights(point), patch.distance(point, patch.weights(point))));
        let is_enough = |&(.., distance): &(usize, Vec3A, f32)| distance <= limits.distance || !self.vertex.is_crowded;
        let Some((at, weights, distance)) =
            over.filter(is_enough).or_else(|| measured.min_by(|a, b| a.2.total_cmp(&b.2)))
        else {
            return f32::INFINITY;
        };
        let miss = greater(distance / limits.distance, patches[at].mismatch(self.facets, limits, witness, weights));
        let (new, [first, second]) = ((miss, witness.vertex), self.scratch.misses[at]);
        self.scratch.misses[at] = if miss > first.0 {
            [new, first]
        } else if miss > second.0 {
            [first, new]
        } else {
            [first, second]
        };
        miss
    }
}

/// The square of how far the surface is from a triangle's new edges and from its middle.
#[inline]
fn sag_of(&Patch { corners: [a, b, c], looks: [x, y, z], normal, .. }: &Patch) -> f32 {
    let [x, y, z] = [x.normal, y.normal, z.normal];
    let (first, far, second) = (sag(b - a, [x, y]), sag(c - b, [y, z]), sag(a - c, [z, x]));
    // The height of a quadratic patch over the centroid.
    let middle = (first.0 + far.0 + second.0) * (4.0 / 9.0);
    let is_smooth = (x.dot(normal) >= AGREEMENT) & (y.dot(normal) >= AGREEMENT) & (z.dot(normal) >= AGREEMENT);
    if is_smooth { greater(greater(first.1, second.1), middle * middle) } else { 0.0 }
}

/// Quicker than `max`, which looks out for NaN.
#[inline]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
