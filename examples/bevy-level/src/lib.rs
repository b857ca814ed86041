//! What the example and its check share.

pub mod headless;

/// The plugin, which the build script writes beside the bake.
pub mod dunebake {
    include!(concat!(env!("OUT_DIR"), "/dunebake.rs"));
}
