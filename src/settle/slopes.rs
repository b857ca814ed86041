//! Spot-checks each shader's `lipschitz`. Culling trusts it, so one that is too small would tear the mesh.

use std::collections::HashMap;

use glam::{DAffine3, Vec3};
use xxhash_rust::xxh3::xxh3_64;

use super::sampler;
use crate::backend::{Ball, Evaluator};
use crate::error::{Error, Result, Warning};
use crate::field::Lattice;
use crate::scene::{Code, Kind, Scene, Shape};

/// With fewer, a steep place that fills a thousandth of the bounds could be missed. The bake would then be refused.
const POINTS: u32 = 8192;
/// Below this, `1.41` would not do for √2. Above it, culling's own margin no longer hides the difference.
const ALLOWANCE: f32 = 1.01;
/// Of the larger of a point's coordinates and its values: the rounding of a long function.
const NOISE: f32 = 64.0 * f32::EPSILON;

/// The steepest slope that was seen, and where in the world.
type Steepest = Option<(f32, Vec3)>;

pub(super) struct SlopeCheck<'a> {
    lattice: &'a Lattice,
    time: f32,
    /// The first shape with some code stands for all that share it.
    known: HashMap<u128, Steepest>,
    pub warnings: Vec<Warning>,
}

impl<'a> SlopeCheck<'a> {
    pub fn new(lattice: &'a Lattice, time: f32) -> Self {
        Self { lattice, time, known: HashMap::new(), warnings: Vec::new() }
    }

    /// Takes away each `lipschitz` that the samples contradict.
    pub fn correct(&mut self, shapes: &mut [Shape], parent: DAffine3) -> Result<()> {
        for shape in shapes {
            let Some(first_copy) = shape.copies.instances().first().copied() else { continue };
            let to_world = parent * first_copy.around(shape.placement()).transform;
            self.correct(shape.kind.children_mut(), to_world)?;
            let Kind::Code(code @ Code { lipschitz: Some(promised), .. }) = &shape.kind else { continue };
            let (promised, key) = (*promised, code.hash());
            if !self.known.contains_key(&key) {
                // Whether the bake meets a NaN too is for the bake to say.
                let is_nan = |error: &Error| matches!(error, Error::NotANumber { .. });
                let found =
                    self.steepest(shape, to_world).or_else(|error| if is_nan(&error) { Ok(None) } else { Err(error) });
                self.known.insert(key, found?);
            }
            if let Some((slope, at)) = self.known[&key].filter(|&(slope, _)| slope > ALLOWANCE * promised) {
                let message = format!(
                    "the `lipschitz` of {} is {promised}, but near {:.3?} its slope is at least {slope:.3}. It is baked \
                     without one, which is slower: raise it, or leave it out if the function jumps",
                    shape.label(),
                    at.to_array()
                );
                self.warnings.push(Warning { place: shape.origin.key("lipschitz"), message });
                if let Kind::Code(code) = &mut shape.kind {
                    code.lipschitz = None;
                }
            }
        }
        Ok(())
    }

    /// Each is measured between two points, along the gradient, so it is never more than the true one.
    fn steepest(&self, shape: &Shape, to_world: DAffine3) -> Result<Steepest> {
        let bare = Shape { name: shape.name.clone(), origin: shape.origin.clone(), ..Shape::new(shape.kind.clone()) };
        let field = sampler(&Scene::new().time(self.time).bounds([-1.0; 3], [1.0; 3]).shape(bare))?;
        let from_world = to_world.inverse();
        let places = Vec::from_iter((0..POINTS).map(|index| self.place(index, to_world.translation.as_vec3())));
        let own = |world: Vec3| from_world.transform_point3(world.as_dvec3()).as_vec3();
        let points = Vec::from_iter(places.iter().map(|&(place, _)| own(place)));
        let steps =
            Vec::from_iter(places.iter().map(|&(place, step)| own(place + Vec3::X * step).distance(own(place))));

        let moved =
            |way: &dyn Fn(usize) -> Vec3| Vec::from_iter((0..points.len()).map(|at| points[at] + way(at) * steps[at]));
        let here = values(&*field, &points)?;
        let [x, y, z] = Vec3::AXES.map(|axis| values(&*field, &moved(&|_| axis)));
        let beside = [x?, y?, z?];
        let ends = moved(&|at| (Vec3::from(beside.each_ref().map(|it| it[at])) - here[at]).normalize_or(Vec3::Y));
        let there = values(&*field, &ends)?;
        let slope = |at: usize| {
            let noise = NOISE * points[at].abs().max_element().max(here[at].abs());
            (((there[at] - here[at]).abs() - noise) / points[at].distance(ends[at]), places[at].0)
        };
        Ok((0..points.len()).map(slope).filter(|(slope, _)| slope.is_finite()).max_by(|a, b| a.0.total_cmp(&b.0)))
    }

    /// A point of the bounds, and a step of half a voxel to eight. Every other one is drawn toward the shape's origin,
    /// so that a prop in a wide world gets its share.
    fn place(&self, index: u32, origin: Vec3) -> (Vec3, f32) {
        let chance = |purpose: u32| (xxh3_64(&(8 * index + purpose).to_le_bytes()) >> 40) as f32 / (1 << 24) as f32;
        let (step, [low, high]) = (self.lattice.voxel * (1 << (index / 2 % 5)) as f32 / 2.0, self.lattice.bounds);
        // A shader may be undefined past the bounds.
        let step = step.min((high - low).min_element() / 8.0);
        let (low, high) = (low + step, high - step);
        let anywhere = low + (high - low) * Vec3::from([0, 1, 2].map(chance));
        let share = if index.is_multiple_of(2) { 1.0 } else { libm::exp2f(-10.0 * chance(3)) };
        (origin.max(low).min(high).lerp(anywhere, share), step)
    }
}

/// Of the function as it is. A ball with no radius would have its zeros mended.
fn values(field: &dyn Evaluator, points: &[Vec3]) -> Result<Vec<f32>> {
    let balls = Vec::from_iter(points.iter().map(|&centre| Ball { centre, radius: 1e-20 }));
    Ok(field.ask(&balls)?.iter().map(|range| range.least).collect())
}
