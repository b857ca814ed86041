//! `dunebake bake`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use dunebake::{Baked, Baker, Error, Job, LevelReport, Report, Scene};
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
    check_output(&output)?;
    args.report.as_deref().map(|report| check_target(report, "json")).transpose()?;

    let loaded = start.elapsed();
    let baker = args.scene.baker()?;
    let started = start.elapsed();
    let baked = watch(baker.job(&scene).export(args.export.export()))?;
    let meshed = start.elapsed();
    let left_to_do = baked.write(&output)?;

    let mut report = baked.report().clone();
    report.warnings.extend(left_to_do);
    report.seconds = start.elapsed().as_secs_f64();
    let stages = [("load", loaded), ("device", started - loaded), ("write", start.elapsed() - meshed)];
    report.stages.extend(stages.map(|(name, time)| (name.to_owned(), time.as_secs_f64())));
    summarise(&report, &output);
    if report.levels.len() > 1 && args.export.engine.is_none() {
        say("note: the coarser levels hang on MSFT_lod. Godot and Blender drop them, or draw all levels at once: \
             choose an --engine");
    }
    Ok(args.report.as_ref().map_or(Ok(()), |path| report.write_json(path))?)
}

fn check_output(path: &Path) -> Result<(), Failure> {
    let bin = path.with_extension("bin");
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gltf") if bin.exists() && !path.exists() => {
            Err(Failure::file(&bin, format!("it is no part of {}, and would be overwritten", path.display())))
        }
        Some(ending @ ("glb" | "gltf")) => check_target(path, ending),
        _ => Err(Failure::file(path, "this file's name must end in .glb or .gltf")),
    }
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

#[cfg_attr(not(feature = "preview"), allow(dead_code))]
pub fn bake(baker: &Baker, scene: &Scene) -> Result<Baked, Error> {
    watch(baker.job(scene))
}

/// Runs a job with a progress bar, until Ctrl-C.
fn watch(job: Job<'_>) -> Result<Baked, Error> {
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
    let job = job.on_progress(|progress| bar.set_position((progress.fraction * BAR_STEPS as f32) as u64));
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
    report.levels.iter().enumerate().for_each(|(index, level)| say(line(&format!("level {index}:"), level)));
    report.collider.iter().for_each(|collider| say(line("collider:", collider)));
}

fn line(name: &str, level: &LevelReport) -> String {
    let (triangles, error, tolerance) =
        (HumanCount(level.triangles as u64).to_string(), metres(level.error), metres(level.tolerance));
    format!("  {name:<9}{triangles:>11} triangles, error {error} of {tolerance} allowed")
}
