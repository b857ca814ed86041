//! The track of a ball.

/// The groove, with raised rims, that a ball leaves along a smooth curve through some points.
///
/// A point that is given twice makes a corner.
#[derive(Clone, Debug)]
#[must_use]
pub struct Trail {
    pub(crate) path: Path,
    pub(crate) radius: f32,
    pub(crate) depth: Option<f32>,
    pub(crate) rim: Option<f32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Path {
    pub points: Vec<[f32; 3]>,
    /// Whether heights are ignored. They are zero then.
    pub is_from_above: bool,
}

impl Trail {
    /// Through `[x, y, z]` points that lie on the surface, whichever way that faces.
    pub fn new(radius: f32, path: impl IntoIterator<Item = [f32; 3]>) -> Self {
        Self { path: Path { points: path.into_iter().collect(), is_from_above: false }, radius, depth: None, rim: None }
    }

    /// Through `[x, z]` points, over ground of any height.
    pub fn from_above(radius: f32, path: impl IntoIterator<Item = [f32; 2]>) -> Self {
        let mut trail = Self::new(radius, path.into_iter().map(|[x, z]| [x, 0.0, z]));
        trail.path.is_from_above = true;
        trail
    }

    /// Sets how far the ball sinks in, up to three quarters of its radius. The default is 0.3 of it.
    pub fn depth(self, depth: f32) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// Sets the height of the rims, up to the radius. The default is 0.4 of the depth.
    pub fn rim(self, rim: f32) -> Self {
        Self { rim: Some(rim), ..self }
    }

    /// As given, or by default.
    pub(crate) fn depth_and_rim(&self) -> [f32; 2] {
        let depth = self.depth.unwrap_or(0.3 * self.radius);
        [depth, self.rim.unwrap_or(0.4 * depth)]
    }
}
