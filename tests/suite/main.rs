//! The product as its users meet it. One binary, because linking is the slow part.

#![allow(clippy::unwrap_used, clippy::panic, reason = "that is how a test fails")]

mod bad_input;
mod budgets;
mod build_script;
mod clean;
#[cfg(feature = "cli")]
mod command;
mod companions;
mod copies;
mod drifts;
mod dunes;
mod engines;
mod gltf;
mod heights;
mod images;
mod incremental;
mod jobs;
mod live;
#[cfg(feature = "preview")]
mod looks;
mod materials;
#[cfg(feature = "glsl")]
mod mesa;
mod meshes;
#[cfg(all(feature = "cli", unix))]
mod overwriting;
#[cfg(feature = "glsl")]
mod pages;
mod paint;
#[cfg(feature = "preview")]
mod pictures;
mod play;
mod props;
mod queries;
#[cfg(all(feature = "preview", feature = "cli"))]
mod render_command;
mod roads;
mod scatter;
mod scene_files;
mod seams;
#[cfg(feature = "shader")]
mod shaders;
mod solids;
mod sphere_lists;
mod support;
mod surprises;
mod textures;
#[cfg(feature = "cli")]
mod tile_sets;
mod time;
mod trails;
#[cfg(feature = "cli")]
mod trees;
mod web;
#[cfg(all(feature = "preview", feature = "cli", target_os = "linux"))]
mod window;
