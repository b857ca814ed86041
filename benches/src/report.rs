//! What a bake says about itself, in the form of `dunebake bake --report`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Default, Deserialize)]
pub struct Report {
    pub adapter: Option<Adapter>,
    pub levels: Vec<Level>,
    /// Processor seconds by stage.
    pub stages: BTreeMap<String, f64>,
    pub warnings: Vec<String>,
}

#[derive(Deserialize)]
pub struct Adapter {
    pub name: String,
    pub api: String,
    pub driver: String,
    pub is_hardware: bool,
}

#[derive(Deserialize, Serialize)]
pub struct Level {
    pub triangles: u64,
    pub tolerance: f32,
    pub error: f32,
    /// The peers do not count the places that their lattice misses.
    pub unresolved: Option<u64>,
}
