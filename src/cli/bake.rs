//! `dunebake bake`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use dunebake::{Baked, Baker, Error, Report, Scene};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::Failure;
use crate::args::BakeArgs;
use crate::words::{counted, metres, say};

/// The exit code that shells give a program which Ctrl-C has ended.
pub const INTERRUPTED: u8 = 130;
const BAR_STEPS: u64 = 1000;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn run(args: &BakeArgs) -> Result<(), Failure> {
    let start = Instant::now();
    let scene = args.scene.scene()?;
    let named_after_scene = || Path::new(args.scene.path.file_name().unwrap_or_default()).with_extension("glb");
    let output: PathBuf = args.output.clone().unwrap_or_else(named_after_scene);
    check_target(&output, "glb")?;
    args.report.as_deref().map(|report| check_target(report, "json")).transpose()?;

    let loaded = start.elapsed();
    let baker = args.scene.baker()?;
    let started = start.elapsed();
    let baked = bake(&baker, &scene)?;
    let meshed = start.elapsed();
    baked.write_glb(&output)?;

    let mut report = baked.report().clone();
    report.seconds = start.elapsed().as_secs_f64();
    let stages = [("load", loaded), ("device", started - loaded), ("write", start.elapsed() - meshed)];
    report.stages.extend(stages.map(|(name, time)| (name.to_owned(), time.as_secs_f64())));
    summarise(&report, &output);
    Ok(args.report.as_ref().map_or(Ok(()), |path| report.write_json(path))?)
}

/// Finds a slip before the bake rather than after it. The ending keeps a scene from being overwritten.
pub fn check_target(path: &Path, ending: &str) -> Result<(), Failure> {
    if !path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending)) {
        return Err(Failure::file(path, format!("this file's name must end in .{ending}")));
    }
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(Failure::file(path, format!("there is no folder {}", folder.display()))),
        None if path.is_dir() => Err(Failure::file(path, "this is a folder")),
        None => Ok(()),
    }
}

pub fn bake(baker: &Baker, scene: &Scene) -> Result<Baked, Error> {
    // Without the handler Ctrl-C still spares the output, and only leaves a temporary file.
    let _ = ctrlc::set_handler(|| {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED.into());
        }
    });
    let is_interrupted = || IS_INTERRUPTED.load(Ordering::Relaxed);
    let style = ProgressStyle::with_template("baking {wide_bar} {percent:>3}% {elapsed}");
    let bar = ProgressBar::new(BAR_STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.tick();
    let job = baker.job(scene).on_progress(|progress| bar.set_position((progress.fraction * BAR_STEPS as f32) as u64));
    let baked = job.cancel_when(is_interrupted).run();
    bar.finish_and_clear();
    check_interrupt().and(baked)
}

/// Once a bake has begun, the first Ctrl-C only leaves word here.
pub fn check_interrupt() -> Result<(), Error> {
    if IS_INTERRUPTED.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
}

fn summarise(report: &Report, output: &Path) {
    report.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    let Report { adapter, seconds, .. } = report;
    say(format_args!("{}: {} in {seconds:.2} s on {adapter}", output.display(), counted(report.tiles, "tile")));
    for (index, level) in report.levels.iter().enumerate() {
        let (triangles, error, tolerance) =
            (HumanCount(level.triangles as u64).to_string(), metres(level.error), metres(level.tolerance));
        say(format_args!("  level {index}: {triangles:>11} triangles, error {error} of {tolerance} allowed"));
    }
}
