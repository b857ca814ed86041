//! What must be sampled before a field is made: where scattered and dropped copies stand, how roads and drifts lie, whether each `lipschitz`
//! holds, and whether the ground fits the bounds.
//!
//! The CPU backend answers, whichever one bakes, so the results are the same on every device and in every shard.

mod darts;
mod drift;
mod ground;
mod nearest;
mod peaks;
mod road;
mod scatter;
mod slopes;

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec3};

use self::ground::{Ground, Spot};
pub(crate) use self::nearest::nearest_shapes;
use crate::backend::{self, Evaluator};
use crate::error::{Result, Warning};
use crate::field::{Lattice, Memo, Program, Purpose, Target, few};
use crate::scene::{Code, Instance, Kind, Landing, Scene, Shape};

/// A scene that has passed its checks, and whose copies all have their places.
pub(crate) struct Settled<'a> {
    pub scene: Cow<'a, Scene>,
    warnings: Vec<Warning>,
}

impl<'a> Settled<'a> {
    pub fn new(scene: &'a Scene, memo: Option<&Memo>) -> Result<Self> {
        scene.validate()?;
        let mut unsettled = Vec::new();
        list_unsettled(&scene.shapes, &mut Vec::new(), &mut unsettled);
        let mut settled = Self { scene: Cow::Borrowed(scene), warnings: Vec::new() };
        for address in unsettled {
            let shape = Site::new(&settled.scene, &address, memo).settle(&mut settled.warnings)?;
            let shapes = address[1..].iter().fold(&mut settled.scene.to_mut().shapes[address[0]], |parent, &index| {
                &mut parent.kind.children_mut()[index]
            });
            *shapes = shape;
        }
        Ok(settled)
    }

    /// For a bake or for questions, which unlike a picture rely on the slope bounds. Also gives the lattice.
    pub fn checked(scene: &'a Scene, memo: Option<&Memo>) -> Result<(Self, Lattice)> {
        let mut settled = Self::new(scene, memo)?;
        let lattice = Lattice::new(&settled.scene)?;
        if scene.all_shapes().iter().any(|it| matches!(it.kind, Kind::Code(Code { lipschitz: Some(_), .. }))) {
            settled.warnings.extend(few(slopes::correct(settled.scene.to_mut(), &lattice)?.into_iter()));
        }
        settled.warnings.extend(peaks::warnings(&settled.scene, &lattice)?);
        Ok((settled, lattice))
    }

    /// The same shapes in the same places, with other settings.
    pub fn with(&self, change: impl FnOnce(Scene) -> Scene) -> Result<Settled<'static>> {
        let scene = change(self.scene.clone().into_owned());
        scene.validate().map(|()| Settled { scene: Cow::Owned(scene), warnings: self.warnings.clone() })
    }

    pub fn program(&self, purpose: Purpose, target: Target, memo: Option<&Memo>) -> Result<Program> {
        let mut program = Program::new(&self.scene, purpose, target, memo)?;
        program.warnings.extend_from_slice(&self.warnings);
        Ok(program)
    }
}

/// For a few thousand points, on which a finer index would cost more than it saves.
fn sampler(scene: &Scene) -> Result<Box<dyn Evaluator>> {
    backend::on_cpu(Arc::new(Program::new(scene, Purpose::Asking, Target { coarseness: 16.0, ..Target::CPU }, None)?))
}

/// The addresses of the shapes that are scattered, dropped or follow the ground, each after those within it.
fn list_unsettled(shapes: &[Shape], address: &mut Vec<usize>, found: &mut Vec<Vec<usize>>) {
    for (index, shape) in shapes.iter().enumerate() {
        address.push(index);
        list_unsettled(shape.kind.children(), address, found);
        if shape.copies.scatter.is_some() || shape.copies.landing.flatten().is_some() || shape.kind.follows_ground() {
            found.push(address.clone());
        }
        address.pop();
    }
}

/// A shape that is to be settled, and what is around it.
struct Site<'a> {
    scene: &'a Scene,
    address: &'a [usize],
    shape: &'a Shape,
    /// From its parent's space. Only groups without copies hold a shape that is dropped.
    to_world: DAffine3,
    landing: Option<Landing>,
    memo: Option<&'a Memo>,
}

impl<'a> Site<'a> {
    fn new(scene: &'a Scene, address: &'a [usize], memo: Option<&'a Memo>) -> Self {
        let (mut shape, mut to_world) = (&scene.shapes[address[0]], DAffine3::IDENTITY);
        for &index in &address[1..] {
            (to_world, shape) = (to_world * shape.placement().transform, &shape.kind.children()[index]);
        }
        let landing = shape.landing(address.iter().all(|&index| index == 0));
        Self { scene, address, shape, to_world, landing, memo }
    }

    fn settle(&self, warnings: &mut Vec<Warning>) -> Result<Shape> {
        let (mut shape, copies) = (self.shape.clone(), &self.shape.copies);
        match &mut shape.kind {
            Kind::Road(road) => road.stations = road::survey(self, road)?.into(),
            Kind::SandDrift(drift) => {
                let (surface, centre) = drift::surface(self, drift, warnings)?;
                (drift.surface, shape.position) = (Some(surface), centre);
            }
            _ => {}
        }
        let mut instances = match &copies.scatter {
            Some(scatter) => copies.multiplied(&scatter::rows(self, scatter, warnings)?),
            None => copies.instances().to_vec(),
        };
        if let Some(landing) = self.landing {
            let missed = match &mut shape.kind {
                Kind::Metaballs { spheres, .. } if !copies.are_given() => self.drop_spheres(spheres, landing)?,
                _ => self.drop_copies(&mut instances, landing)?,
            };
            let message = format!(
                "{missed} of the copies of {} have no ground to `drop` onto, and stay where they are",
                shape.label()
            );
            warnings.extend((missed > 0).then(|| Warning { place: shape.origin.key("drop"), message }));
        }
        shape.copies.settled = Some(instances.into());
        Ok(shape)
    }

    /// The point of a copy that comes to rest on the ground, in the world: the shape's origin, less its own height.
    fn foot(&self, copy: &Instance) -> DVec3 {
        let [x, y, z] = self.shape.position;
        // A lone shape has no other height to fall from.
        let foot = Vec3::new(x, if self.shape.copies.are_given() { 0.0 } else { y }, z);
        (self.to_world * copy.transform).transform_point3(foot.as_dvec3())
    }

    /// Returns how many found no ground.
    fn drop_copies(&self, copies: &mut [Instance], landing: Landing) -> Result<usize> {
        let feet = Vec::from_iter(copies.iter().map(|copy| self.foot(copy)));
        let (spots, from_world) = (self.land(&feet)?, self.to_world.inverse());
        for ((copy, foot), spot) in copies.iter_mut().zip(feet).zip(&spots) {
            let Some(Spot { position, normal }) = *spot else { continue };
            let up = DVec3::Y.lerp(normal, landing.tilt.into()).normalize_or(DVec3::Y);
            let rested = DAffine3::from_rotation_translation(
                DQuat::from_rotation_arc(DVec3::Y, up),
                position - f64::from(landing.sink) * DVec3::Y,
            );
            copy.transform = from_world * rested * DAffine3::from_translation(-foot) * self.to_world * copy.transform;
        }
        Ok(spots.iter().filter(|spot| spot.is_none()).count())
    }

    /// Each centre comes to rest on the ground. Returns how many found none.
    fn drop_spheres(&self, spheres: &mut Arc<[[f32; 4]]>, landing: Landing) -> Result<usize> {
        let to_world = self.to_world * self.shape.placement().transform;
        let centres = spheres.iter().map(|sphere| to_world.transform_point3(Vec3::from_slice(sphere).as_dvec3()));
        let (spots, from_world) = (self.land(&Vec::from_iter(centres))?, to_world.inverse());
        let rested = |(&sphere, spot): (&[f32; 4], &Option<Spot>)| {
            let centre =
                spot.map(|spot| from_world.transform_point3(spot.position - f64::from(landing.sink) * DVec3::Y));
            centre.map_or(sphere, |centre| centre.as_vec3().extend(sphere[3]).into())
        };
        *spheres = spheres.iter().zip(&spots).map(rested).collect();
        Ok(spots.iter().filter(|spot| spot.is_none()).count())
    }

    /// Scattered copies fall from the top, and listed ones from where they are.
    fn land(&self, feet: &[DVec3]) -> Result<Vec<Option<Spot>>> {
        if feet.is_empty() {
            return Ok(Vec::new());
        }
        let ground = Ground::before(self, feet)?;
        if self.shape.copies.scatter.is_some() { ground.highest(feet) } else { ground.nearest(feet) }
    }
}
