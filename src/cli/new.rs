//! `dunebake new`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::Failure;
use crate::words::say;

pub fn run(path: &Path) -> Result<(), Failure> {
    let mut file = File::create_new(path).map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => Failure::file(path, "it already exists, and was left alone: choose another name"),
        _ => Failure::file(path, cause),
    })?;
    if let Err(cause) = file.write_all(include_bytes!("starter.toml")) {
        let _ = std::fs::remove_file(path);
        return Err(Failure::file(path, cause));
    }
    say(format_args!("wrote {0}; bake it with: dunebake bake {0}", path.display()));
    Ok(())
}
