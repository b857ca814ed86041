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
//! again when the scene or a file that it names changes, and then only the tiles
//! that the change can affect are baked.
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
use std::sync::Mutex;

use self::stamp::Stamp;
use crate::digest::Digest;
use crate::error::{Error, Place, Result};
use crate::export::files_of_set;
use crate::lock;
use crate::output::{Writer, marks, named};
use crate::{Backend, Baker, Cache, Export, Report, Scene, Warning};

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
    is_tile_set: bool,
}

impl Bake {
    /// A build script's relative paths start at its package's root.
    pub fn new(scene: impl AsRef<Path>) -> Self {
        let scene = scene.as_ref().to_owned();
        Self { scene, folder: None, backend: Backend::Cpu, export: Export::new(), is_tile_set: false }
    }

    /// Writes here instead of `OUT_DIR`. The folder is made if it is missing, and only what dunebake wrote in it is
    /// replaced.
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

    /// Writes a [folder of tiles](crate::Job::write_tiles) instead of one .glb.
    pub fn tiles(self) -> Self {
        Self { is_tile_set: true, ..self }
    }

    /// Bakes the tiles that can have changed. Returns the path of the .glb or the folder, which is named after the scene.
    pub fn run(self) -> Result<PathBuf> {
        let scene = Scene::load(&self.scene)?;
        let (inputs, output) = (scene.files(), self.output()?);
        inputs.iter().for_each(|input| cargo::watch(input));
        if self.is_tile_set {
            return self.bake_tiles(&scene, &output).map(|()| output);
        }
        cargo::watch(&output);

        let recipe = stamp::recipe(&inputs, self.backend, &self.export)?;
        let stamp = match Stamp::of(&output).filter(|stamp| stamp.recipe == recipe) {
            Some(stamp) => stamp,
            None => self.bake_to(&output, recipe)?,
        };
        cargo::backdate(&output, &inputs);
        stamp.warnings.iter().for_each(cargo::warn);
        Ok(output)
    }

    fn bake_to(&self, output: &Path, recipe: u64) -> Result<Stamp> {
        // Read anew, so that an edit since the recipe was taken cannot hide behind it.
        let scene = Scene::load(&self.scene)?;
        let (writer, stamp_file, cache_file) = (Writer::new(&scene), stamp::beside(output), cache_file(output));
        // `OUT_DIR` holds nothing of the user's. Elsewhere a bake and its stamp vouch for each other, if one is damaged.
        let is_stamp = |path: &Path| Stamp::read(path).is_some();
        let output_rule = match self.folder {
            None => named,
            Some(_) if stamp_file.is_file() && is_stamp(&stamp_file) => marks::is_bake_or_damaged,
            Some(_) => marks::is_bake,
        };
        writer.check(output, output_rule)?;
        let is_vouched_for = self.folder.is_none() || marks::is_bake(output);
        let stamp_rule = |path: &Path| is_vouched_for || is_stamp(path);
        let cache_rule = |path: &Path| is_vouched_for || Cache::is_file(path);
        writer.check(&stamp_file, stamp_rule)?;
        writer.check(&cache_file, cache_rule)?;

        let (baker, mut cache) = (self.baker()?, Cache::load(&cache_file));
        let baked = baker.job(&scene).export(self.export.clone()).cache(&mut cache).run()?;
        writer.check(output, output_rule)?;
        let left_to_do = baked.write(output)?;
        cache.save(&writer, &cache_file, cache_rule)?;
        let stamp = Stamp::new(output, baked.report().engine, recipe, self.warnings(baked.report(), &left_to_do))?;
        stamp.save(&writer, &stamp_file, stamp_rule).map(|()| stamp)
    }

    /// The folder's manifest is both stamp and cache.
    fn bake_tiles(&self, scene: &Scene, folder: &Path) -> Result<()> {
        let report = self.baker()?.job(scene).export(self.export.clone()).write_tiles(folder)?;
        for file in files_of_set(folder)? {
            cargo::watch(&file);
            cargo::backdate(&file, &scene.files());
        }
        self.warnings(&report, &[]).iter().for_each(cargo::warn);
        Ok(())
    }

    fn baker(&self) -> Result<Baker> {
        Ok(Baker::new(self.backend)?.threads(cargo::jobs()))
    }

    fn warnings(&self, report: &Report, left_to_do: &[Warning]) -> Vec<String> {
        cargo::warn_if_needlessly_slow(report.seconds);
        let choice = format!("{} was baked on {}", self.scene.display(), report.adapter);
        let warnings = report.warnings.iter().chain(left_to_do).map(ToString::to_string);
        warnings.chain((self.backend == Backend::Auto).then_some(choice)).collect()
    }

    fn output(&self) -> Result<PathBuf> {
        static SCENES_BY_OUTPUT: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());
        let refuse = |cause: String| Place::new(Some(&self.scene), None).invalid(cause);

        let folder = self.folder.clone().or_else(cargo::out_dir);
        let folder =
            folder.ok_or_else(|| refuse("OUT_DIR is not set: bake from a build script, or choose a folder".into()))?;
        let made = std::fs::create_dir_all(&folder).and_then(|()| std::path::absolute(&folder));
        let folder = made.map_err(Error::writing(&folder))?;
        let ending = if self.is_tile_set { "" } else { "glb" };
        let output = folder.join(self.scene.file_name().unwrap_or_default()).with_extension(ending);

        let mut scenes = lock(&SCENES_BY_OUTPUT);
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

/// It is as large as the bake, so it stays out of a folder of assets where it can.
fn cache_file(output: &Path) -> PathBuf {
    let name = format!(
        ".{}.{:.8}.cache",
        output.file_name().unwrap_or_default().display(),
        Digest::of_bytes(output.as_os_str().as_encoded_bytes()).to_string()
    );
    cargo::out_dir().map_or_else(|| output.with_file_name(&name), |folder| folder.join(&name))
}
