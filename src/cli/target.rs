//! The files that a command is to write. A slip is found before the work rather than after it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use dunebake::{Error, Writer};

use crate::Failure;

pub struct Target {
    pub path: PathBuf,
    is_default: bool,
}

impl Target {
    /// What `-o` gave, or else the scene's name with this ending, in the working directory.
    pub fn new(named: Option<&Path>, scene: &Path, ending: &str) -> Self {
        let default = || Path::new(scene.file_name().unwrap_or_default()).with_extension(ending);
        Self { path: named.map_or_else(default, Path::to_owned), is_default: named.is_none() }
    }

    pub fn reserve(&self, writer: &mut Writer) -> Result<(), Failure> {
        match if self.is_default { writer.reserve_default(&self.path) } else { writer.reserve(&self.path) } {
            Err(Error::Write { path, source, .. }) if self.is_default && source.kind() == ErrorKind::AlreadyExists => {
                Err(Failure::file(&path, format!("{source} with -o")))
            }
            outcome => Ok(outcome?),
        }
    }
}

pub fn check_name(path: &Path, ending: &str) -> Result<(), Failure> {
    if !path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending)) {
        return Err(Failure::file(path, format!("this file's name must end in .{ending}")));
    }
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(Failure::file(path, format!("there is no folder {}", folder.display()))),
        None if path.is_dir() => Err(Failure::file(path, "this is a folder")),
        None => Ok(()),
    }
}
