//! Warns about shapes that can slip between the samples.

use crate::error::Warning;
use crate::scene::{Kind, Shape};

/// In voxels. The mesher closes what is thinner.
const SAFE_WIDTH: f64 = 0.25;

/// `voxel` is in the space that the shapes stand in.
pub(super) fn warn(shapes: &[Shape], voxel: f64, warnings: &mut Vec<Warning>) {
    for shape in shapes {
        let smallest = shape.copies.instances().iter().map(|copy| copy.unit).fold(f64::INFINITY, f64::min);
        let voxel = voxel / (smallest * shape.placement().unit);
        let in_voxels = |width: f32| f64::from(width) / voxel;
        let (width, what) = match &shape.kind {
            Kind::Primitive { primitive, size } => ((primitive.width)(*size), shape.label()),
            Kind::Trail(trail) => (trail.radius, shape.label()),
            Kind::Road(road) => (road.width, shape.label()),
            Kind::Tube { path } => (path.iter().map(|point| 2.0 * point[3]).fold(0.0, f32::max), shape.label()),
            Kind::Metaballs { spheres, .. } => {
                let widths = || spheres.iter().map(|sphere| 2.0 * sphere[3]);
                let small = widths().filter(|&width| in_voxels(width) < SAFE_WIDTH).count();
                let what = format!("{} has {small} small spheres of {}; the smallest", shape.label(), spheres.len());
                (widths().fold(f32::INFINITY, f32::min), what)
            }
            other => {
                warn(other.children(), voxel, warnings);
                continue;
            }
        };
        if in_voxels(width) < SAFE_WIDTH {
            let message = format!(
                "{what} is only {:.2} voxels across, and may be lost or broken: use a smaller voxel",
                in_voxels(width)
            );
            warnings.push(Warning { place: shape.origin.table(), message });
        }
    }
}
