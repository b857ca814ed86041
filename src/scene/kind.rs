//! The types of shape, each with its own values.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Code, Dunes, Image, Mandelbulb, Noise, Primitive, Prop, Road, SandDrift, Shape, Size, Swing, Trail};

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Primitive { primitive: &'static Primitive, size: Size },
    Plane,
    Mandelbulb(Mandelbulb),
    Metaballs { spheres: Arc<[[f32; 4]]>, file: Option<PathBuf> },
    Terrain { height: f32, noise: Vec<Noise> },
    Dunes { dunes: Dunes, noise: Vec<Noise> },
    Heightmap { image: Image, height: f32 },
    Trail(Trail),
    Imprint { mask: Image, depth: f32 },
    Group { shapes: Vec<Shape> },
    Variants { shapes: Vec<Shape> },
    Morph { shapes: Box<[Shape; 2]>, amount: Swing },
    Code(Code),
    Tube { path: Vec<[f32; 4]> },
    Road(Road),
    SandDrift(SandDrift),
    Mesh(Prop),
}

impl Kind {
    /// The `type` of a scene file.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Primitive { primitive, .. } => primitive.name,
            Self::Plane => "plane",
            Self::Mandelbulb(_) => "mandelbulb",
            Self::Metaballs { .. } => "metaballs",
            Self::Terrain { .. } => "terrain",
            Self::Dunes { .. } => "dunes",
            Self::Heightmap { .. } => "heightmap",
            Self::Trail(_) => "trail",
            Self::Imprint { .. } => "imprint",
            Self::Group { .. } => "group",
            Self::Variants { .. } => "variants",
            Self::Morph { .. } => "morph",
            Self::Code(_) => "code",
            Self::Tube { .. } => "tube",
            Self::Road(_) => "road",
            Self::SandDrift(_) => "sand_drift",
            Self::Mesh(_) => "mesh",
        }
    }

    /// Whether it has no solid of its own, and moves the surface of the field so far.
    pub fn presses(&self) -> bool {
        matches!(self, Self::Trail(_) | Self::Imprint { .. })
    }

    /// Whether it takes its form from the shapes before it, which must be sampled for that.
    pub fn follows_ground(&self) -> bool {
        matches!(self, Self::Road(_) | Self::SandDrift(_))
    }

    /// Whether it has one distance, which noise can displace.
    pub fn is_displaceable(&self) -> bool {
        !self.presses() && !self.follows_ground() && !matches!(self, Self::Metaballs { .. })
    }

    pub fn image(&self) -> Option<&Image> {
        match self {
            Self::Heightmap { image, .. } | Self::Imprint { mask: image, .. } => Some(image),
            Self::SandDrift(drift) => drift.surface.as_ref(),
            _ => None,
        }
    }

    pub fn children(&self) -> &[Shape] {
        match self {
            Self::Group { shapes } | Self::Variants { shapes } => shapes,
            Self::Morph { shapes, .. } => shapes.as_slice(),
            _ => &[],
        }
    }

    pub fn children_mut(&mut self) -> &mut [Shape] {
        match self {
            Self::Group { shapes } | Self::Variants { shapes } => shapes,
            Self::Morph { shapes, .. } => shapes.as_mut_slice(),
            _ => &mut [],
        }
    }

    /// A group's children are one fold. Each variant, and each side of a morph, is one of its own.
    pub fn folds(&self) -> std::slice::Chunks<'_, Shape> {
        self.children().chunks(if matches!(self, Self::Group { .. }) { usize::MAX } else { 1 })
    }
}
