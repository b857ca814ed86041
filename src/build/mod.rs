//! Bakes from a Cargo build script.
//!
//! ```no_run
//! fn main() -> Result<(), dunebake::Error> {
//!     dunebake::build::bake("assets/desert.toml")?;
//!     Ok(())
//! }
//! ```
//!
//! The crate then has the file at `concat!(env!("OUT_DIR"), "/desert.glb")`. Cargo runs the script
//! again when the scene or a file that it names changes, and the bake is skipped if their contents
//! and the baker are the same as last time.
//!
//! Cargo does not optimise build scripts. Ask for that in the workspace's `Cargo.toml`, and do the
//! same under `[profile.release.package]`:
//!
//! ```toml
//! [profile.dev.package]
//! dunebake.opt-level = 3
//! fast-surface-nets.opt-level = 3
//! meshopt.opt-level = 3
//! ```

#![allow(clippy::needless_doctest_main, reason = "a build script is its `main`")]

mod cargo;
mod stamp;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use self::stamp::Stamp;
use crate::error::{Error, Place, Result};
use crate::{Backend, Baker, Export, Scene};

/// Bakes a scene into `OUT_DIR` on the CPU, and returns the path of the .glb.
pub fn bake(scene: impl AsRef<Path>) -> Result<PathBuf> {
    Bake::new(scene).run()
}

/// [`bake`] with choices.
///
/// ```no_run
/// dunebake::build::Bake::new("assets/desert.toml").folder("assets/baked").run()?;
/// # Ok::<(), dunebake::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Bake {
    scene: PathBuf,
    folder: Option<PathBuf>,
    backend: Backend,
    export: Export,
}

impl Bake {
    /// A build script's relative paths start at its package's root.
    pub fn new(scene: impl AsRef<Path>) -> Self {
        Self { scene: scene.as_ref().to_owned(), folder: None, backend: Backend::Cpu, export: Export::new() }
    }

    /// Writes here instead of `OUT_DIR`. The folder is made if it is missing.
    pub fn folder(self, folder: impl AsRef<Path>) -> Self {
        Self { folder: Some(folder.as_ref().to_owned()), ..self }
    }

    /// Bakes on another backend than the CPU. [`Backend::Auto`] says which it took, in a warning.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Bakes for an engine, with colliders or with textures.
    pub fn export(self, export: Export) -> Self {
        Self { export, ..self }
    }

    /// Bakes unless that is needless, and returns the path of the .glb, which is named after the scene.
    pub fn run(self) -> Result<PathBuf> {
        let scene = Scene::load(&self.scene)?;
        let (inputs, output) = (scene.files(), self.output()?);
        inputs.iter().for_each(|input| cargo::watch(input));
        cargo::watch(&output);

        let recipe = stamp::recipe(&inputs, self.backend, &self.export)?;
        let stamp = match Stamp::of(&output).filter(|stamp| stamp.recipe == recipe) {
            Some(stamp) => stamp,
            None => Stamp::put(&output, recipe, self.bake_to(&output)?)?,
        };
        cargo::backdate(&output, &inputs);
        stamp.warnings.iter().for_each(cargo::warn);
        Ok(output)
    }

    /// Returns the warnings.
    fn bake_to(&self, output: &Path) -> Result<Vec<String>> {
        // Read anew, so that an edit since the recipe was taken cannot hide behind it.
        let scene = Scene::load(&self.scene)?;
        let baked = Baker::new(self.backend)?.threads(cargo::jobs()).job(&scene).export(self.export.clone()).run()?;
        let left_to_do = baked.write(output)?;
        let report = baked.report();
        cargo::warn_if_needlessly_slow(report.seconds);
        let choice = format!("{} was baked on {}", self.scene.display(), report.adapter);
        let warnings = report.warnings.iter().chain(&left_to_do).map(ToString::to_string);
        Ok(warnings.chain((self.backend == Backend::Auto).then_some(choice)).collect())
    }

    fn output(&self) -> Result<PathBuf> {
        static SCENES_BY_OUTPUT: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());
        let refuse = |cause: String| Place::new(Some(&self.scene), None).invalid(cause);

        let folder = self.folder.clone().or_else(cargo::out_dir);
        let folder =
            folder.ok_or_else(|| refuse("OUT_DIR is not set: bake from a build script, or choose a folder".into()))?;
        let made = std::fs::create_dir_all(&folder).and_then(|()| std::path::absolute(&folder));
        let folder = made.map_err(|source| Error::Write { path: folder, source })?;
        let output = folder.join(self.scene.file_name().unwrap_or_default()).with_extension("glb");

        let mut scenes = SCENES_BY_OUTPUT.lock().unwrap_or_else(PoisonError::into_inner);
        match scenes.entry(output.clone()).or_insert_with(|| self.scene.clone()) {
            first if *first == self.scene => Ok(output),
            first => Err(refuse(format!(
                "{} is baked to {} too: rename one, or give it another folder",
                first.display(),
                output.display()
            ))),
        }
    }
}
