//! Tubes and roads as folds of short convex links, which are pruned and keyed like any other steps.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4, Vec2, Vec3Swizzles, Vec4};
use xxhash_rust::xxh3::xxh3_64;

use super::{Form, Forms, Hull};
use crate::field::bits;
use crate::scene::curve::{Fineness, curve};
use crate::scene::{Road, Station};

const CHAIN: &str = include_str!("../../../shaders/chain.wgsl");
/// In the greatest radius.
const SAG: f64 = 0.004;
/// In radians. With more, the inside of a bend would shade in facets. Less makes more links for no gain.
const TURN: f64 = 0.14;

/// Each link, and where it lies in its shape's space.
pub(in crate::field) type Chain = Vec<(Arc<Form>, DAffine3)>;

/// The points of a tube's curve, with their radii.
pub(in crate::field) fn spine(path: &[[f32; 4]]) -> Vec<DVec4> {
    let points = Vec::from_iter(path.iter().map(|&point| Vec4::from(point).as_dvec4()));
    let widest = points.iter().map(|point| point.w).fold(1e-9, f64::max);
    curve(&points, Fineness { sag: SAG * widest, turn: TURN, length: f64::INFINITY })
}

impl Forms<'_> {
    pub fn tube(&mut self, spine: &[DVec4]) -> Chain {
        self.library.files.insert(CHAIN);
        let link = |ends: &[DVec4]| {
            let (middle, growth) = (ends[0].midpoint(ends[1]), ends[1].w - ends[0].w);
            let (way, length) = (ends[1] - ends[0]).truncate().normalize_and_length();
            // Where one ball holds the other, it stands alone.
            let larger = if growth > 0.0 { ends[1] } else { ends[0] };
            let (centre, half, taper) = match growth.abs() < length {
                true => (middle, length / 2.0, growth / length),
                false => (larger, 0.0, 0.0),
            };
            let size @ [half, radius, taper, _] = [half, centre.w, taper, 0.0].map(|number| number as f32);
            let hull = Hull::RoundCone { half, radius, taper };
            let form = Form { hash: hash(&size), ..Form::solid("round_cone(p, size_of(it))", bits(size), hull) };
            (
                Arc::new(form),
                DAffine3::from_rotation_translation(DQuat::from_rotation_arc(DVec3::X, way), centre.truncate()),
            )
        };
        spine.windows(2).map(link).collect()
    }

    /// What it fills, what it cuts, and what it paints.
    pub fn road(&mut self, road: &Road) -> [Chain; 3] {
        let spine = Vec::from_iter(road.stations.iter().map(|it| it.centre.extend((road.width / 2.0).into())));
        let [fill, cut] = [(0, 1.0), (1, -1.0)].map(|(side, up)| {
            let link = |ends: &[Station]| self.embankment(road, ends[0].depths[side], [ends[0], ends[1]], up);
            road.stations.windows(2).map(link).collect()
        });
        [fill, cut, self.tube(&spine)]
    }

    fn embankment(&mut self, road: &Road, depth: f64, [from, to]: [Station; 2], up: f64) -> (Arc<Form>, DAffine3) {
        let (way, length) = (to.centre - from.centre).xz().normalize_and_length();
        let (width, bank, rise) = (road.half_width(), road.bank_slope(), up * (to.centre.y - from.centre.y));
        let (mitre, cosine) = (from.mitre.abs().max(to.mitre.abs()), (1.0 + bank * bank).sqrt().recip());
        let rows = [[length / 2.0, width, from.mitre, to.mitre], [rise, bank, cosine, depth]];
        let rows = rows.map(|row| row.map(|number| number as f32));
        let hull = Hull::Embankment {
            half: Vec2::new((length / 2.0 + mitre * width) as f32, width as f32),
            bank: bank as f32,
            depth: depth as f32,
            below: (rise.abs() / 2.0) as f32,
            above: (rise.abs() / 2.0 + 2.0 * mitre * width * bank * cosine) as f32,
        };
        let (grade, skew) = (f64::from(road.grade), (1.0 + mitre * mitre).sqrt());
        let slope = (cosine * libm::hypot(1.0, grade + bank * skew)).max(libm::hypot(1.0, grade));
        let words = [self.buffers.table(rows.map(bits)), 0, 0, 0];
        let form =
            Form { slope, hash: hash(rows.as_flattened()), ..Form::solid("embankment(p, it.form.x)", words, hull) };
        let axes = DMat3::from_cols(DVec3::new(way.x, 0.0, way.y), up * DVec3::Y, DVec3::new(-way.y, 0.0, way.x));
        (Arc::new(form), DAffine3::from_mat3_translation(axes, from.centre.midpoint(to.centre)))
    }
}

fn hash(numbers: &[f32]) -> u64 {
    xxh3_64(bytemuck::cast_slice(numbers))
}
