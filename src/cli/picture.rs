//! The flags that `preview` and `render` share.

use dunebake::preview::{Options, Shading, View};

use crate::export::LookArgs;

#[derive(clap::Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureArgs {
    /// Which geometry to draw
    #[arg(long, default_value = "split", ignore_case = true)]
    view: ViewName,
    /// How to colour it
    #[arg(long, default_value = "lit", ignore_case = true)]
    shading: ShadingName,
    /// Where the split view is divided, from 0 at the left to 1 at the right
    #[arg(long, value_name = "SHARE", default_value_t = Options::default().divider)]
    divider: f32,
    /// The distance at which the diff view is hottest [default: twice the scene's tolerance]
    #[arg(long, value_name = "METRES")]
    range: Option<f32>,
    /// Where the hybrid view turns to the mesh [default: as far away as the target]
    #[arg(long, value_name = "METRES")]
    handover: Option<f32>,
    /// Draw lines of equal height, this far apart
    #[arg(long, value_name = "METRES")]
    contours: Option<f32>,

    /// The time of day, such as 17.5 or 17:30, instead of the scene's
    #[arg(long, value_name = "HOUR", value_parser = hour, help_heading = "Weather")]
    hour: Option<f32>,
    /// How far the sandstorm has faded in, from 0 to 1, instead of what the scene says
    #[arg(long, value_name = "SHARE", num_args = 0..=1, default_missing_value = "1", help_heading = "Weather")]
    storm: Option<f32>,

    /// Where the camera stands [default: where it frames the whole surface]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Camera")]
    eye: Option<[f32; 3]>,
    /// What it looks at [default: the middle of the surface]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Camera")]
    target: Option<[f32; 3]>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", default_value_t = Options::default().fov, help_heading = "Camera")]
    fov: f32,
    /// Make rays parallel
    #[arg(long, help_heading = "Camera")]
    orthographic: bool,

    /// The level that every tile shows
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Mesh")]
    level: usize,
    /// Show each tile's coarsest level whose error is at most this
    #[arg(long, value_name = "PIXELS", conflicts_with = "level", help_heading = "Mesh")]
    screen_error: Option<f32>,
    /// Draw the triangles' edges
    #[arg(long, help_heading = "Mesh")]
    wireframe: bool,
    /// Draw the seams between tiles
    #[arg(long, help_heading = "Mesh")]
    tile_borders: bool,
    /// Colour each tile by its level
    #[arg(long, alias = "level-colors", help_heading = "Mesh")]
    level_colours: bool,

    /// The most steps that a ray may take
    #[arg(long, value_name = "N", default_value_t = Options::default().steps, help_heading = "Rays")]
    steps: u32,
    /// How far a ray goes [default: through the bounds]
    #[arg(long, value_name = "METRES", help_heading = "Rays")]
    distance: Option<f32>,
    /// A ray's shortest step. Anything thinner may be missed
    #[arg(long, value_name = "PIXELS", default_value_t = Options::default().epsilon, help_heading = "Rays")]
    epsilon: f32,
    /// March one ray for four pixels, except along outlines
    #[arg(long, help_heading = "Rays")]
    half_resolution: bool,

    #[command(flatten)]
    look: LookArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ViewName {
    /// The field itself
    Raymarch,
    /// Its bake
    Mesh,
    /// The field on the left, and the mesh on the right
    Split,
    /// The mesh's distance from the field, as a heat map
    Diff,
    /// The field near the eye, and the mesh beyond
    Hybrid,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ShadingName {
    /// Ground under a sky
    Lit,
    /// The normal as red, green and blue
    Normals,
    /// +X red, -X pink, +Y green, +Z dark blue, -Z light blue
    Lights,
    /// How many steps each ray took
    Steps,
}

impl PictureArgs {
    pub fn options(&self) -> Result<Options, dunebake::Error> {
        let mut options = Options::default();
        options.view = match self.view {
            ViewName::Raymarch => View::Raymarch,
            ViewName::Mesh => View::Mesh,
            ViewName::Split => View::Split,
            ViewName::Diff => View::Diff,
            ViewName::Hybrid => View::Hybrid,
        };
        options.shading = match self.shading {
            ShadingName::Lit => Shading::Lit,
            ShadingName::Normals => Shading::Normals,
            ShadingName::Lights => Shading::Lights,
            ShadingName::Steps => Shading::Steps,
        };
        Self {
            divider: options.divider,
            range: options.range,
            handover: options.handover,
            contours: options.contours,
            hour: options.hour,
            storm: options.storm,
            eye: options.eye,
            target: options.target,
            fov: options.fov,
            orthographic: options.orthographic,
            level: options.level,
            screen_error: options.screen_error,
            wireframe: options.wireframe,
            tile_borders: options.tile_borders,
            level_colours: options.level_colours,
            steps: options.steps,
            distance: options.distance,
            epsilon: options.epsilon,
            half_resolution: options.half_resolution,
            view: _,
            shading: _,
            look: _,
        } = *self;
        options.export = self.look.export();
        options.validate().map(|()| options)
    }
}

fn hour(text: &str) -> Result<f32, &'static str> {
    let (hours, minutes) = text.split_once(':').unwrap_or((text, "0"));
    let minutes = minutes.trim().parse::<u8>().ok().filter(|&minutes| minutes < 60);
    let hour = hours.trim().parse::<f32>().ok().zip(minutes).map(|(hours, minutes)| hours + f32::from(minutes) / 60.0);
    hour.filter(|hour| (0.0..=24.0).contains(hour)).ok_or("give a time of day from 0 to 24, such as 17.5 or 17:30")
}

fn point(text: &str) -> Result<[f32; 3], &'static str> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or("give three numbers, such as -4,2.5,10")
}
