//! `dunebake merge`.
//!
//! The top of a tree spans the shards, and is measured against the field. So each shard of one notes the command that
//! baked it, and the merge loads the same scene with the same flags.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Parser;
use dunebake::Writer;
use serde::{Deserialize, Serialize};

use crate::args::{BakeArgs, Command};
use crate::words::{counted, say};
use crate::{Failure, bake};

const NOTE: &str = ".shard.json";

#[derive(clap::Args)]
pub struct MergeArgs {
    /// The folders that the shards were baked into
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the whole tile set
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// For 3D Tiles: the scene, if it is no longer where the shards found it
    #[arg(long, value_name = "SCENE")]
    scene: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Note {
    scene: PathBuf,
    arguments: Vec<String>,
}

/// Call it once a shard of a tree has been baked.
pub fn note(args: &BakeArgs, folder: &Path) -> Result<(), Failure> {
    let (path, arguments) =
        (folder.join(NOTE), std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect());
    let scene = std::path::absolute(&args.scene.path).map_err(|cause| Failure::file(&args.scene.path, cause))?;
    let text = serde_json::to_vec(&Note { scene, arguments }).map_err(|cause| Failure::file(&path, cause))?;
    if noted(folder).is_some() {
        std::fs::remove_file(&path).map_err(|cause| Failure::file(&path, cause))?;
    }
    Ok(Writer::default().create(path, &text)?)
}

fn noted(folder: &Path) -> Option<Note> {
    serde_json::from_slice(&std::fs::read(folder.join(NOTE)).ok()?).ok()
}

pub fn merge(MergeArgs { shards, output, scene }: &MergeArgs) -> Result<(), Failure> {
    let command = shards.iter().filter_map(|shard| noted(shard)).find_map(|Note { scene, arguments }| {
        let words = [OsString::new()].into_iter().chain(arguments.into_iter().map(OsString::from));
        let Command::Bake(args) = Command::try_parse_from(words).ok()? else { return None };
        Some((scene, args))
    });
    let warnings = match command {
        Some((usual, mut args)) => {
            args.scene.path = scene.clone().unwrap_or(usual);
            let (scene, baker) = (args.scene.scene()?, args.scene.baker()?);
            bake::with_bar(args.job(&baker, &scene), |job| job.merge(shards, output))?.warnings
        }
        None => dunebake::merge(shards, output)?,
    };
    warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    say(format_args!("{}: merged from {}", output.display(), counted(shards.len(), "folder")));
    Ok(())
}
