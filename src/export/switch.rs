//! The distances at which a tile's levels take over from each other.

use glam::Vec3;

use super::Tile;
use crate::mesh::bounds;
use crate::scene::Export;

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
        let (field_of_view, screen_height, pixel_error) = export.camera();
        let opening = 2.0 * libm::tanf(field_of_view.to_radians() / 2.0);
        let allowed_per_metre = opening * pixel_error / screen_height as f32;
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
        self.shares((self.bounds[1] - self.bounds[0]).max_element()).chain([0.0]).collect()
    }

    /// For each level, the share that the tile's bounding sphere fills where the level starts.
    pub fn screen_sizes(&self) -> Vec<f32> {
        [1.0].into_iter().chain(self.shares(self.bounds[0].distance(self.bounds[1]))).collect()
    }

    fn shares(&self, size: f32) -> impl Iterator<Item = f32> {
        self.distances[1..].iter().scan(1.0, move |last: &mut f32, distance| {
            *last = (size / (distance * self.opening)).min(*last / LEAST_RATIO);
            Some(*last)
        })
    }
}
