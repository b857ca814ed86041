//! The product as its users meet it. One binary, because linking is the slow part.

#![allow(clippy::unwrap_used, clippy::panic, reason = "that is how a test fails")]

mod bad_input;
mod build_script;
#[cfg(feature = "cli")]
mod command;
mod dunes;
mod gltf;
mod images;
mod jobs;
#[cfg(feature = "preview")]
mod looks;
mod materials;
mod meshes;
#[cfg(feature = "preview")]
mod pictures;
mod queries;
#[cfg(all(feature = "preview", feature = "cli"))]
mod render_command;
mod scene_files;
mod seams;
mod solids;
mod sphere_lists;
mod support;
mod time;
mod trails;
#[cfg(all(feature = "preview", feature = "cli", target_os = "linux"))]
mod window;
