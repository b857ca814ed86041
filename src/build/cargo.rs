//! What Cargo tells a build script, and what it is told.

use std::env;
use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Once;

const SLOW_SECONDS: f64 = 2.0;

pub(super) fn out_dir() -> Option<PathBuf> {
    env::var_os("OUT_DIR").map(PathBuf::from)
}

/// Zero outside a build script.
pub(super) fn jobs() -> usize {
    env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(0)
}

pub(super) fn watch(file: &Path) {
    println!("{}", instruction("rerun-if-changed", file.display()));
}

pub(super) fn warn(message: impl Display) {
    println!("{}", instruction("warning", message));
}

pub(super) fn warn_if_needlessly_slow(seconds: f64) {
    static ONCE: Once = Once::new();
    if env!("DUNEBAKE_OPT_LEVEL") == "0" && seconds > SLOW_SECONDS {
        ONCE.call_once(|| {
            warn(format_args!(
                "a bake took {seconds:.0} s because dunebake is not optimised: in the workspace's Cargo.toml, set \
                 `opt-level = 3` for dunebake, fast-surface-nets and meshopt under [profile.dev.package] and \
                 [profile.release.package]"
            ));
        });
    }
}

/// Dates the output like the newest file that it was made from. Cargo would take a later date for
/// a change since the script began, and run it once more, which is all that a failure here costs.
pub(super) fn backdate(output: &Path, inputs: &[&Path]) {
    let sources = inputs.iter().map(PathBuf::from).chain(env::current_exe());
    if let Some(newest) = sources.filter_map(|source| source.metadata().ok()?.modified().ok()).max()
        && output.metadata().and_then(|file| file.modified()).is_ok_and(|written| written > newest)
    {
        let _ = File::options().write(true).open(output).and_then(|file| file.set_modified(newest));
    }
}

/// A line break in a name would start an instruction of its own.
fn instruction(key: &str, value: impl Display) -> String {
    format!("cargo::{key}={}", value.to_string().replace(['\n', '\r'], " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_start_an_instruction() {
        assert_eq!(instruction("warning", "a\ncargo::error=b"), "cargo::warning=a cargo::error=b");
    }
}
