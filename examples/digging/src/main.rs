//! Digs under a ball in a running game. It has no window, so it prints where the ball is.
//!
//!     cargo run            # in this folder
//!     cargo run -- my.save # goes on where the last run with that file ended

use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use dunebake::{Backend, Baker, Export, Noise, Op, Scene, Shape, Update};
use rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder, TriMeshFlags, Vector};

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES_A_DIG: u32 = 45;
const DIGS: u32 = 8;

/// Small tiles and a short reach of occlusion, so that a dig rebakes little.
fn level() -> Scene {
    let scene = Scene::new().voxel(0.25).tile(4.0).occlusion(1.0).bounds([-32.0, -32.0, -32.0], [32.0, 8.0, 32.0]);
    scene.shape(Shape::terrain(0.0, [Noise::new(30.0, 1.0).octaves(3)])).export(Export::new().collider(0.1))
}

#[derive(Default)]
struct Ground(HashMap<[i32; 3], ColliderHandle>);

impl Ground {
    /// All within one frame, so that nothing falls through a seam. A renderer would swap `tile.levels` here too.
    fn apply(&mut self, update: &Update, world: &mut PhysicsWorld) -> Result<(), Box<dyn Error>> {
        for index in update.removed.iter().chain(update.tiles.iter().map(|tile| &tile.index)) {
            self.0.remove(index).and_then(|old| world.remove_collider(old));
        }
        for (index, mesh) in update.tiles.iter().filter_map(|tile| Some((tile.index, tile.collider.as_ref()?))) {
            let vertices = mesh.positions.iter().map(|&position| position.into()).collect();
            let triangles = mesh.indices.as_chunks().0.to_vec();
            let collider = ColliderBuilder::trimesh_with_flags(vertices, triangles, TriMeshFlags::FIX_INTERNAL_EDGES)?;
            self.0.insert(index, world.insert_collider(collider, None));
        }
        world.wake_up_all(true);
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (save, level) = (std::env::args_os().nth(1).map(PathBuf::from), level());
    // One core is left to the game.
    let baker = Baker::new(Backend::Auto)?.threads((std::thread::available_parallelism()?.get() - 1).max(1));
    let mut live = match save.as_ref().filter(|save| save.exists()) {
        Some(save) => baker.job(&level).live_from(save)?,
        None => baker.job(&level).live()?,
    };

    // The loading screen lasts only until the nearest tiles are there.
    let (mut world, mut ground) = (PhysicsWorld::new(), Ground::default());
    while ground.0.len() < 16
        && let Some(update) = live.wait()?
    {
        ground.apply(&update, &mut world)?;
    }
    let body = RigidBodyBuilder::dynamic().translation(Vector::new(0.0, 3.0, 0.0)).ccd_enabled(true);
    let (ball, _) = world.insert(body, ColliderBuilder::ball(0.4));

    for frame in 1..=(DIGS + 2) * FRAMES_A_DIG {
        let (start, [x, y, z]) = (Instant::now(), world.bodies[ball].translation().into());
        live.focus([x, y, z]);
        if frame % FRAMES_A_DIG == 0 {
            println!("{:4.1} s: the ball is at a height of {y:.1} m", (frame * FRAME).as_secs_f32());
            if (2..=DIGS + 1).contains(&(frame / FRAMES_A_DIG)) {
                live.add(Shape::sphere(1.0).position([x, y - 0.4, z]).blend(0.2).op(Op::Subtract));
            }
        }
        while let Some(update) = live.poll()? {
            ground.apply(&update, &mut world)?;
        }
        world.step();
        std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
    }
    Ok(save.map_or(Ok(()), |save| live.save(save))?)
}
