//! Finds a road's heights: near the ground's, and never steeper than its grade.

use glam::{DVec3, DVec4, Vec3, Vec3Swizzles};

use super::Site;
use super::ground::Ground;
use crate::error::Result;
use crate::scene::curve::{Fineness, curve};
use crate::scene::{Road, Station, Survey};

/// In radians between two stretches. With more, a bend's edge shows corners.
const TURN: f64 = 0.14;
/// In widths to each side, how far heights are averaged. With less a road follows every bump, and with more it cuts deep.
const SMOOTHING: f64 = 1.5;
/// The depth of its banks starts at a quarter of its width, and is doubled up to so often.
const DOUBLINGS: i32 = 7;

pub(super) fn survey(site: &Site<'_>, road: &Road) -> Result<Survey> {
    let (origin, width) = (Vec3::from(site.shape.position).as_dvec3(), road.half_width());
    let mut stations = stations(road);
    let depths = Vec::from_iter((0..=DOUBLINGS).map(|doublings| libm::ldexp(width / 2.0, doublings)));
    let reach = DVec3::splat(width + depths[depths.len() - 1] / road.bank_slope());
    let centres = Vec::from_iter(stations.iter().map(|it| origin + it.centre));
    let ground = Ground::before(site, &Vec::from_iter(centres.iter().flat_map(|&it| [it - reach, it + reach])))?;
    let heights = |points: &[DVec3]| -> Result<Vec<Option<f64>>> {
        let floors = ground.floors(points)?;
        // A floating island has no floor.
        let unknown = Vec::from_iter(points.iter().zip(&floors).filter(|it| it.1.is_infinite()).map(|it| *it.0));
        let mut tops = ground.highest(&unknown)?.into_iter().map(|spot| Some(spot?.position.y));
        let height = |floor: f64| Some(if floor.is_finite() { floor } else { tops.next()?? } - origin.y);
        Ok(floors.into_iter().map(height).collect())
    };

    let mut wanted = Vec::from_iter(stations.iter().map(|it| it.centre.y));
    let (lengths, climbs) = (summed(&stations, run), summed(&stations, |ends| greatest_rise(road, ends)));
    if road.path.is_from_above {
        let known = lengths.iter().zip(heights(&centres)?).filter_map(|(&at, height)| Some((at, height?)));
        let (places, known): (Vec<f64>, Vec<f64>) = known.unzip();
        if known.is_empty() {
            let cause = format!("{} has no ground within the bounds: give its `path` heights", site.shape.label());
            return Err(site.shape.origin.key("path").invalid(cause));
        }
        wanted = averaged(&places, &known, &lengths, 2.0 * SMOOTHING * width);
    }
    wanted = graded(&climbs, &wanted);
    if road.path.is_from_above {
        // A mean of shifted copies is no steeper than they are.
        wanted = averaged(&climbs, &wanted, &climbs, SMOOTHING * width * f64::from(road.grade));
    }
    stations.iter_mut().zip(wanted).for_each(|(station, height)| station.centre.y = height);

    let mut depth = road.depth.map(f64::from);
    for &trial in &depths {
        if depth.is_none() {
            let toes = toes(&stations, width + trial / road.bank_slope());
            let found = heights(&Vec::from_iter(toes.iter().map(|toe| origin + toe)))?;
            let is_met =
                |(toe, height): (&DVec3, Option<f64>)| height.is_none_or(|it| (it - toe.y).abs() < 0.9 * trial);
            depth = toes.iter().zip(found).all(is_met).then_some(trial);
        }
    }
    Ok(Survey { stations, depth: depth.unwrap_or(depths[depths.len() - 1]) })
}

fn stations(road: &Road) -> Vec<Station> {
    let width = road.half_width();
    let points = road.path.points.iter().map(|&[x, y, z]| DVec4::new(x.into(), 0.0, z.into(), y.into()));
    let line = curve(&Vec::from_iter(points), Fineness { sag: 0.01 * width, turn: TURN, length: 1.5 * width });
    let mut centres = Vec::from_iter(line.into_iter().map(|point| DVec3::new(point.x, point.w, point.z)));
    centres.dedup_by_key(|centre| centre.xz().as_vec2());
    let way = |from: usize| Some((*centres.get(from.checked_add(1)?)? - centres[from]).xz().normalize());
    let mitre = |at: usize| {
        let (before, after) = (way(at.wrapping_sub(1))?, way(at)?);
        // Past a right angle, the corner would be a long spike.
        Some((before.perp_dot(after) / (1.0 + before.dot(after)).max(1e-9)).clamp(-1.0, 1.0))
    };
    (0..centres.len()).map(|at| Station { centre: centres[at], mitre: mitre(at).unwrap_or(0.0) }).collect()
}

fn run(ends: &[Station]) -> f64 {
    ends[0].centre.xz().distance(ends[1].centre.xz())
}

/// The inner edge of a bend is the shortest, and so the steepest.
fn greatest_rise(road: &Road, ends: &[Station]) -> f64 {
    let inner = run(ends) - (ends[0].mitre + ends[1].mitre).abs() * road.half_width();
    f64::from(road.grade) * inner.max(0.0) / libm::hypot(1.0, ends[0].mitre.abs().max(ends[1].mitre.abs()))
}

/// From the first station to each.
fn summed(stations: &[Station], each: impl Fn(&[Station]) -> f64) -> Vec<f64> {
    let sums = stations.windows(2).scan(0.0, |sum, ends| {
        *sum += each(ends);
        Some(*sum)
    });
    [0.0].into_iter().chain(sums).collect()
}

/// Halfway between the highest profile under the heights and the lowest over them, which balances cut and fill.
fn graded(climbs: &[f64], heights: &[f64]) -> Vec<f64> {
    let (mut under, mut over) = (heights.to_vec(), heights.to_vec());
    let pairs = (1..heights.len()).map(|at| (at - 1, at));
    for (from, to) in pairs.clone().chain(pairs.rev().map(|(a, b)| (b, a))) {
        let rise = (climbs[to] - climbs[from]).abs();
        (under[to], over[to]) = (under[to].min(under[from] + rise), over[to].max(over[from] - rise));
    }
    under.into_iter().zip(over).map(|(under, over)| under.midpoint(over)).collect()
}

/// The mean of a polyline's values within a reach of each of some places.
fn averaged(places: &[f64], values: &[f64], asked: &[f64], reach: f64) -> Vec<f64> {
    let value = |place: f64| match places.partition_point(|&known| known <= place) {
        0 => values[0],
        next if next == places.len() => values[next - 1],
        next => {
            let share = (place - places[next - 1]) / (places[next] - places[next - 1]);
            values[next - 1] + share * (values[next] - values[next - 1])
        }
    };
    asked
        .iter()
        .map(|place| (-8..=8).map(|tap| value(place + reach * f64::from(tap) / 8.0)).sum::<f64>() / 17.0)
        .collect()
}

/// For each stretch, its middle and the points this far to each side.
fn toes(stations: &[Station], away: f64) -> Vec<DVec3> {
    let beside = |ends: &[Station]| {
        let (middle, way) = (ends[0].centre.midpoint(ends[1].centre), ends[1].centre - ends[0].centre);
        [-away, 0.0, away].map(|away| middle + away * way.cross(DVec3::Y).normalize_or_zero())
    };
    stations.windows(2).flat_map(beside).collect()
}
