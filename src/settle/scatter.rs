//! Chooses a scatter's copies: darts in its region that land where they may.

use glam::{DVec2, DVec3, Vec2};

use super::Site;
use super::darts::{self, Board, Dart};
use super::ground::{Ground, Spot};
use crate::error::{Result, Warning};
use crate::scene::{Amount, Image, Instance, Placement, Scatter};

/// A count gives up after a batch of darts of which fewer than one in this many stays.
const PATIENCE: usize = 500;
/// The least batch. With fewer darts, a small patch of fit ground could be missed altogether.
const LEAST_BATCH: usize = 1 << 15;
/// A density may fall short by this share without a warning, since a few squares are always unlucky.
const SHORTFALL: f64 = 0.05;
/// The most of an avoided material that a copy may stand on. It is half at the middle of a blend.
const AVOIDED_SHARE: f32 = 0.25;
/// Only a region that is a long, thin strip could have this many within the limit on copies.
const MAX_SQUARES: f64 = 4e6;

struct Spread<'a> {
    site: &'a Site<'a>,
    scatter: &'a Scatter,
    corners: [DVec2; 2],
    ground: Option<Ground>,
}

/// The copies before they are repeated, mirrored and dropped.
pub(super) fn rows(site: &Site<'_>, scatter: &Scatter, warnings: &mut Vec<Warning>) -> Result<Vec<Instance>> {
    let corners = scatter.corners(site.scene.settings.bounds).unwrap_or_default().map(|it| Vec2::from(it).as_dvec2());
    let mut spread = Spread { site, scatter, corners, ground: None };
    spread.ground = site.landing.map(|_| Ground::before(site, &spread.outline())).transpose()?;

    let (key, darts, wanted) = match scatter.amount {
        Amount::Count(count) => ("count", spread.by_count(count as usize)?, count as usize),
        Amount::Density(density) => {
            if darts::squares(density.into(), corners) > MAX_SQUARES {
                return Err(scatter
                    .origin
                    .key("region")
                    .too_large("the `region` is too long and thin for a `density`: give a `count`"));
            }
            let (thrown, lacking) = darts::by_density(scatter.seed, density.into(), scatter.spacing.into(), corners);
            let (darts, shortfall) = (spread.fit(&thrown)?, lacking as f64 / thrown.len().max(1) as f64);
            let more = if shortfall > SHORTFALL { (darts.len() as f64 * shortfall).ceil() as usize } else { 0 };
            let wanted = (darts.len() + more).max(1);
            ("density", darts, wanted)
        }
    };
    if darts.len() < wanted {
        let message = format!(
            "the scatter of {} placed {} of the {wanted} copies that its `{key}` asks for: there is no room for more \
             within its `region` at its `spacing`, on ground that it may stand on",
            site.shape.label(),
            darts.len()
        );
        warnings.push(Warning { place: scatter.origin.key(key), message });
    }
    Ok(darts.into_iter().map(|dart| spread.copy(dart)).collect())
}

impl Spread<'_> {
    /// Points of the world whose box holds the feet of all copies.
    fn outline(&self) -> Vec<DVec3> {
        let reach = DVec3::from(self.site.shape.position.map(f64::from)).length() * f64::from(self.scatter.scale[1]);
        let [min, max] = self.corners.map(|corner| DVec3::new(corner.x, 0.0, corner.y));
        let corner = |index: u32| DVec3::select([1, 2, 4].map(|bit| index & bit != 0).into(), max + reach, min - reach);
        (0..8).map(|index| self.site.to_world.transform_point3(corner(index))).collect()
    }

    fn by_count(&self, count: usize) -> Result<Vec<Dart>> {
        let ([min, max], mut board) = (self.corners, Board::new(self.scatter.spacing.into()));
        let (mut darts, mut thrown) = (Vec::new(), 0);
        while darts.len() < count {
            let (before, batch) = (darts.len(), if thrown == 0 { 2 * count } else { count.max(LEAST_BATCH) });
            let throw = |number: usize| Dart::thrown(self.scatter.seed, [number as i64, 0, 0], min, max - min);
            let hopeful = Vec::from_iter((thrown..thrown + batch).map(throw).filter(|dart| board.has_room(dart.place)));
            darts.extend(self.fit(&hopeful)?.into_iter().filter(|dart| board.stick(dart.place)).take(count - before));
            // What is still missing counts too, so that a few copies may look for long.
            if thrown > 0 && (darts.len() - before) * PATIENCE < batch.min((count - before) * PATIENCE / 16 + 1) {
                break;
            }
            thrown += batch;
        }
        Ok(darts)
    }

    /// Those that the mask and the ground allow.
    fn fit(&self, darts: &[Dart]) -> Result<Vec<Dart>> {
        let Scatter { mask, slope, height, avoid, .. } = self.scatter;
        let is_unmasked =
            |dart: &Dart| mask.as_ref().is_none_or(|mask| dart.chance("mask") < self.pixel(mask, dart.place));
        let darts = Vec::from_iter(darts.iter().copied().filter(is_unmasked));
        let Some(ground) = &self.ground else { return Ok(darts) };

        let spots = ground.highest(&Vec::from_iter(darts.iter().map(|&dart| self.site.foot(&self.copy(dart)))))?;
        let is_in = |range: &Option<[f32; 2]>, value: f64| {
            range.is_none_or(|[low, high]| (low..=high).contains(&(value as f32)))
        };
        let suits = |spot: &Spot| {
            is_in(height, spot.position.y) && is_in(slope, libm::acos(spot.normal.y.clamp(0.0, 1.0)).to_degrees())
        };
        let landed = darts.into_iter().zip(spots).filter_map(|(dart, spot)| Some((dart, spot.filter(suits)?)));
        let (darts, spots): (Vec<Dart>, Vec<Spot>) = landed.unzip();
        if avoid.is_empty() {
            return Ok(darts);
        }
        let shares = darts.into_iter().zip(ground.shares(&spots, avoid)?);
        Ok(shares.filter(|&(_, share)| share <= AVOIDED_SHARE).map(|(dart, _)| dart).collect())
    }

    fn pixel(&self, mask: &Image, place: DVec2) -> f64 {
        let ([min, max], size) = (self.corners, DVec2::new(mask.grid.columns as f64, mask.grid.rows() as f64));
        let at = ((place - min) / (max - min) * size).min(size - 1.0).as_usizevec2();
        mask.grid.value(at.y * mask.grid.columns + at.x).into()
    }

    fn copy(&self, dart: Dart) -> Instance {
        let Scatter { scale, turn, height, .. } = *self.scatter;
        let pick =
            |[low, high]: [f32; 2], purpose| (f64::from(low) + f64::from(high - low) * dart.chance(purpose)) as f32;
        let y = height.filter(|_| self.ground.is_none()).map_or(0.0, |range| pick(range, "y"));
        let rotation =
            [(0, "rx"), (1, "ry"), (2, "rz")].map(|(axis, purpose)| pick(turn.map(|end| end[axis]), purpose));
        let placement = Placement::at([dart.place.x as f32, y, dart.place.y as f32]).rotation(rotation);
        placement.scale([pick(scale, "scale"); 3]).instance((dart.chance("variant") * f64::from(u32::MAX)) as u32)
    }
}
