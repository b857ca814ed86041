//! `dunebake new`.

use std::path::Path;

use dunebake::Writer;

use crate::Failure;
use crate::words::say;

pub fn run(path: &Path) -> Result<(), Failure> {
    Writer::default().create(path, include_bytes!("starter.toml"))?;
    say(format_args!("wrote {0}; bake it with: dunebake bake {0}", path.display()));
    Ok(())
}
