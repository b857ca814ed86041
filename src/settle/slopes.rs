//! Spot-checks each shader's `lipschitz`. Culling trusts it, so one that is too small would tear the mesh.

use std::collections::BTreeMap;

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
/// Of each function. With more, each would get too few points to tell anything.
const MOST_PLACEMENTS: usize = 32;

struct SlopeCheck<'a> {
    lattice: &'a Lattice,
    time: f32,
}

/// A shape that has some code, and where all that have it stand.
type Uses = BTreeMap<u64, (Shape, Vec<DAffine3>)>;

/// Takes away each `lipschitz` that the samples contradict, and warns of it.
pub(super) fn correct(scene: &mut Scene, lattice: &Lattice) -> Result<Vec<Warning>> {
    let (check, mut uses) = (SlopeCheck { lattice, time: scene.settings.time }, Uses::new());
    list_uses(&scene.shapes, &[DAffine3::IDENTITY], &mut uses);
    let mut steepest = BTreeMap::new();
    for (key, (shape, placements)) in uses {
        match check.steepest(shape, &some_of(&placements)) {
            // Whether the bake meets it too is for the bake to say.
            Err(Error::NotANumber { .. }) => {}
            found => steepest.extend(found?.map(|found| (key, found))),
        }
    }
    let mut warnings = Vec::new();
    drop_contradicted(&mut scene.shapes, &steepest, &mut warnings);
    Ok(warnings)
}

fn list_uses(shapes: &[Shape], parents: &[DAffine3], uses: &mut Uses) {
    for shape in shapes.iter().filter(|shape| matches!(shape.kind, Kind::Code(_)) || !shape.kind.children().is_empty())
    {
        let own =
            Vec::from_iter(some_of(&shape.copies.instances()).iter().map(|it| it.around(shape.placement()).transform));
        let all = some_of(&Vec::from_iter(parents.iter().flat_map(|&parent| own.iter().map(move |&own| parent * own))));
        list_uses(shape.kind.children(), &all, uses);
        if let Kind::Code(code @ Code { lipschitz: Some(_), .. }) = &shape.kind {
            let bare =
                || Shape { name: shape.name.clone(), origin: shape.origin.clone(), ..Shape::new(shape.kind.clone()) };
            uses.entry(code.hash()).or_insert_with(|| (bare(), Vec::new())).1.extend(all);
        }
    }
}

fn some_of<T: Copy>(all: &[T]) -> Vec<T> {
    all.iter().copied().step_by(all.len().div_ceil(MOST_PLACEMENTS).max(1)).collect()
}

fn drop_contradicted(shapes: &mut [Shape], steepest: &BTreeMap<u64, (f32, Vec3)>, warnings: &mut Vec<Warning>) {
    for shape in shapes {
        drop_contradicted(shape.kind.children_mut(), steepest, warnings);
        let label = shape.label();
        if let Kind::Code(code) = &mut shape.kind
            && let Some(&(slope, at)) = steepest.get(&code.hash())
            && let Some(promised) = code.lipschitz.take_if(|promised| slope > ALLOWANCE * *promised)
        {
            let message = format!(
                "the `lipschitz` of {label} is {promised}, but near {:.3?} its slope is at least {slope:.3}. It is \
                 baked without one, which is slower: raise it, or leave it out if the function jumps",
                at.to_array()
            );
            warnings.push(Warning { place: shape.origin.key("lipschitz"), message });
        }
    }
}

impl SlopeCheck<'_> {
    /// The steepest slope that is seen, and where in the world. Each is measured between two points, along the
    /// gradient, so it is never more than the true one.
    fn steepest(&self, bare: Shape, placements: &[DAffine3]) -> Result<Option<(f32, Vec3)>> {
        let field = sampler(&Scene::new().time(self.time).bounds([-1.0; 3], [1.0; 3]).shape(bare))?;
        let (mut places, mut points, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        let each = POINTS / placements.len().max(1) as u32;
        for (first, to_world) in (0..).step_by(each as usize).zip(placements) {
            let from_world = to_world.inverse();
            let own = |world: Vec3| from_world.transform_point3(world.as_dvec3()).as_vec3();
            for (place, step) in (first..first + each).map(|index| self.place(index, to_world.translation.as_vec3())) {
                places.push(place);
                points.push(own(place));
                steps.push(own(place + Vec3::X * step).distance(own(place)));
            }
        }
        let moved =
            |way: &dyn Fn(usize) -> Vec3| Vec::from_iter((0..points.len()).map(|at| points[at] + way(at) * steps[at]));
        let here = values(&*field, &points)?;
        let [x, y, z] = Vec3::AXES.map(|axis| values(&*field, &moved(&|_| axis)));
        let beside = [x?, y?, z?];
        let ends = moved(&|at| (Vec3::from(beside.each_ref().map(|it| it[at])) - here[at]).normalize_or(Vec3::Y));
        let there = values(&*field, &ends)?;
        let slope = |at: usize| {
            let noise = NOISE * points[at].abs().max_element().max(here[at].abs());
            (((there[at] - here[at]).abs() - noise) / points[at].distance(ends[at]), places[at])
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
