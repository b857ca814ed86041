//! `dunebake bake --watch`.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use dunebake::{Error, Scene};

use crate::Failure;
use crate::args::SceneArgs;
use crate::bake::check_interrupt;
use crate::words::say;

/// Files are looked at this often. That works on any file system, and however an editor saves.
const PERIOD: Duration = Duration::from_millis(100);

/// Some files, as they were at one moment.
pub struct Snapshot(Vec<(PathBuf, Option<(SystemTime, u64)>)>);

impl Snapshot {
    fn of<'a>(files: impl IntoIterator<Item = &'a Path>) -> Self {
        Self(files.into_iter().map(|file| (file.to_owned(), state(file))).collect())
    }

    fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(file, _)| file.as_path())
    }

    pub fn is_outdated(&self) -> bool {
        self.0.iter().any(|(file, then)| state(file) != *then)
    }
}

fn state(file: &Path) -> Option<(SystemTime, u64)> {
    file.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len())))
}

/// Bakes until Ctrl-C. A failure is shown, and the next save is waited for.
pub fn run(args: &SceneArgs, mut bake: impl FnMut(&Scene, &Snapshot) -> Result<(), Failure>) {
    let mut known = Snapshot::of([args.path.as_path()]);
    while check_interrupt().is_ok() {
        // The files are noted before they are read, so that no save is missed. So new ones are read twice.
        let scene = args.scene();
        let named = scene.as_ref().map_or_else(|error| blamed(error).into_iter().collect(), Scene::files);
        if named.iter().any(|&file| !known.files().any(|known| known == file)) {
            known = Snapshot::of(known.files().chain(named));
            continue;
        }
        match scene.map_err(Failure::from).and_then(|scene| bake(&scene, &known)) {
            Ok(()) => say("watching for changes: Ctrl-C ends it"),
            Err(Failure::Library(Error::Cancelled)) => {}
            Err(failure) => say(format_args!("error: {failure}")),
        }
        while !known.is_outdated() && check_interrupt().is_ok() {
            std::thread::sleep(PERIOD);
        }
        // An editor may save in several steps.
        while known.is_outdated() && check_interrupt().is_ok() {
            known = Snapshot::of(known.files());
            std::thread::sleep(PERIOD);
        }
    }
}

/// The file whose repair would get a scene further.
fn blamed(error: &Error) -> Option<&Path> {
    match error {
        Error::Read { path, .. } => Some(path),
        Error::Invalid { place, .. } | Error::TooLarge { place, .. } => place.file.as_deref(),
        _ => None,
    }
}
