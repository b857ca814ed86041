//! `dunebake shader`.

use std::path::{Path, PathBuf};

use dunebake::{Scene, ShaderLanguage};
use same_file::Handle;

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
        None => {
            if let Some(input) = scene.files().into_iter().find(|file| is_standard_output(file)) {
                return Err(Failure::file(input, "standard output leads into this input: send it to another file"));
            }
            show(scene.to_shader(language)?.trim_end())?;
        }
    }
    Ok(())
}

fn is_standard_output(file: &Path) -> bool {
    file.is_file() && Handle::from_path(file).is_ok_and(|file| Handle::stdout().is_ok_and(|out| out == file))
}
