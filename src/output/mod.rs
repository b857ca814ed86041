//! The one way to a file, for every output and every save.
//!
//! An input is never replaced, by whatever name it is reached. Any other file is replaced if the user named it, if it
//! is empty, or if it is known as dunebake's own. The new contents are whole and on the disk before they get the name.

mod draft;
pub(crate) mod marks;

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};

use self::draft::resolve;
pub(crate) use self::draft::{Draft, publish, sync_folder};
use crate::error::{Error, Result};
use crate::scene::Scene;

/// Knows which files a job must leave alone.
///
/// Every method that writes a file has one of its own, and so refuses the scene's [files](Scene::files). Make one to
/// hear of a refusal before a long bake, or to guard a name that your program has made up. A refusal is an
/// [`Error::Write`] whose source is of the kind [`AlreadyExists`](ErrorKind::AlreadyExists).
///
/// ```no_run
/// use dunebake::{Backend, Baker, Scene, Writer};
///
/// let scene = Scene::load("desert.toml")?;
/// Writer::new(&scene).reserve_default("desert.glb")?;
/// Baker::new(Backend::Auto)?.bake(&scene)?.write("desert.glb")?;
/// # Ok::<(), dunebake::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Writer {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

/// Says of a file that is in the way whether it may be replaced.
pub(crate) trait Rule: FnOnce(&Path) -> bool {}
impl<F: FnOnce(&Path) -> bool> Rule for F {}

/// The rule for a path that the user has named.
pub(crate) fn named(_: &Path) -> bool {
    true
}

impl Writer {
    /// For a job that reads this scene.
    #[must_use]
    pub fn new(scene: &Scene) -> Self {
        Self { inputs: scene.files().into_iter().map(resolve).collect(), outputs: Vec::new() }
    }

    /// Notes an output that the user has named, and writes nothing. Refuses an input, and a file that is reserved
    /// already. A .gltf brings its .bin, which is also refused if dunebake did not write it.
    pub fn reserve(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.claim_with_buffer(path.as_ref(), named)
    }

    /// Like [`reserve`](Self::reserve), for a name that the user did not choose. So it also refuses a file there, unless
    /// that is empty, or is a bake or a picture of dunebake's.
    pub fn reserve_default(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.claim_with_buffer(path.as_ref(), |path| marks::is_bake(path) || marks::is_picture(path))
    }

    /// Writes a new file, all at once or not at all. Refuses if there is one that is not empty.
    pub fn create(&self, path: impl AsRef<Path>, contents: &[u8]) -> Result<()> {
        let path = path.as_ref();
        let is_there = path.symlink_metadata().is_ok();
        if is_there && !path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
            return Err(refusal(path, "it already exists, and was left alone: choose another name".into()));
        }
        self.check(path, |_| false)?;
        let draft = Draft::new(path, |out| out.write_all(contents))?;
        if is_there { draft.publish() } else { draft.publish_as_new() }
    }

    /// Also spares the other's inputs.
    #[cfg(feature = "preview")]
    pub(crate) fn join(mut self, other: &Self) -> Self {
        self.inputs.extend_from_slice(&other.inputs);
        self
    }

    pub(crate) fn check(&self, path: &Path, may_replace: impl Rule) -> Result<()> {
        let found = match path.metadata() {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(Error::writing(path)(error)),
            found => found.ok(),
        };
        if found.as_ref().is_some_and(|found| !found.is_file()) || path.to_string_lossy().ends_with(is_separator) {
            return Err(Error::writing(path)(io::Error::other("it is not a regular file")));
        }
        let target = resolve(path);
        // To open a named pipe would block.
        let is_linked = |other: &Path| other.is_file() && same_file::is_same_file(other, path).unwrap_or(false);
        let is_target = |other: &&PathBuf| **other == target || (found.is_some() && is_linked(other));
        let cause = if let Some(input) = self.inputs.iter().find(is_target) {
            format!("it is the input {}, and was left alone: choose another name", input.display())
        } else if let Some(output) = self.outputs.iter().find(is_target) {
            format!("this job also writes it as {}: give each output its own file", output.display())
        } else if found.is_some_and(|found| found.len() > 0) && !may_replace(path) {
            "dunebake does not know it as its own, and left it alone: move or delete it, or choose another name".into()
        } else {
            return Ok(());
        };
        Err(refusal(path, cause))
    }

    pub(crate) fn replace(
        &self,
        path: &Path,
        may_replace: impl Rule,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.check(path, may_replace)?;
        publish([Draft::new(path, write)?])
    }

    /// One of several files, to [`publish`] when all are written.
    pub(crate) fn draft<'a>(
        &mut self,
        path: &'a Path,
        may_replace: impl Rule,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Draft<'a>> {
        self.claim(path, may_replace)?;
        Draft::new(path, write)
    }

    fn claim(&mut self, path: &Path, may_replace: impl Rule) -> Result<()> {
        self.check(path, may_replace).map(|()| self.outputs.push(resolve(path)))
    }

    fn claim_with_buffer(&mut self, path: &Path, may_replace: impl Rule) -> Result<()> {
        self.claim(path, may_replace)?;
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gltf")) {
            self.claim(&path.with_extension("bin"), |bin| marks::is_buffer_of(path, bin))?;
        }
        Ok(())
    }
}

fn refusal(path: &Path, cause: String) -> Error {
    Error::writing(path)(io::Error::new(ErrorKind::AlreadyExists, cause))
}
