//! Turns a scene into one WGSL function, the buffers that it reads, and the lattice to sample it on.
//!
//! ```text
//! shapes ──▶ form ──▶ flatten ──▶ steps ──┬──▶ compose ──▶ WGSL
//!                                         └──▶ prune ────▶ a list of steps for each cell
//! ```
//!
//! The formulas are in `shaders/`. Only ground that has no end, and which kinds of shape occur, become code. All else
//! is data, so most edits compile nothing, and a sample pays only for what is near it.

mod code;
mod compose;
mod dent;
mod extent;
mod flatten;
mod form;
mod influence;
mod lattice;
pub(crate) mod look;
mod precision;
mod program;
mod prune;
mod step;
mod surprise;
mod thin;

use glam::{DVec3, Vec3};

pub(crate) use extent::has_end;
#[cfg(feature = "preview")]
pub(crate) use extent::own_box;
pub(crate) use lattice::{Lattice, Region, power_of_two_below};
pub(crate) use look::{Look, Palette};
use program::{Buffers, Section};
pub(crate) use program::{Program, Purpose, Target};
pub(crate) use prune::Memo;
pub(crate) use surprise::few;

/// The steepness of a field about which nothing is known.
const UNBOUNDED: f64 = 1e24;

fn wide(v: [f32; 3]) -> DVec3 {
    Vec3::from(v).as_dvec3()
}

fn bits(row: [f32; 4]) -> [u32; 4] {
    row.map(f32::to_bits)
}
