//! The `dunebake` command. It uses the library as any other program does.

mod args;
mod bake;
mod check;
mod export;
mod new;
#[cfg(feature = "preview")]
mod picture;
#[cfg(feature = "preview")]
mod preview;
#[cfg(feature = "preview")]
mod render;
mod shader;
mod shards;
mod target;
mod watch;
mod words;
mod world;

use std::process::ExitCode;

use clap::Parser;

use crate::args::Command;
use crate::words::{say, show};

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Library(#[from] dunebake::Error),
    #[error("cannot write to standard output: {0}")]
    Answer(std::io::Error),
    #[error("{}: {cause}", path.display())]
    File { path: std::path::PathBuf, cause: String },
}

impl Failure {
    fn file(path: &std::path::Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Bake(args) => bake::run(&args),
        Command::Merge(args) => shards::merge(&args),
        Command::Check(args) => check::run(&args),
        #[cfg(feature = "preview")]
        Command::Preview(args) => preview::run(&args),
        #[cfg(feature = "preview")]
        Command::Render(args) => render::run(&args),
        Command::Shader(args) => shader::run(&args),
        Command::New { scene } => new::run(&scene),
        Command::Adapters => adapters(),
    };
    outcome.map_or_else(|failure| fail(&failure), |()| ExitCode::SUCCESS)
}

fn fail(failure: &Failure) -> ExitCode {
    say(format_args!("error: {failure}"));
    let is_interrupted = matches!(failure, Failure::Library(dunebake::Error::Cancelled));
    ExitCode::from(if is_interrupted { bake::INTERRUPTED } else { 1 })
}

fn adapters() -> Result<(), Failure> {
    let adapters = dunebake::adapters();
    if adapters.is_empty() {
        say(dunebake::Error::NoAdapter);
    }
    for (index, adapter) in adapters.iter().enumerate() {
        let mark = if index == 0 { "  <- --backend gpu" } else { "" };
        show(format_args!("{adapter}, driver {}{mark}", adapter.driver))?;
    }
    Ok(())
}
