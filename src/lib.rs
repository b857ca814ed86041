//! Bakes signed distance fields into watertight, measured terrain meshes.
//!
//! A [`Scene`] folds shapes into one field. A [`Baker`] cuts its surface into tiles, meshes each at
//! several levels of detail, and measures every mesh against the field. Any mix of levels is watertight.
//!
//! ```no_run
//! use dunebake::{Backend, Baker, Scene};
//!
//! let scene = Scene::load("desert.toml")?;
//! let baked = Baker::new(Backend::Auto)?.bake(&scene)?;
//! baked.write_glb("desert.glb")?;
//! # Ok::<(), dunebake::Error>(())
//! ```
//!
//! [`Baked::tiles`] has the plain arrays, and a [`Field`] answers questions that need no mesh.
//! Space is glTF's: metres, right-handed, +Y up. The field is negative inside the solid.

mod backend;
mod bake;
pub mod build;
mod digest;
mod error;
mod export;
mod field;
mod geometry;
mod mesh;
mod output;
mod parallel;
#[cfg(feature = "preview")]
pub mod preview;
mod scene;
mod settle;
#[cfg(feature = "watch")]
mod watch;

pub use backend::{Adapter, Backend, adapters};
pub use bake::{
    Baked, Baker, Cache, Chunk, Estimate, Field, Hit, Job, LevelReport, Live, Progress, Ray, Report, Tree, Update, Work,
};
pub use error::{Error, Place, Warning};
pub use export::{ShaderLanguage, Tile, merge};
pub use mesh::{Mesh, Textures};
pub use output::Writer;
pub use scene::{
    Channel, Dunes, Edges, Engine, Export, HeightFile, Landing, Mandelbulb, Map, Material, Noise, Op, Placement, Road,
    Sample, SandDrift, Scatter, Scene, Shape, ShapeId, Swing, Trail, Zone,
};
#[cfg(feature = "watch")]
pub use watch::Watch;

/// No lock here guards anything that a panic could leave half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
