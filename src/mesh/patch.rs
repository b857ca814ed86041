//! A triangle as an engine draws it, held against points of the surface.

use glam::{Vec3, Vec3A, Vec4};

use super::context::Context;
use super::facets::{Facets, Look, Point};
use super::geometry::rim_distance_squared;
use super::vertex::Triangle;

/// At level 0, in voxels: an interpolated value must be the field's somewhere within this.
const REACH: f32 = 2.0;
/// The share of its reach over which a material may fade out, from level 2 on. With more, a stone stains the ground for
/// metres. With less, those levels keep most stones' outlines.
const SMEAR: f32 = 0.3;
/// The cosine between a point's normal and a triangle's, under which the point belongs to another face.
const OTHER_FACE: f32 = 0.5;
/// The share of a normal's miss that counts, whatever lies within reach. With all of it, rough ground keeps 6% more triangles.
const UNEXCUSED: f32 = 0.8;
/// The cosine between a triangle's corners under which all of it counts. With less, normals between the witnesses of a
/// rounded edge would be over the limit. With more, rough ground would pay too.
const TURNING: f32 = 0.9;

/// What a level must keep to.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub distance: f32,
    /// In radians. Infinite for the coarser levels, which filter their normals.
    pub turn: f32,
    /// Of a weight or the occlusion.
    pub coat: f32,
    /// How far off, in metres, the field may have the value that is interpolated.
    pub reach: f32,
    /// The widest, in metres, that a border between materials may be drawn.
    pub smear: f32,
}

impl Limits {
    pub fn new(context: &Context<'_>, level: usize) -> Self {
        let lattice = context.tile.lattice;
        let (distance, [degrees, coat]) = (lattice.tolerances[level], lattice.shading);
        // A budget of triangles could not be met if only the distance gave way.
        let looser =
            if lattice.triangles.is_some() { (4.0 * lattice.tolerances[0] / lattice.voxel).max(1.0) } else { 1.0 };
        let turn = if level == 0 { degrees.to_radians() } else { f32::INFINITY };
        let reach = |level: usize| REACH * looser * lattice.voxel * (1_u32 << (2 * level)) as f32;

        Self { distance, turn, coat, reach: reach(level), smear: reach(1).max(SMEAR * reach(level)) }
    }

    pub fn scaled(self, [distance, shading]: [f32; 2]) -> Self {
        Self { distance: self.distance * distance, turn: self.turn * shading, coat: self.coat * shading, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub triangle: Triangle,
    pub corners: [Vec3A; 3],
    /// Each corner is drawn with its facet that faces most like the triangle.
    pub looks: [Look; 3],
    /// Zero if it has no area.
    pub normal: Vec3A,
    /// Twice the area.
    pub span: f32,
    /// Of the second corner's weight, and of the third's.
    gradients: [Vec3A; 2],
}

impl Patch {
    #[inline]
    pub fn new(facets: &Facets, [a, b, c]: Triangle) -> Self {
        Self::between(facets, [facets.point(a), facets.point(b), facets.point(c)])
    }

    #[inline(always)]
    pub fn between(facets: &Facets, [a, b, c]: [&Point; 3]) -> Self {
        let (to_b, to_c) = (b.position - a.position, c.position - a.position);
        let product = to_b.cross(to_c);
        let span = product.length();
        let inverse = if span > 1e-30 { 1.0 / span } else { 0.0 };
        let normal = product * inverse;
        Self {
            triangle: [a.vertex, b.vertex, c.vertex],
            corners: [a.position, b.position, c.position],
            looks: [facets.look(a, normal), facets.look(b, normal), facets.look(c, normal)],
            normal,
            span,
            gradients: [to_c.cross(normal) * inverse, normal.cross(to_b) * inverse],
        }
    }

    #[inline]
    pub fn longest_edge(&self) -> f32 {
        let [a, b, c] = self.corners;
        Vec3A::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a)).max_element().sqrt()
    }

    /// The corners' weights in a point's shadow on the plane.
    #[inline]
    pub fn weights(&self, point: Vec3A) -> Vec3A {
        let offset = point - self.corners[0];
        let (u, v) = (self.gradients[0].dot(offset), self.gradients[1].dot(offset));
        Vec3A::new(1.0 - u - v, u, v)
    }

    /// `weights` are the point's.
    #[inline]
    pub fn distance(&self, point: Vec3A, weights: Vec3A) -> f32 {
        if weights.cmpge(Vec3A::ZERO).all() && self.span > 1e-30 {
            return self.normal.dot(point - self.corners[0]).abs();
        }
        rim_distance_squared(point.into(), self.corners.map(Vec3::from)).sqrt()
    }

    /// How far the shading at a point's shadow is from the point's own, where 1 is the limit.
    #[inline]
    pub fn mismatch(&self, facets: &Facets, limits: &Limits, witness: &Point, weights: Vec3A) -> f32 {
        let (own, [a, b, c]) = (facets.look(witness, self.normal), &self.looks);
        let coat = a.coat * weights.x + b.coat * weights.y + c.coat * weights.z - own.coat;
        let normal = a.normal * weights.x + b.normal * weights.y + c.normal * weights.z;
        let turn = if limits.turn.is_finite() { normal.cross(own.normal).length() / limits.turn } else { 0.0 };
        let worst = Vec4::splat(turn).max(coat.abs() / limits.coat).max_element();
        if worst <= 0.95 { worst } else { self.excused_mismatch(facets, limits, witness, weights) }
    }

    /// Whether a material fades out across it, too slowly to pass for a border.
    fn smears(&self, limits: &Limits) -> bool {
        let [a, b, c] = self.looks.map(|look| look.coat);
        let change = a.max(b).max(c) - a.min(b).min(c);
        let slope = |at: usize| (self.gradients[0] * (b - a)[at] + self.gradients[1] * (c - a)[at]).length();
        (0..3).any(|at| change[at] > 2.0 * limits.coat && change[at] > slope(at) * limits.smear)
    }

    /// The same, but from the nearest look within the reach.
    fn excused_mismatch(&self, facets: &Facets, limits: &Limits, witness: &Point, weights: Vec3A) -> f32 {
        let own = facets.look(witness, self.normal);
        if own.normal.dot(self.normal) < OTHER_FACE {
            return 0.5;
        }
        let weights = weights.max(Vec3A::ZERO);
        let (weights, [a, b, c]) = (weights / weights.element_sum(), self.looks);
        let coat = a.coat * weights.x + b.coat * weights.y + c.coat * weights.z;
        let [a, b, c] =
            [a, b, c].map(|it| if it.normal.dot(self.normal) < OTHER_FACE { self.normal } else { it.normal });
        let normal = (a * weights.x + b * weights.y + c * weights.z).normalize_or_zero();
        let [mut low, mut high] = facets.ranges.around(witness.position, own);
        if self.smears(limits) {
            (low.coat, high.coat) = (own.coat.with_w(low.coat.w), own.coat.with_w(high.coat.w));
        }
        let (coat, turn) = (
            (low.coat - coat).max(coat - high.coat).max_element(),
            normal.distance(normal.max(low.normal).min(high.normal)),
        );
        // In a narrow fillet every normal is within reach, but a crease is the only excuse for one that is far off.
        let turn = if self.triangle.iter().any(|&corner| facets.is_crease(corner)) {
            turn
        } else {
            let is_in_fillet = a.dot(b).min(b.dot(c)).min(c.dot(a)) < TURNING;
            turn.max(if is_in_fillet { 1.0 } else { UNEXCUSED } * normal.distance(own.normal))
        };
        (coat / limits.coat).max(turn / limits.turn).max(0.9)
    }
}
