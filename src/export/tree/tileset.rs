//! `tileset.json`, as the OGC's 3D Tiles 1.1 has it.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::{FOLDER, Node};
use crate::output::marks;

pub(super) const NAME: &str = "tileset.json";
/// The WGS 84 ellipsoid: its equator's radius in metres, and the square of its eccentricity.
const EQUATOR: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

/// `on_globe` is the latitude, longitude and height of the world's origin. `look` has the names of its shader and atlas.
pub(super) fn text(root: &Node, on_globe: Option<[f64; 3]>, look: BTreeMap<&str, String>) -> String {
    let (mut tile, [low, high], _) = tile(root);
    tile["refine"] = "REPLACE".into();
    on_globe.into_iter().for_each(|place| tile["transform"] = json!(east_north_up(place)));
    let asset = json!({ "version": "1.1", "extras": { "generator": marks::GENERATOR } });
    // Without the root nothing is drawn, which is wrong by the world's whole size.
    let error = f64::from(low.distance(high)).max(2.0 * tile["geometricError"].as_f64().unwrap_or(0.0));
    format!("{}\n", json!({ "asset": asset, "extras": look, "geometricError": error, "root": tile }))
}

/// With the box around all its descendants, and its error.
fn tile(node: &Node) -> (Value, [Vec3; 2], f64) {
    let (mut children, [mut low, mut high], mut error) = (Vec::new(), node.bounds, f64::from(node.figures.error));
    for (child, [min, max], own) in node.children.iter().map(tile) {
        // Flat ground has no error at any depth, but a client stops refining where the error does not fall.
        (low, high, error) = (low.min(min), high.max(max), error.max(node.tolerance.into()).max(1.01 * own));
        children.push(child);
    }
    // Content is Y-up, and boxes are Z-up. A flat one has no axis for a client to measure along.
    let centre = low.as_dvec3().midpoint(high.as_dvec3());
    let half = ((high.as_dvec3() - low.as_dvec3()) / 2.0).max(DVec3::splat(1e-3));
    let volume = [centre.x, 0.0 - centre.z, centre.y, half.x, 0.0, 0.0, 0.0, half.z, 0.0, 0.0, 0.0, half.y];
    let content = json!({ "uri": format!("{FOLDER}/{}", node.file) });
    let mut tile = json!({ "boundingVolume": { "box": volume }, "geometricError": error, "content": content });
    if !children.is_empty() {
        tile["children"] = children.into();
    }
    (tile, [low, high], error)
}

/// From the tileset's space to the Earth's, by columns.
fn east_north_up([latitude, longitude, height]: [f64; 3]) -> [f64; 16] {
    let [(rise, level), (sine, cosine)] = [latitude, longitude].map(|degrees| libm::sincos(degrees.to_radians()));
    let (east, up) = (DVec3::new(-sine, cosine, 0.0), DVec3::new(level * cosine, level * sine, rise));
    let radius = EQUATOR / (1.0 - ECCENTRICITY_SQUARED * rise * rise).sqrt();
    let origin = up * (radius + height) - DVec3::Z * (ECCENTRICITY_SQUARED * radius * rise);
    glam::DMat4::from_cols(east.extend(0.0), up.cross(east).extend(0.0), up.extend(0.0), origin.extend(1.0))
        .to_cols_array()
}

pub(super) fn is_own(path: &Path) -> bool {
    let json: Option<Value> = std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    json.is_some_and(|json| json["asset"]["extras"]["generator"].as_str().is_some_and(marks::is_ours))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_globe_is_the_ellipsoid_of_wgs_84() {
        let columns = |place| glam::DMat4::from_cols_array(&east_north_up(place));
        let (gulf, pole) = (columns([0.0, 90.0, 10.0]), columns([90.0, 0.0, 0.0]));
        assert!(gulf.transform_point3(DVec3::new(1.0, 2.0, 3.0)).distance(DVec3::new(-1.0, 6_378_150.0, 2.0)) < 1e-6);
        assert!(pole.transform_point3(DVec3::ZERO).distance(DVec3::Z * 6_356_752.314_245) < 1e-4);
    }
}
