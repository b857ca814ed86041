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
    #[command(flatten)]
    baker: BakerArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

pub fn run(args: &PreviewArgs) -> Result<(), Failure> {
    Ok(dunebake::preview::open(&args.path, &args.baker.start()?, &args.picture.options()?)?)
}
