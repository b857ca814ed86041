//! The jobs and answers of `shaders/kernels`, field for field.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::field::Program;
use crate::scene::material::MAX_USED;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kernel {
    Range,
    Inspect,
    Root,
    Project,
    Probe,
    Trace,
    Paint,
}

impl Kernel {
    pub const ALL: [Self; 7] =
        [Self::Range, Self::Inspect, Self::Root, Self::Project, Self::Probe, Self::Trace, Self::Paint];
    /// The slowest to compile first.
    pub const OF_A_BAKE: [Self; 5] = [Self::Probe, Self::Root, Self::Inspect, Self::Paint, Self::Range];

    /// WGSL that defines `Job`, `Answer` and `fn answer(job: Job) -> Answer`.
    pub fn source(self, program: &Program) -> String {
        let own = match self {
            Self::Range => include_str!("../../shaders/kernels/range.wgsl"),
            Self::Inspect => include_str!("../../shaders/kernels/inspect.wgsl"),
            Self::Root => include_str!("../../shaders/kernels/root.wgsl"),
            Self::Project => include_str!("../../shaders/kernels/project.wgsl"),
            Self::Probe => include_str!("../../shaders/kernels/probe.wgsl"),
            Self::Trace => include_str!("../../shaders/kernels/trace.wgsl"),
            Self::Paint => include_str!("../../shaders/kernels/paint.wgsl"),
        };
        [if self == Self::Paint { &program.look.wgsl } else { "" }, own].concat()
    }

    /// About how often a job evaluates the field, when it is hard.
    #[cfg(feature = "gpu")]
    pub fn samples(self) -> f32 {
        match self {
            Self::Range => 2.0,
            Self::Root | Self::Project => 40.0,
            Self::Probe | Self::Trace => 150.0,
            Self::Inspect | Self::Paint => 10.0,
        }
    }

    /// The bytes of one job and of one answer.
    pub fn sizes(self) -> (usize, usize) {
        fn of<J: Job>() -> (usize, usize) {
            (size_of::<J>(), size_of::<J::Answer>())
        }
        match self {
            Self::Range => of::<Ball>(),
            Self::Inspect => of::<Inspect>(),
            Self::Root => of::<Root>(),
            Self::Project => of::<Project>(),
            Self::Probe => of::<Probe>(),
            Self::Trace => of::<Trace>(),
            Self::Paint => of::<Paint>(),
        }
    }
}

pub(crate) trait Job: Pod {
    const KERNEL: Kernel;
    type Answer: Pod;
}

/// Asks for the field's range within a ball, or with no radius for its value.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Ball {
    pub centre: Vec3,
    pub radius: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Range {
    pub least: f32,
    pub greatest: f32,
}

impl Job for Ball {
    const KERNEL: Kernel = Kernel::Range;
    type Answer = Range;
}

/// Asks for the tangent plane at a point, and whether it is within a gap or a wall thinner than `hairline`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Inspect {
    pub point: Vec3,
    /// The gradient's.
    pub step: f32,
    pub hairline: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Inspection {
    pub normal: Vec3,
    /// Signed, to first order.
    pub distance: f32,
    /// The gradient's length.
    pub slope: f32,
    /// Of the hairline that the point is in, or zero if there is none.
    pub thickness: f32,
    /// The cosine between the normals of that hairline's faces.
    pub facing: f32,
    /// The greatest size of a value of the field that it met.
    pub level: f32,
}

impl Job for Inspect {
    const KERNEL: Kernel = Kernel::Inspect;
    type Answer = Inspection;
}

/// Asks where the sign changes between `start` and whichever of the other two points has the other sign.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Root {
    pub start: Vec3,
    pub inside: Vec3,
    pub outside: Vec3,
    /// The gradient's.
    pub step: f32,
}

impl Root {
    /// Asks only for the tangent plane.
    pub fn in_place(start: Vec3, step: f32) -> Self {
        Self { start, inside: start, outside: start, step }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Hit {
    /// The start, if the sign does not change.
    pub position: Vec3,
    pub normal: Vec3,
    /// Roughly the angle by which the normal turns within the gradient's step.
    pub bend: f32,
    /// Signed, to first order.
    pub distance: f32,
    pub is_found: u32,
    /// The greatest size of a value of the field that it met.
    pub level: f32,
}

impl Job for Root {
    const KERNEL: Kernel = Kernel::Root;
    type Answer = Hit;
}

/// Asks for a point of the surface near `start`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Project {
    pub start: Vec3,
    /// The longest step.
    pub stride: f32,
    /// One bit for each axis along which the point must not move.
    pub pinned: u32,
}

impl Project {
    /// Asks only for the normal.
    pub fn in_place(start: Vec3) -> Self {
        Self { start, stride: 0.0, pinned: 0 }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Foot {
    pub position: Vec3,
    pub normal: Vec3,
    /// Roughly the angle by which the normal turns within one gradient step.
    pub bend: f32,
    /// The upper halves of two floats.
    reached: [u16; 2],
}

impl Foot {
    /// How far from the start the search went, and the greatest size of a value that it met, both rounded up.
    pub fn roam_and_level(&self) -> [f32; 2] {
        self.reached.map(|half| f32::from_bits(u32::from(half) << 16 | 0xffff))
    }
}

impl Job for Project {
    const KERNEL: Kernel = Kernel::Project;
    type Answer = Foot;
}

/// Asks how far a small triangle strays from the surface.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Probe {
    pub corners: [Vec3; 3],
    /// The size of the distances that matter.
    pub tolerance: f32,
    /// The gradient's, near a crease. At most the usual one.
    pub step: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Gap {
    pub distance: f32,
    worst: [u16; 2],
    centre_normal: [i8; 4],
    mean_normal: [i8; 4],
}

impl Gap {
    pub fn worst_point(&self, [a, b, c]: [Vec3; 3]) -> Vec3 {
        let [u, v] = self.worst.map(|weight| f32::from(weight) / 65535.0);
        a + ((b - a) * u + (c - a) * v)
    }

    /// How far from the triangle the search went, rounded up.
    pub fn roam(&self, tolerance: f32, voxel: f32) -> f32 {
        (f32::from(self.centre_normal[3]) + 1.0) / 127.0 * 8.0 * tolerance.max(0.5 * voxel)
    }

    /// The greatest size of a value that the search met, rounded up.
    pub fn level(&self) -> f32 {
        f32::from_bits(u32::from(self.mean_normal[3] as u8) << 23 | 0x7f_ffff)
    }

    pub fn centre_normal(&self) -> Vec3 {
        unpacked(self.centre_normal)
    }

    pub fn mean_normal(&self) -> Vec3 {
        unpacked(self.mean_normal)
    }
}

fn unpacked([x, y, z, _]: [i8; 4]) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into()) * (1.0 / 127.0)
}

impl Job for Probe {
    const KERNEL: Kernel = Kernel::Probe;
    type Answer = Gap;
}

/// Asks where a ray first enters the solid, between two distances along it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Trace {
    pub origin: Vec3,
    pub direction: Vec3,
    pub start: f32,
    pub end: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct March {
    /// Without a hit, the ray may go on from here.
    pub reached: f32,
    pub hit: u32,
}

impl Job for Trace {
    const KERNEL: Kernel = Kernel::Trace;
    type Answer = March;
}

/// Asks what the surface looks like at one of its points.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Paint {
    pub position: Vec3,
    /// Zero if only the bare weights are wanted, which is quicker.
    pub normal: Vec3,
    /// Detail finer than this many metres is averaged away. More than zero.
    pub footprint: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Coat {
    albedo: [u16; 3],
    occlusion: u16,
    /// From 0 to 65,535.
    pub smoothness: u16,
    pub metallic: u16,
    /// From 0 to 255, which they add up to only roughly.
    pub weights: [u8; MAX_USED],
    /// The same before any cover.
    pub bare: [u8; MAX_USED],
    /// The field's part of the occlusion.
    pub openness: f32,
    /// 0 under a roof, where no cover settles.
    pub sky: f32,
    /// The greatest size of a value of the field that it met.
    pub level: f32,
}

impl Coat {
    /// In linear colour.
    pub fn albedo(&self) -> [f32; 3] {
        self.albedo.map(|channel| f32::from(channel) / 65535.0)
    }

    /// 1 in the open.
    pub fn occlusion(&self) -> f32 {
        f32::from(self.occlusion) / 65535.0
    }

    /// One for each material of the program's look, and then zeros. They add up to 1.
    pub fn shares(&self) -> impl Iterator<Item = f32> {
        let sum: u16 = self.weights.into_iter().map(u16::from).sum();
        self.weights.into_iter().map(move |weight| f32::from(weight) / f32::from(sum.max(1)))
    }
}

impl Job for Paint {
    const KERNEL: Kernel = Kernel::Paint;
    type Answer = Coat;
}
