//! Bakes signed distance fields into watertight, measured terrain meshes.

mod backend;
mod error;
mod field;
mod scene;

pub use backend::{Adapter, Backend, adapters};
pub use error::{Error, Place, Warning};
pub use scene::{Edges, Noise, Op, Scene, Shape};
