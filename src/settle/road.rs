//! Finds a road's heights: near the ground's, and never steeper than its grade.

use glam::{DVec3, DVec4, Vec3, Vec3Swizzles};

use super::Site;
use super::ground::{Ground, Spot};
use crate::error::Result;
use crate::field::Lattice;
use crate::scene::curve::{Fineness, curve};
use crate::scene::{Road, Station};

/// In radians between two stretches. With more, a bend's edge shows corners.
const TURN: f64 = 0.14;
/// In widths to each side, how far heights are averaged. With less a road follows every bump, and with more it cuts deep.
const SMOOTHING: f64 = 1.5;
/// A stretch's banks are at first half as deep as it is wide, and are doubled up to so often to meet the ground.
const DOUBLINGS: i32 = 6;

pub(super) fn survey(site: &Site<'_>, road: &Road) -> Result<Vec<Station>> {
    let (origin, width) = (Vec3::from(site.shape.position).as_dvec3(), road.half_width());
    let mut stations = stations(road, Lattice::new(site.scene)?.voxel.into());
    let reach = DVec3::splat(width + libm::ldexp(width, DOUBLINGS) / road.bank_slope());
    let centres = Vec::from_iter(stations.iter().map(|it| origin + it.centre));
    let ground = Ground::before(site, &Vec::from_iter(centres.iter().flat_map(|&it| [it - reach, it + reach])))?;

    let (lengths, climbs) = (summed(&stations, run), summed(&stations, |ends| greatest_rise(road, ends)));
    let heights = if road.path.is_from_above {
        let (places, heights) = ground_along(&ground, &centres, &lengths, width)?;
        if heights.is_empty() {
            let cause = format!("{} has no ground within the bounds: give its `path` heights", site.shape.label());
            return Err(site.shape.origin.key("path").invalid(cause));
        }
        let even = graded(&climbs, &averaged(&places, &heights, &lengths, 2.0 * SMOOTHING * width));
        // A mean of shifted copies is no steeper than they are.
        averaged(&climbs, &even, &climbs, SMOOTHING * width * f64::from(road.grade))
    } else {
        graded(&climbs, &Vec::from_iter(centres.iter().map(|centre| centre.y)))
    };
    stations.iter_mut().zip(heights).for_each(|(station, height)| station.centre.y = height - origin.y);
    if road.depth.is_none() {
        (0..2).try_for_each(|side| deepen(&mut stations, side, road, &ground, origin))?;
    }
    Ok(stations)
}

/// The places that have ground, and its heights. Under an arch or over a tunnel it goes on from where there is only one.
fn ground_along(ground: &Ground, centres: &[DVec3], lengths: &[f64], slack: f64) -> Result<(Vec<f64>, Vec<f64>)> {
    let (tops, floors) = (ground.highest(centres)?, ground.floors(centres)?);
    let known = |spots: &[Option<Spot>], is_sure: &dyn Fn(usize, f64) -> bool| -> (Vec<f64>, Vec<f64>) {
        let heights = spots.iter().enumerate().filter_map(|(at, spot)| Some((at, spot.as_ref()?.position.y)));
        heights.filter(|&(at, height)| is_sure(at, height)).map(|(at, height)| (lengths[at], height)).unzip()
    };
    let (places, heights) = known(&tops, &|at, top| top - floors[at] < 0.1 * slack);
    if heights.is_empty() {
        return Ok(known(&tops, &|_, _| true));
    }
    let guesses = centres.iter().zip(averaged(&places, &heights, lengths, 0.0)).map(|(centre, y)| centre.with_y(y));
    Ok(known(&ground.nearest(&Vec::from_iter(guesses))?, &|_, _| true))
}

/// Doubles each stretch's fill, or its cut, until that meets the ground across the deck and at both of its toes.
fn deepen(stations: &mut [Station], side: usize, road: &Road, ground: &Ground, origin: DVec3) -> Result<()> {
    const TAPS: usize = 7;
    let (mut open, width, up) = (Vec::from_iter(1..stations.len()), road.half_width(), [-1.0, 1.0][side]);
    for _ in 0..DOUBLINGS {
        let across = |&at: &usize| -> [DVec3; TAPS] {
            let (from, to) = (stations[at - 1], stations[at].centre);
            let (right, toe) =
                ((to - from.centre).cross(DVec3::Y).normalize_or_zero(), width + from.depths[side] / road.bank_slope());
            [-toe, -width, -width / 2.0, 0.0, width / 2.0, width, toe]
                .map(|away| origin + from.centre.midpoint(to) + away * right)
        };
        let taps = Vec::from_iter(open.iter().flat_map(across));
        let rises = ground
            .nearest(&taps)?
            .into_iter()
            .zip(&taps)
            .map(|(spot, tap)| spot.map_or(0.0, |it| up * (it.position.y - tap.y)));
        let rises = Vec::from_iter(rises);
        let mut each = rises.chunks(TAPS);
        open.retain(|&at| {
            each.next().is_some_and(|rises| rises.iter().any(|&it| it > 0.9 * stations[at - 1].depths[side]))
        });
        open.iter().for_each(|&at| stations[at - 1].depths[side] *= 2.0);
    }
    Ok(())
}

fn stations(road: &Road, voxel: f64) -> Vec<Station> {
    // Shorter stretches than the voxel would show nothing more.
    let (width, depths) = (road.half_width().max(voxel), [road.depth.map_or(road.half_width(), f64::from); 2]);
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
    (0..centres.len()).map(|at| Station { centre: centres[at], mitre: mitre(at).unwrap_or(0.0), depths }).collect()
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
