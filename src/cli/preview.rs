//! `dunebake preview`.

use std::path::PathBuf;

use crate::Failure;
use crate::args::BakerArgs;
use crate::picture::PictureArgs;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct PreviewArgs {
    /// The scene, a TOML file [default: a new, empty one]
    #[arg(value_name = "SCENE")]
    path: Option<PathBuf>,
    /// The moment to start at, instead of the scene's
    #[arg(long, value_name = "SECONDS", requires = "path")]
    time: Option<f32>,
    #[command(flatten)]
    baker: BakerArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

pub fn run(args: &PreviewArgs) -> Result<(), Failure> {
    let (baker, options) = (args.baker.start()?, args.picture.options()?);
    Ok(match (&args.path, args.time) {
        (Some(path), Some(time)) => dunebake::preview::open_at(path, &baker, &options, time),
        (Some(path), None) => dunebake::preview::open(path, &baker, &options),
        (None, _) => dunebake::preview::open_new(&baker, &options),
    }?)
}
