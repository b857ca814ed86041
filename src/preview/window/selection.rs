//! What is selected, and how a point of the surface finds its shape.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use crate::backend::{self, Ball};
use crate::error::Result;
use crate::field::{Lattice, Program, Purpose, Target};
use crate::preview::document::{Address, Draft};
use crate::scene::{Kind, Scene, Shape};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Selection {
    pub address: Address,
    /// One sphere of a list, rather than the whole shape.
    pub sphere: Option<usize>,
}

impl Selection {
    /// What is left of it after an undo or a reload.
    pub fn within(self, draft: &Draft) -> Option<Self> {
        let last = draft.sphere_numbers(&self.address).len().checked_sub(1);
        let sphere = self.sphere.zip(last).map(|(sphere, last)| sphere.min(last));
        draft.shape(&self.address).map(|_| Self { sphere, ..self })
    }

    /// The shape or sphere whose own surface is nearest to the point.
    pub fn at(point: Vec3, draft: &Draft, program: &Program) -> Result<Option<Self>> {
        let shapes = draft.shapes();
        let holds_shapes = |shape: &Shape| matches!(shape.kind, Kind::Group { .. } | Kind::Variants { .. });
        // A morph's surface is neither of its shapes', so it is picked as a whole. A trail or an imprint has none.
        let has_surface = |(address, shape): &&(Address, &Shape)| {
            !holds_shapes(shape)
                && !shape.kind.presses()
                && draft.lineage(&address[..address.len() - 1]).all(holds_shapes)
        };
        let near = program.copies_at(point).into_par_iter();
        let near =
            near.filter_map(|(ordinal, local, unit)| Some((shapes.get(ordinal).filter(has_surface)?, local, unit)));
        let measure = |((address, shape), local, unit): (&(Address, &Shape), Vec3, f32)| {
            let (distance, sphere) = match &shape.kind {
                Kind::Metaballs { spheres, .. } => nearest_sphere(spheres, local),
                _ => (own_distance(shape, local, &draft.scene, &program.lattice)?, None),
            };
            Ok((distance.abs() * unit, Self { address: address.clone(), sphere }))
        };
        let measured: Vec<(f32, Self)> = near.map(measure).collect::<Result<_>>()?;
        Ok(measured.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, selection)| selection))
    }
}

/// From the space within the shape at this address. The empty address is the world.
pub(super) fn to_world(draft: &Draft, address: &[usize]) -> Affine3A {
    draft
        .lineage(address)
        .map(|shape| shape.placement().transform)
        .fold(DAffine3::IDENTITY, |outer, inner| outer * inner)
        .as_affine3a()
}

fn nearest_sphere(spheres: &[[f32; 4]], point: Vec3) -> (f32, Option<usize>) {
    let distances = spheres.iter().map(|&sphere| Vec4::from(sphere)).map(|it| (point.distance(it.xyz()) - it.w).abs());
    distances.zip((0..).map(Some)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f32::INFINITY, None))
}

/// Runs the shape's own WGSL, at a point of its own space.
fn own_distance(shape: &Shape, point: Vec3, whole: &Scene, lattice: &Lattice) -> Result<f32> {
    let unplaced =
        Shape { copies: Default::default(), ..shape.clone() }.position([0.0; 3]).rotation([0.0; 3]).scale([1.0; 3]);
    let [min, max] = lattice.walls;
    let scene = Scene { materials: whole.materials.clone(), ..Scene::new() }.time(whole.settings.time);
    let scene = scene.voxel(lattice.voxel).tolerance(lattice.voxel).bounds(min.into(), max.into());
    let evaluator =
        backend::on_cpu(Arc::new(Program::new(&scene.shape(unplaced), Purpose::Asking, Target::CPU, None)?))?;
    Ok(evaluator.ask(&[Ball { centre: point, radius: 0.0 }])?.first().map_or(f32::INFINITY, |range| range.least))
}
