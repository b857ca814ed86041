//! The flags that make a bake ready for an engine. Each replaces what the scene's `[export]` says.

use dunebake::{Engine, Export};

/// Those that change how a bake looks, which `preview` and `render` take too.
#[derive(clap::Args)]
#[command(next_help_heading = "For engines")]
pub struct LookArgs {
    /// What this engine's importer reads, with its companion files
    #[arg(long, ignore_case = true)]
    engine: Option<EngineName>,
    /// Unwrap each mesh, and bake its albedo, occlusion, roughness and normal maps
    #[arg(long)]
    textures: bool,
    /// The side of a tile's maps at level 0. Implies --textures [default: 1024]
    #[arg(long, value_name = "TEXELS")]
    texture_size: Option<u32>,
    /// Instead, the texels in a metre at level 0. Implies --textures
    #[arg(long, value_name = "TEXELS", conflicts_with = "texture_size")]
    texel_density: Option<f32>,
    /// Bake no textures
    #[arg(long, conflicts_with_all = ["textures", "texture_size", "texel_density"])]
    no_textures: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "For engines")]
pub struct ExportArgs {
    #[command(flatten)]
    look: LookArgs,
    /// Name the nodes NAME_lod0 and so on, and not after their tile
    #[arg(long)]
    name: Option<String>,
    /// Mesh colliders with this tolerance [default: level 0 for godot, unity and unreal]
    #[arg(long, value_name = "METRES")]
    collider: Option<f32>,
    /// Give a prop its convex hull as its collider
    #[arg(long, conflicts_with = "collider")]
    convex: bool,
    /// Write no colliders
    #[arg(long, conflicts_with_all = ["collider", "convex"])]
    no_collider: bool,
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
enum EngineName {
    Godot,
    Unity,
    Unreal,
    Bevy,
    Blender,
    Web,
    Plain,
}

impl LookArgs {
    pub fn export(&self) -> Export {
        let export = if self.no_textures { Export::new().no_textures() } else { Export::new() };
        let export = self.engine.map(Engine::from).into_iter().fold(export, Export::engine);
        let texture_size = self.texture_size.or(self.textures.then_some(Export::TEXTURE_SIZE));
        let export = texture_size.into_iter().fold(export, Export::textures);
        self.texel_density.into_iter().fold(export, Export::texel_density)
    }
}

impl ExportArgs {
    pub fn export(&self) -> Export {
        let export = self.name.as_deref().into_iter().fold(self.look.export(), Export::name);
        let export = self.collider.into_iter().fold(export, Export::collider);
        let export = if self.convex { export.convex_collider() } else { export };
        let export = if self.no_collider { export.no_collider() } else { export };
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
            EngineName::Plain => Self::Plain,
        }
    }
}
