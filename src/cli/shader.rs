//! `dunebake shader`.

use std::path::PathBuf;

use dunebake::{Scene, ShaderLanguage};

use crate::Failure;
use crate::words::{say, show};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct ShaderArgs {
    /// The scene, a TOML file
    #[arg(value_name = "SCENE")]
    path: PathBuf,
    /// The language to write
    #[arg(long, ignore_case = true)]
    lang: LanguageName,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The moment at which swinging values are read, instead of the scene's
    #[arg(long, value_name = "SECONDS")]
    time: Option<f32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LanguageName {
    Hlsl,
    Glsl,
    Wgsl,
}

pub fn run(args: &ShaderArgs) -> Result<(), Failure> {
    let scene = args.time.into_iter().fold(Scene::load(&args.path)?, Scene::time);
    let language = match args.lang {
        LanguageName::Hlsl => ShaderLanguage::Hlsl,
        LanguageName::Glsl => ShaderLanguage::Glsl,
        LanguageName::Wgsl => ShaderLanguage::Wgsl,
    };
    match &args.output {
        Some(path) => {
            scene.write_shader(language, path)?;
            say(format_args!("wrote {}", path.display()));
        }
        None => show(scene.to_shader(language)?.trim_end()),
    }
    Ok(())
}
