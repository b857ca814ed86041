//! `dunebake preview`.

use std::path::PathBuf;

use crate::Failure;
use crate::args::BakerArgs;
use crate::picture::PictureArgs;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct PreviewArgs {
    /// The scene, a TOML file
    #[arg(value_name = "SCENE")]
    path: PathBuf,
    /// The moment to start at, instead of the scene's
    #[arg(long, value_name = "SECONDS")]
    time: Option<f32>,
    #[command(flatten)]
    baker: BakerArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

pub fn run(args: &PreviewArgs) -> Result<(), Failure> {
    let (baker, options) = (args.baker.start()?, args.picture.options()?);
    Ok(match args.time {
        Some(time) => dunebake::preview::open_at(&args.path, &baker, &options, time),
        None => dunebake::preview::open(&args.path, &baker, &options),
    }?)
}
