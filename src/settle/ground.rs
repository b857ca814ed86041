//! The field that copies are dropped onto.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::Site;
use crate::backend::{self, Ball, Evaluator, Paint, Project, Trace};
use crate::error::Result;
use crate::field::{Lattice, Program, Purpose, Target, power_of_two_below};
use crate::scene::{Kind, Scene, Settings, Shape};

/// Keeps the lattice within its limit, however far from the origin the copies are.
const MOST_VOXELS_FROM_ORIGIN: f32 = (1 << 17) as f32;

pub(super) struct Ground {
    program: Arc<Program>,
    evaluator: Box<dyn Evaluator>,
}

/// A point of the ground.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub position: DVec3,
    pub normal: DVec3,
}

impl Ground {
    /// Of the shapes before a site's, under and over some points, from the bottom of the bounds to their top.
    pub fn before(site: &Site<'_>, points: &[DVec3]) -> Result<Self> {
        let Scene { settings, shapes, .. } = site.scene;
        let Settings { voxel, bounds, time, origin, .. } = settings.clone();
        let settings = Settings { voxel, bounds, time, origin, occlusion: Some(0.0), ..Settings::default() };
        let mut scene = Scene { settings, shapes: before(shapes, site.address), ..site.scene.materials_alone() };

        let Lattice { voxel, bounds: [low, high], .. } = Lattice::new(&scene)?;
        let corner = |y: f32, pick: fn(DVec3, DVec3) -> DVec3| {
            points.iter().copied().reduce(pick).unwrap_or_default().as_vec3().with_y(y)
        };
        let [min, max] = [corner(low.y, DVec3::min), corner(high.y, DVec3::max)];
        // A power of two makes each ray's stops exact, wherever the bounds begin.
        let voxel = power_of_two_below(voxel.max(min.abs().max(max.abs()).max_element() / MOST_VOXELS_FROM_ORIGIN));
        let [min, max] = [(min / voxel).floor() - 1.0, (max / voxel).ceil() + 1.0].map(|corner| corner * voxel);
        scene = scene.voxel(voxel).bounds(min.into(), max.into());

        // Few points are asked about, so a finer index would cost more than it saves.
        let program =
            Arc::new(Program::new(&scene, Purpose::Baking, Target { coarseness: 4.0, ..Target::CPU }, site.memo)?);
        Ok(Self { evaluator: backend::on_cpu(Arc::clone(&program))?, program })
    }

    /// The highest ground over or under each point.
    pub fn highest(&self, points: &[DVec3]) -> Result<Vec<Option<Spot>>> {
        self.with_normals(&self.below(points.iter().map(|point| point.as_vec3().with_y(f32::INFINITY)))?)
    }

    /// The height of the floor at each place: the ground that rises from the bottom of the bounds, under any arch or roof.
    /// It is minus infinity where there is none, and infinity where it passes the top.
    ///
    /// Strides are the field's own values, so a low cave under rough ground may be passed over. They end on multiples of the
    /// voxel, so a height does not depend on the shapes far below it.
    pub fn floors(&self, points: &[DVec3]) -> Result<Vec<f64>> {
        let ([low, high], voxel) = (self.program.lattice.walls, self.program.lattice.voxel);
        let (bottom, top) = ((low.y / voxel).ceil() as i32, (high.y / voxel).floor() as i32);
        // The highest stop in the solid, and the lowest above that in the air, each with its value.
        let mut brackets = vec![[(bottom - 1, -voxel), (top + 1, voxel)]; points.len()];
        loop {
            let next = |&[(solid, depth), (air, _)]: &[(i32, f32); 2]| match air > top {
                true => solid.saturating_add((-0.8 * depth / voxel).max(1.0) as i32).min(top),
                false => solid.midpoint(air),
            };
            let open = Vec::from_iter((0..points.len()).filter(|&at| brackets[at][1].0 - brackets[at][0].0 > 1));
            if open.is_empty() {
                break;
            }
            let ball = |&at: &usize| Ball {
                centre: points[at].as_vec3().with_y(next(&brackets[at]) as f32 * voxel),
                radius: 0.0,
            };
            let ranges = self.evaluator.ask(&Vec::from_iter(open.iter().map(ball)))?;
            for (at, range) in open.into_iter().zip(ranges) {
                brackets[at][usize::from(range.least >= 0.0)] = (next(&brackets[at]), range.least);
            }
        }
        let height = |[(solid, below), (air, above)]: [(i32, f32); 2]| match (solid < bottom, air > top) {
            (true, _) => f64::NEG_INFINITY,
            (_, true) => f64::INFINITY,
            _ => (f64::from(solid) + f64::from(below / (below - above))) * f64::from(voxel),
        };
        Ok(brackets.into_iter().map(height).collect())
    }

    /// The ground that each point would fall onto, or if it is buried, that which it would rise to.
    pub fn nearest(&self, points: &[DVec3]) -> Result<Vec<Option<Spot>>> {
        let [low, high] = self.program.lattice.walls;
        let (points, pace) =
            (Vec::from_iter(points.iter().map(|it| it.as_vec3().clamp(low, high))), self.program.lattice.voxel / 2.0);
        let starts = Vec::from_iter(points.iter().map(|point| point.with_y((point.y / pace).ceil() * pace)));
        let values = self.evaluator.ask(&Vec::from_iter(starts.iter().map(|&centre| Ball { centre, radius: 0.0 })))?;
        let is_buried = |index: usize| values[index].least < 0.0;
        let mut hits = self.below(
            (0..).zip(&starts).map(|(index, &start)| if is_buried(index) { start.with_y(high.y) } else { start }),
        )?;

        // From the top down, a buried point takes each floor that is still above it.
        let mut open = Vec::from_iter((0..starts.len()).filter(|&index| is_buried(index)));
        while !open.is_empty() {
            let under = |hit: Vec3| hit.with_y(((hit.y / pace).ceil() - 1.0) * pace);
            let next = self.below(open.iter().map(|&index| hits[index].map_or(starts[index].with_y(low.y), under)))?;
            let lower =
                open.iter().zip(next).filter(|&(&index, next)| next.is_some_and(|next| next.y > starts[index].y));
            open = Vec::from_iter(lower.map(|(&index, next)| {
                hits[index] = next;
                index
            }));
        }
        self.with_normals(&hits)
    }

    /// For each spot, the share of some materials.
    pub fn shares(&self, spots: &[Spot], names: &[String]) -> Result<Vec<f32>> {
        let (materials, footprint) = (&self.program.look.materials, self.program.lattice.voxel);
        let job = |spot: &Spot| Paint { position: spot.position.as_vec3(), normal: spot.normal.as_vec3(), footprint };
        let coats = self.evaluator.ask(&Vec::from_iter(spots.iter().map(job)))?;
        let is_named = Vec::from_iter(materials.iter().map(|(name, _)| f32::from(names.contains(name))));
        Ok(coats
            .iter()
            .map(|coat| coat.shares().zip(&is_named).map(|(weight, is_named)| weight * is_named).sum())
            .collect())
    }

    fn below(&self, starts: impl Iterator<Item = Vec3>) -> Result<Vec<Option<Vec3>>> {
        let [low, high] = self.program.lattice.walls;
        let ray = |start: Vec3| {
            let origin = start.clamp(low, high);
            Trace { origin, direction: Vec3::NEG_Y, start: 0.0, end: origin.y - low.y }
        };
        let rays = Vec::from_iter(starts.map(ray));
        let depths = self.evaluator.march(&rays)?;
        Ok(rays.iter().zip(depths).map(|(ray, depth)| Some(ray.origin + ray.direction * depth?)).collect())
    }

    fn with_normals(&self, hits: &[Option<Vec3>]) -> Result<Vec<Option<Spot>>> {
        let mut feet =
            self.evaluator.ask(&Vec::from_iter(hits.iter().flatten().copied().map(Project::in_place)))?.into_iter();
        let spot =
            |hit: &Option<Vec3>| Some(Spot { position: (*hit)?.as_dvec3(), normal: feet.next()?.normal.as_dvec3() });
        Ok(hits.iter().map(spot).collect())
    }
}

/// All that comes before an address. The groups that hold it are cut short there.
fn before(shapes: &[Shape], address: &[usize]) -> Vec<Shape> {
    let Some((&index, within)) = address.split_first() else { return Vec::new() };
    let mut earlier = shapes[..index].to_vec();
    if let Kind::Group { shapes: children } = &shapes[index].kind {
        let children = before(children, within);
        let is_empty = children.is_empty();
        earlier.extend((!is_empty).then(|| Shape { kind: Kind::Group { shapes: children }, ..shapes[index].clone() }));
    }
    earlier
}
