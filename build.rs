//! Tells the library which build it is, and whether that is optimised.
//!
//! A version number would not do for the first: it stays the same between commits, and when a dependency is updated.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What an editor leaves beside them must not count.
const SOURCES: [&str; 12] =
    ["rs", "wgsl", "glsl", "gd", "gdshader", "import", "cs", "shader", "py", "ush", "js", "html"];
/// The crates whose next version could give another bit of a value, a mesh or a file.
const SHAPERS: [&str; 19] = [
    "earcut",
    "fast-surface-nets",
    "fdeflate",
    "flate2",
    "glam",
    "glslang",
    "glslang-sys",
    "gltf-json",
    "half",
    "libm",
    "meshopt",
    "miniz_oxide",
    "naga",
    "png",
    "robust",
    "rustc-hash",
    "serde_json",
    "uvunwrap",
    "wgpu-hal",
];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    for folder in ["src", "shaders", "companions"] {
        println!("cargo::rerun-if-changed={folder}");
        hash_tree(Path::new(folder), &mut hasher)?;
    }
    versions().hash(&mut hasher);
    println!("cargo::rustc-env=DUNEBAKE_SOURCE_HASH={:016x}", hasher.finish());
    println!("cargo::rustc-env=DUNEBAKE_OPT_LEVEL={}", env::var("OPT_LEVEL").unwrap_or_default());
    Ok(())
}

/// Line by line, since Git may check the files out with either ending.
fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let mut children = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        children.sort();
        children.iter().try_for_each(|child| hash_tree(child, hasher))?;
    } else if path.extension().is_some_and(|ending| SOURCES.iter().any(|source| ending == *source)) {
        fs::read_to_string(path)?.lines().for_each(|line| line.hash(hasher));
    }
    Ok(())
}

/// Cargo does not tell a build script what was resolved, nor run it again when that changes. But the workspace's lock file is
/// above its target folder, or else above where Cargo was started.
fn versions() -> Vec<String> {
    let starts = Vec::from_iter(["OUT_DIR", "PWD"].into_iter().filter_map(env::var_os).map(PathBuf::from));
    let files = starts.iter().flat_map(|start| start.ancestors()).map(|folder| folder.join("Cargo.lock"));
    let mut locks = files.filter_map(|file| Some((fs::read_to_string(&file).ok()?, file)));
    let Some((lock, file)) = locks.find(|(lock, _)| lock.contains("name = \"dunebake\"")) else { return Vec::new() };
    println!("cargo::rerun-if-changed={}", file.display());
    let is_shaper = |line: &str| SHAPERS.iter().any(|name| line == format!("name = \"{name}\""));
    let pairs = lock.lines().zip(lock.lines().skip(1));
    pairs.filter(|(name, _)| is_shaper(name)).map(|(name, version)| [name, version].concat()).collect()
}
