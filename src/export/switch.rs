//! The distances at which a tile's levels take over from each other.

use glam::Vec3;

use super::{Export, Tile};
use crate::mesh::bounds;

/// Importers want the steps strictly in order, even where two levels have the same error.
const LEAST_RATIO: f32 = 1.05;

pub(super) struct Switches {
    /// Around all levels. Distances count from its centre, so that the levels agree on them.
    pub bounds: [Vec3; 2],
    /// Where each level starts.
    pub distances: Vec<f32>,
    /// The picture's height, a metre from the camera.
    opening: f32,
}

impl Switches {
    pub fn new(tile: &Tile, export: &Export) -> Self {
        let bounds = bounds(tile.levels.iter().flat_map(|mesh| &mesh.positions));
        let opening = 2.0 * libm::tanf(export.field_of_view.to_radians() / 2.0);
        let allowed_per_metre = opening * export.pixel_error / export.screen_height as f32;
        // The tile's nearest corner is this much nearer than its centre.
        let radius = bounds[0].distance(bounds[1]) / 2.0;
        let coarser = tile.levels.iter().skip(1).scan(0.0, |last: &mut f32, mesh| {
            *last = (radius + mesh.error / allowed_per_metre).max(*last * LEAST_RATIO);
            Some(*last)
        });
        Self { bounds, distances: std::iter::once(0.0).chain(coarser).collect(), opening }
    }

    /// For each level, the share of the picture's height that the tile's longest side fills where the level ends.
    pub fn coverages(&self) -> Vec<f32> {
        let size = (self.bounds[1] - self.bounds[0]).max_element();
        let shares = self.distances[1..].iter().scan(1.0, |last: &mut f32, distance| {
            *last = (size / (distance * self.opening)).min(*last / LEAST_RATIO);
            Some(*last)
        });
        shares.chain([0.0]).collect()
    }
}
