//! The flags of `dunebake bake` that make a bake ready for an engine.

use dunebake::{Engine, Export};

const TEXTURE_SIZE: u32 = 1024;

#[derive(clap::Args)]
#[command(next_help_heading = "For engines")]
pub struct ExportArgs {
    /// Write what this engine's importer reads, and its companion files
    #[arg(long, ignore_case = true)]
    pub engine: Option<EngineName>,
    /// Mesh colliders with this tolerance [default: level 0 for godot, unity and unreal]
    #[arg(long, value_name = "METRES")]
    collider: Option<f32>,
    /// Write no colliders
    #[arg(long, conflicts_with = "collider")]
    no_collider: bool,
    /// Unwrap each mesh, and bake its albedo, occlusion, roughness and normal maps
    #[arg(long)]
    textures: bool,
    /// The side of a tile's maps at level 0. Implies --textures [default: 1024]
    #[arg(long, value_name = "TEXELS")]
    texture_size: Option<u32>,
    /// The camera's vertical angle, for the levels' switch distances [default: 60]
    #[arg(long, value_name = "DEGREES")]
    fov: Option<f32>,
    /// The picture's height, for the switch distances [default: 1080]
    #[arg(long, value_name = "PIXELS")]
    screen_height: Option<u32>,
    /// A level takes over where its error looks smaller than this [default: 2]
    #[arg(long, value_name = "PIXELS")]
    pixel_error: Option<f32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum EngineName {
    Godot,
    Unity,
    Unreal,
    Bevy,
    Blender,
    Web,
}

impl ExportArgs {
    pub fn export(&self) -> Export {
        let export = if self.no_collider { Export::new().no_collider() } else { Export::new() };
        let export = self.engine.map(Engine::from).into_iter().fold(export, Export::engine);
        let export = self.collider.into_iter().fold(export, Export::collider);
        let texture_size = self.texture_size.or(self.textures.then_some(TEXTURE_SIZE));
        let export = texture_size.into_iter().fold(export, Export::textures);
        let export = self.fov.into_iter().fold(export, Export::field_of_view);
        let export = self.screen_height.into_iter().fold(export, Export::screen_height);
        self.pixel_error.into_iter().fold(export, Export::pixel_error)
    }
}

impl From<EngineName> for Engine {
    fn from(name: EngineName) -> Self {
        match name {
            EngineName::Godot => Self::Godot,
            EngineName::Unity => Self::Unity,
            EngineName::Unreal => Self::Unreal,
            EngineName::Bevy => Self::Bevy,
            EngineName::Blender => Self::Blender,
            EngineName::Web => Self::Web,
        }
    }
}
