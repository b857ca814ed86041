//! `dunebake render`.

use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;

use dunebake::Writer;
use dunebake::preview::{Options, Renderer, View, time_drag};

use crate::Failure;
use crate::args::SceneArgs;
use crate::bake::{bake, check_interrupt};
use crate::picture::PictureArgs;
use crate::target::{Target, check_name};
use crate::words::{say, show};

/// The first frames are not timed: they compile shaders and wake the device.
const WARM_UP_FRAMES: usize = 5;

#[derive(clap::Args)]
pub struct RenderArgs {
    /// The .png to write [default: the scene's name, in the working directory]
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,
    /// The picture's width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
    /// Also draw this many frames as the window would, and print their time
    #[arg(long, value_name = "FRAMES")]
    benchmark: Option<NonZeroU16>,
    /// In those frames, drag this shape in the editor: its number in the scene's list, from 1
    #[arg(long, value_name = "N", requires = "benchmark")]
    drag: Option<NonZeroUsize>,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

pub fn run(args: &RenderArgs) -> Result<(), Failure> {
    let (scene, options) = (args.scene.scene()?, args.picture.options()?);
    let output = Target::new(args.output.as_deref(), &args.scene.path, "png");
    check_name(&output.path, "png")?;
    output.reserve(&mut Writer::new(&scene))?;

    // Bake flags change the mesh alone, so that a coarser bake shows against the scene's own tolerance.
    let mut renderer = Renderer::new(&args.scene.moment()?).or_else(|_| Renderer::new(&scene))?;
    if options.view != View::Raymarch {
        let baked = bake(&args.scene.baker()?, &scene, options.export.clone().no_collider())?;
        baked.report().warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
        renderer = renderer.mesh(&baked)?;
    }
    let picture = renderer.render(&options, args.size)?;
    picture.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    check_interrupt()?;
    // A file may have appeared in the meantime.
    output.reserve(&mut Writer::new(&scene))?;
    picture.write_png(&output.path)?;

    let [width, height] = args.size;
    say(format_args!("{}: {width}x{height} on {}", output.path.display(), renderer.adapter()));
    picture.difference.into_iter().try_for_each(show)?;
    args.benchmark.map_or(Ok(()), |frames| benchmark(args, &renderer, &options, frames.get().into()))
}

fn benchmark(args: &RenderArgs, renderer: &Renderer, options: &Options, frames: usize) -> Result<(), Failure> {
    let mut times = match args.drag {
        None => renderer.time(options, args.size, WARM_UP_FRAMES + frames)?,
        Some(shape) => {
            let times = time_drag(&args.scene.path, shape.get() - 1, options, args.size, WARM_UP_FRAMES + frames)?;
            (times.compiles > 0).then(|| say(format_args!("warning: {} frames compiled shaders", times.compiles)));
            times.frames
        }
    }
    .split_off(WARM_UP_FRAMES);
    times.sort_unstable();
    let [least, median, most] = [0, frames / 2, frames - 1].map(|rank| times[rank].as_secs_f64() * 1e3);
    show(format_args!("frame time {median:.2} ms, from {least:.2} to {most:.2} ms, on {}", renderer.adapter()))
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides: Option<Vec<u32>> = text.split(['x', 'X', '×', ',']).map(|side| side.trim().parse().ok()).collect();
    let sides = sides.filter(|sides| sides.iter().all(|side| (1..=8192).contains(side)));
    sides.and_then(|sides| sides.try_into().ok()).ok_or("give a width and a height from 1 to 8192, such as 1920x1080")
}
