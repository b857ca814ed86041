//! The commands and their flags.

use std::path::PathBuf;

use dunebake::{Backend, Baker, Scene};

/// Bakes signed distance fields into watertight glTF terrain, with measured levels of detail.
#[derive(clap::Parser)]
#[command(name = "dunebake", version)]
pub enum Command {
    /// Mesh a scene and write it as glTF
    Bake(BakeArgs),
    /// Join the shards of a world into one folder of tiles
    Merge(crate::shards::MergeArgs),
    /// Validate a scene, and estimate its triangles, memory and file size without baking it
    Check(SceneArgs),
    /// Open the editor, on a scene or on a new one, with its field beside its bake
    #[cfg(feature = "preview")]
    Preview(crate::preview::PreviewArgs),
    /// Draw a scene's field, its bake or their difference as a .png, with no window
    #[cfg(feature = "preview")]
    Render(crate::render::RenderArgs),
    /// Write a scene's field as an include file, for an engine to raymarch
    Shader(crate::shader::ShaderArgs),
    /// Write a commented starter scene
    New {
        /// The file to create. An existing one is left alone
        #[arg(default_value = "scene.toml")]
        scene: PathBuf,
    },
    /// List this machine's graphics adapters
    Adapters,
}

#[derive(clap::Args)]
pub struct BakeArgs {
    /// The .glb to write, a .gltf with its .bin, or a FOLDER/ of tiles [default: the scene's name, in the working directory]
    #[arg(short, long, value_name = "OUT.glb")]
    pub output: Option<PathBuf>,
    /// Also write the summary as JSON, with the time in each stage
    #[arg(long, value_name = "REPORT.json")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    pub export: crate::export::ExportArgs,
    #[command(flatten)]
    pub world: crate::world::WorldArgs,
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct SceneArgs {
    /// The scene, a TOML file
    #[arg(value_name = "SCENE")]
    pub path: PathBuf,
    #[command(flatten)]
    baker: BakerArgs,
    /// The lattice step in metres, instead of the scene's
    #[arg(long, value_name = "METRES")]
    voxel: Option<f32>,
    /// How far level 0 may lie from the surface, instead of the scene's
    #[arg(long, value_name = "METRES")]
    tolerance: Option<f32>,
    /// The most triangles for level 0, which then gets the finest tolerance that fits
    #[arg(long, value_name = "N")]
    triangles: Option<usize>,
    /// The number of levels of detail, instead of the scene's
    #[arg(long, value_name = "N")]
    lods: Option<u32>,
    /// The side of square column tiles, instead of the scene's
    #[arg(long, value_name = "METRES")]
    tile: Option<f32>,
    /// The moment at which swinging values are read, instead of the scene's
    #[arg(long, value_name = "SECONDS")]
    time: Option<f32>,
}

#[derive(clap::Args)]
pub struct BakerArgs {
    /// What evaluates the field
    #[arg(long, default_value = "auto", ignore_case = true)]
    backend: BackendName,
    /// Worker threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BackendName {
    /// A hardware GPU, or else the CPU
    Auto,
    /// The best graphics adapter, even a software one
    Gpu,
    /// The processor, which gives the same bytes on every machine
    Cpu,
}

impl SceneArgs {
    /// The scene at the chosen moment, with its own bake settings.
    pub fn moment(&self) -> Result<Scene, dunebake::Error> {
        Ok(self.time.into_iter().fold(Scene::load(&self.path)?, Scene::time))
    }

    pub fn scene(&self) -> Result<Scene, dunebake::Error> {
        let scene = self.moment()?;
        let scene = self.voxel.into_iter().fold(scene, Scene::voxel);
        let scene = self.tolerance.into_iter().fold(scene, Scene::tolerance);
        let scene = self.triangles.into_iter().fold(scene, Scene::triangles);
        let scene = self.lods.into_iter().fold(scene, Scene::lods);
        Ok(self.tile.into_iter().fold(scene, Scene::tile))
    }

    pub fn baker(&self) -> Result<Baker, dunebake::Error> {
        self.baker.start()
    }
}

impl BakerArgs {
    pub fn start(&self) -> Result<Baker, dunebake::Error> {
        let backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Gpu => Backend::Gpu,
            BackendName::Cpu => Backend::Cpu,
        };
        Ok(Baker::new(backend)?.threads(self.threads.unwrap_or(0)))
    }
}
