//! Asks the raymarcher where the surface is, whichever view is shown.

use std::sync::{Arc, Weak};

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Canvas, Gpu, LoadedField, Shot};
use crate::error::Result;
use crate::preview::Options;
use crate::preview::camera::Camera;

/// With fewer, a point on a long path would seem to float. With more, selecting one would stall a software adapter.
const RELIEF_PIXELS: u32 = 128;

/// A point of the surface.
#[derive(Clone, Copy)]
pub(in crate::preview) struct Spot {
    pub position: Vec3,
    pub normal: Vec3,
}

/// The start of `pack_surface` in `shaders/preview/frame.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Surface {
    depth: f32,
    normal: [i16; 3],
    rest: [u16; 3],
}

fn march(gpu: &Gpu, shot: &Shot<'_>, jitter: Vec2) -> Result<Vec<Surface>> {
    let canvas = Canvas::new(gpu, shot.camera.size.as_uvec2())?;
    let shot = Shot { meshes: None, options: &Options { half_resolution: false, ..shot.options.clone() }, ..*shot };
    canvas.submit(gpu, &shot, jitter, |encoder| canvas.march(gpu, encoder, &shot));
    canvas.marched.read(gpu)
}

/// Where the ray through a pixel meets the field's surface.
pub(in crate::preview) fn spot_under(gpu: &Gpu, shot: &Shot<'_>, pixel: Vec2) -> Result<Option<Spot>> {
    let one_pixel = Shot { camera: Camera { size: Vec2::ONE, ..shot.camera }, ..*shot };
    let hit = march(gpu, &one_pixel, pixel - shot.camera.size / 2.0)?.pop().filter(|surface| surface.depth > 0.0);
    Ok(hit.map(|Surface { depth, normal, .. }| Spot {
        position: shot.camera.unproject(pixel, depth),
        normal: Vec3::from(normal.map(f32::from)).normalize_or(Vec3::Y),
    }))
}

/// The heights of the ground over a box, as seen from above.
pub(in crate::preview) struct Relief {
    field: Weak<LoadedField>,
    extent: [Vec3; 2],
    camera: Camera,
    surfaces: Vec<Surface>,
}

impl Relief {
    pub fn new(gpu: &Gpu, field: &Arc<LoadedField>, extent @ [low, high]: [Vec3; 2]) -> Result<Self> {
        // A right angle of view spans twice the distance, which leaves room to drag a point.
        let (middle, side) =
            (low.midpoint(high), (high - low).xz().max_element().max(32.0 * field.program.lattice.voxel));
        let (eye, target) = (Some((middle + Vec3::Y * side).into()), Some(middle.into()));
        let options = Options { eye, target, fov: 90.0, orthographic: true, ..Options::default() };
        let shot = Shot::new(field, None, &options, UVec2::splat(RELIEF_PIXELS));
        Ok(Self { field: Arc::downgrade(field), extent, camera: shot.camera, surfaces: march(gpu, &shot, Vec2::ZERO)? })
    }

    pub fn is_of(&self, field: &Arc<LoadedField>, extent: [Vec3; 2]) -> bool {
        self.field.ptr_eq(&Arc::downgrade(field)) && self.extent == extent
    }

    pub fn height(&self, point: Vec3) -> Option<f32> {
        let pixel = self.camera.project(point)?.as_uvec2().min(UVec2::splat(RELIEF_PIXELS - 1));
        let depth = self.surfaces.get((pixel.y * RELIEF_PIXELS + pixel.x) as usize)?.depth;
        (depth > 0.0).then_some(self.camera.origin.y - depth)
    }
}
