//! Tells `dunebake::build` which baker it is part of, and whether that is optimised.
//!
//! A version number would not do for the first: it stays the same between commits.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

/// What an editor leaves beside them must not count.
const SOURCES: [&str; 12] =
    ["rs", "wgsl", "glsl", "gd", "gdshader", "import", "cs", "shader", "py", "ush", "js", "html"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    for folder in ["src", "shaders", "companions"] {
        println!("cargo::rerun-if-changed={folder}");
        hash_tree(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=DUNEBAKE_SOURCE_HASH={:016x}", hasher.finish());
    println!("cargo::rustc-env=DUNEBAKE_OPT_LEVEL={}", env::var("OPT_LEVEL").unwrap_or_default());
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let mut children = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        children.sort();
        children.iter().try_for_each(|child| hash_tree(child, hasher))?;
    } else if path.extension().is_some_and(|ending| SOURCES.iter().any(|source| ending == *source)) {
        fs::read(path)?.hash(hasher);
    }
    Ok(())
}
