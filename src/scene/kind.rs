//! The types of shape, each with its own values.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Dunes, Image, Mandelbulb, Noise, Shape, Swing, Trail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Wgsl,
    Glsl,
}

#[derive(Clone, Debug)]
pub(crate) struct Code {
    pub source: Arc<str>,
    pub language: Language,
    pub file: Option<PathBuf>,
    pub lipschitz: Option<f32>,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Sphere { radius: f32 },
    Plane,
    Box { size: [f32; 3], round: f32 },
    BoxFrame { size: [f32; 3], thickness: f32 },
    Torus { radius: f32, tube: f32 },
    Capsule { radius: f32, height: f32 },
    Cylinder { radius: f32, height: f32, round: f32 },
    Cone { radius: f32, top_radius: f32, height: f32 },
    Ellipsoid { radius: [f32; 3] },
    Mandelbulb(Mandelbulb),
    Metaballs { spheres: Arc<[[f32; 4]]>, file: Option<PathBuf> },
    Terrain { height: f32, noise: Vec<Noise> },
    Dunes { dunes: Dunes, noise: Vec<Noise> },
    Heightmap { image: Image, height: f32 },
    Trail(Trail),
    Imprint { mask: Image, depth: f32 },
    Group { shapes: Vec<Shape> },
    Morph { shapes: Box<[Shape; 2]>, amount: Swing },
    Code(Code),
}

impl Kind {
    /// The `type` of a scene file.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Sphere { .. } => "sphere",
            Self::Plane => "plane",
            Self::Box { .. } => "box",
            Self::BoxFrame { .. } => "box_frame",
            Self::Torus { .. } => "torus",
            Self::Capsule { .. } => "capsule",
            Self::Cylinder { .. } => "cylinder",
            Self::Cone { .. } => "cone",
            Self::Ellipsoid { .. } => "ellipsoid",
            Self::Mandelbulb(_) => "mandelbulb",
            Self::Metaballs { .. } => "metaballs",
            Self::Terrain { .. } => "terrain",
            Self::Dunes { .. } => "dunes",
            Self::Heightmap { .. } => "heightmap",
            Self::Trail(_) => "trail",
            Self::Imprint { .. } => "imprint",
            Self::Group { .. } => "group",
            Self::Morph { .. } => "morph",
            Self::Code(_) => "code",
        }
    }

    /// Whether it has no solid of its own, and moves the surface of the field so far.
    pub fn presses(&self) -> bool {
        matches!(self, Self::Trail(_) | Self::Imprint { .. })
    }

    /// Whether it has one distance, which noise can displace.
    pub fn is_displaceable(&self) -> bool {
        !self.presses() && !matches!(self, Self::Metaballs { .. })
    }

    pub fn image(&self) -> Option<&Image> {
        match self {
            Self::Heightmap { image, .. } | Self::Imprint { mask: image, .. } => Some(image),
            _ => None,
        }
    }

    pub fn children(&self) -> &[Shape] {
        match self {
            Self::Group { shapes } => shapes,
            Self::Morph { shapes, .. } => shapes.as_slice(),
            _ => &[],
        }
    }
}
