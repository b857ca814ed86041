//! How far a shape's distance may be off, so that the surface hardly moves. Only a dense mesh makes use of that.

use glam::DMat3;

use super::{Lattice, Purpose, power_of_two_below};
use crate::scene::prop::Precision;
use crate::scene::{Instance, Kind, Op, Shape};

/// The share of level 0's tolerance, or of a quarter voxel if that is less. It fits within the margin that verifying leaves.
/// Half of it would take up to four times the bricks.
const SHARE: f32 = 1.0 / 32.0;
/// In errors, the least distance from which the error may grow. With less, occlusion would be blotchy. With more, most
/// bricks would go to the medial axis.
const LEAST_NEAR: f32 = 16.0;
/// On the surface of a blend `k`, a shape at the distance `s` weighs `1 - √(s / k)`. Times `s`, that peaks at this share of `k`.
const IN_BLEND: f32 = 4.0 / 27.0;

/// A [`Precision`] in the space of one fold.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    error: f32,
    near: f32,
    /// A picture does not, so that an edit to another shape fits no mesh anew.
    heeds_later_shapes: bool,
}

impl Allowance {
    /// In the world.
    pub fn of(purpose: Purpose, lattice: &Lattice) -> Self {
        let error = match purpose {
            Purpose::Baking | Purpose::Drawing => SHARE * lattice.tolerances[0].min(lattice.voxel / 4.0),
            Purpose::Asking | Purpose::Exporting => 0.0,
        };
        Self { error, near: 0.0, heeds_later_shapes: purpose == Purpose::Baking }
    }

    /// Each shape of a fold with its own, since its join and all later ones bring distances from afar to the surface.
    pub fn along(self, fold: &[Shape]) -> impl Iterator<Item = (&Shape, Self)> {
        let mut reaches = Vec::from_iter(fold.iter().map(reach));
        for at in (1..reaches.len()).rev().filter(|_| self.heeds_later_shapes) {
            reaches[at - 1] = reaches[at - 1].max(reaches[at]);
        }
        fold.iter().zip(reaches).map(move |(shape, reach)| (shape, Self { near: self.near + reach, ..self }))
    }

    /// In a shape's own space, for all of its copies.
    pub fn within(self, shape: &Shape) -> Self {
        let [least, greatest] = scales(shape);
        let bumps: f64 = shape.displace.iter().flat_map(|layer| layer.terms()).map(|it| it.amplitude.abs()).sum();
        // A morph's surface may lie at any distance from its sides.
        let error = if matches!(shape.kind, Kind::Morph { .. }) { 0.0 } else { self.error / greatest };
        Self { error, near: self.near / least + bumps as f32, ..self }
    }

    /// In powers of two, so that most edits leave it as it was. None if the distance must be exact.
    pub fn precision(self) -> Option<Precision> {
        // The rounding of a rotation must not halve it.
        let error = power_of_two_below(1.0001 * self.error);
        let near = power_of_two_below(1.9998 * self.near.max(LEAST_NEAR * error));
        (error.is_normal() && near.is_normal()).then_some(Precision { error, near })
    }
}

/// The distance of the field so far within which a shape makes errors count in full.
fn reach(shape: &Shape) -> f32 {
    match &shape.kind {
        Kind::Trail(trail) => trail.depth_and_rim().into_iter().fold(0.0, f32::max) * scales(shape)[1],
        Kind::Imprint { depth, .. } => depth.abs() * scales(shape)[1],
        _ if shape.op == Op::Paint => 0.0,
        _ => IN_BLEND * shape.blend,
    }
}

/// The least and the greatest, along any axis of any copy.
fn scales(shape: &Shape) -> [f32; 2] {
    let widen = |[least, greatest]: [f64; 2], it: &Instance| {
        let DMat3 { x_axis, y_axis, z_axis } = it.transform.matrix3;
        [least.min(it.unit), greatest.max(x_axis.length()).max(y_axis.length()).max(z_axis.length())]
    };
    let own = widen([f64::MAX, 0.0], &shape.placement());
    let copies = shape.copies.instances().iter().fold([f64::MAX, 0.0], widen);
    [0, 1].map(|end| (own[end] * copies[end]) as f32)
}
