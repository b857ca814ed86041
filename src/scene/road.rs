//! A strip that cuts and fills the ground.

use std::sync::Arc;

use glam::DVec3;

use super::trail::Path;
use super::{Kind, Shape, material};

/// A level strip along a smooth curve. The ground before it is cut away above it, and an embankment carries it.
///
/// ```
/// use dunebake::{Road, Shape};
///
/// let track = Road::from_above(4.0, [[-30.0, 0.0], [0.0, 10.0], [30.0, 0.0]]).grade(0.08);
/// let shape = Shape::road(track).material("rock");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Road {
    pub(crate) path: Path,
    pub(crate) width: f32,
    pub(crate) shoulder: f32,
    pub(crate) grade: f32,
    pub(crate) bank: f32,
    pub(crate) depth: Option<f32>,
    pub(crate) fill: String,
    /// From its shape's position. There are none until it has been settled.
    pub(crate) stations: Arc<[Station]>,
}

/// A level line across a road.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Station {
    pub centre: DVec3,
    /// The tangent of half the turn there, toward the right.
    pub mitre: f64,
    /// How far the stretch to the next one fills, and how far it cuts.
    pub depths: [f64; 2],
}

impl Road {
    /// Through `[x, y, z]` points, as nearly as its grade allows.
    pub fn new(width: f32, path: impl IntoIterator<Item = [f32; 3]>) -> Self {
        Self::along(width, Path { points: path.into_iter().collect(), is_from_above: false })
    }

    /// Through `[x, z]` points, at about the height of the ground.
    pub fn from_above(width: f32, path: impl IntoIterator<Item = [f32; 2]>) -> Self {
        Self::along(width, Path { points: path.into_iter().map(|[x, z]| [x, 0.0, z]).collect(), is_from_above: true })
    }

    pub(super) fn along(width: f32, path: Path) -> Self {
        let fill = material::DEFAULT.into();
        Self { path, width, shoulder: 0.5, grade: 0.12, bank: 34.0, depth: None, fill, stations: Arc::default() }
    }

    /// Sets the width of the level, unpainted verge on each side. The default is 0.5.
    pub fn shoulder(self, shoulder: f32) -> Self {
        Self { shoulder, ..self }
    }

    /// Sets the most that it rises in a metre. The default is 0.12.
    pub fn grade(self, grade: f32) -> Self {
        Self { grade, ..self }
    }

    /// Sets the slope of its cuts and embankments, in degrees. The default is 34.
    pub fn bank(self, degrees: f32) -> Self {
        Self { bank: degrees, ..self }
    }

    /// Limits how far it cuts and fills. Deeper than that it is a tunnel or a bridge.
    pub fn depth(self, depth: f32) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// Sets the material of its embankments. The default is sand.
    pub fn fill(self, name: &str) -> Self {
        Self { fill: material::key(name), ..self }
    }

    /// With its shoulder.
    pub(crate) fn half_width(&self) -> f64 {
        f64::from(self.width / 2.0 + self.shoulder)
    }

    /// How far a bank rises in a metre.
    pub(crate) fn bank_slope(&self) -> f64 {
        libm::tan(f64::from(self.bank).to_radians())
    }
}

impl Shape {
    /// Lays a road over the shapes before it. Its material covers the strip, and its blend rounds the embankments' feet.
    pub fn road(road: Road) -> Self {
        Self::new(Kind::Road(road))
    }

    /// A smooth curve through `[x, y, z, radius]` points. One that is given twice makes a corner.
    pub fn tube(path: impl IntoIterator<Item = [f32; 4]>) -> Self {
        Self::new(Kind::Tube { path: path.into_iter().collect() })
    }
}
