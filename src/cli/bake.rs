//! `dunebake bake`.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use dunebake::{Baked, Baker, Engine, Error, Export, Job, LevelReport, Progress, Report, Scene, Writer};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use crate::args::BakeArgs;
use crate::target::{Target, check_name};
use crate::words::{counted, metres, say};
use crate::{Failure, shards, watch};

/// The exit code that shells give a program which Ctrl-C has ended.
pub const INTERRUPTED: u8 = 130;
const BAR_STEPS: u64 = 1000;
/// After Ctrl-C. With less, an ordinary batch would not finish. With more, the exit could take over a second.
const GRACE: Duration = Duration::from_millis(600);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn run(args: &BakeArgs) -> Result<(), Failure> {
    let start = Instant::now();
    let output = Target::new(args.output.as_deref(), &args.scene.path, "glb");
    catch_interrupt();
    let (scene, baker) = std::thread::scope(|scope| {
        let baker = scope.spawn(|| args.scene.baker());
        (args.scene.scene(), baker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let scene = if args.world.watch && args.scene.path.exists() { None } else { Some(scene?) };
    if !is_tile_set(&output.path) {
        check_output(&output.path)?;
        if let Some(what) = args.world.shard.and(Some("a shard")).or(args.world.is_tree.then_some("a tree")) {
            return Err(Failure::file(&output.path, format!("{what} is baked into a folder: give one that ends in /")));
        }
    }
    args.report.as_deref().map(|report| check_name(report, "json")).transpose()?;
    reserve(scene.as_ref().map(Writer::new).unwrap_or_default(), args, &output)?;
    let baker = baker?;

    let Some(scene) = scene else { return watch::run(&baker, args, &output) };
    let (job, started) = (args.job(&baker, &scene), start.elapsed());
    let mut report = if is_tile_set(&output.path) {
        with_bar(job, |job| job.write_tiles(&output.path))?
    } else {
        let baked = with_bar(job, |job| job.run())?;
        std::thread::scope(|scope| {
            // Closing a GPU takes about as long as writing the file.
            scope.spawn(move || drop(baker));
            write(&baked, &scene, &output)
        })?
    };
    report.stages.insert("device".into(), started.as_secs_f64());
    conclude(report, args, &output, start)
}

impl BakeArgs {
    pub fn job<'a>(&self, baker: &'a Baker, scene: &'a Scene) -> Job<'a> {
        self.world.shape(baker.job(scene).export(self.export.export()))
    }
}

pub fn write(baked: &Baked, scene: &Scene, target: &Target) -> Result<Report, Failure> {
    // A file may have appeared in the meantime.
    target.reserve(&mut Writer::new(scene))?;
    let (mut report, start) = (baked.report().clone(), Instant::now());
    report.warnings.extend(baked.write(&target.path).inspect_err(|_| warn(&report))?);
    report.stages.insert("write".into(), start.elapsed().as_secs_f64());
    Ok(report)
}

pub fn conclude(mut report: Report, args: &BakeArgs, target: &Target, start: Instant) -> Result<(), Failure> {
    if args.world.is_part_of_tree() && report.missing > 0 {
        shards::note(args, &target.path)?;
    }
    report.seconds = start.elapsed().as_secs_f64();
    summarise(&report, &target.path);
    if report.levels.len() > 1 && report.engine == Engine::Plain {
        say("note: the coarser levels hang on MSFT_lod. Godot and Blender drop them, or draw all levels at once: \
             choose an --engine");
    }
    Ok(args.report.as_ref().map_or(Ok(()), |path| report.write_json(path))?)
}

/// A name that ends in a slash, or a folder that is there and is not named like a file.
pub fn is_tile_set(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator) || (path.is_dir() && path.extension().is_none())
}

fn check_output(path: &Path) -> Result<(), Failure> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some(ending @ ("glb" | "gltf")) => check_name(path, ending),
        _ => Err(Failure::file(path, "this file's name must end in .glb or .gltf, or in / for a folder of tiles")),
    }
}

/// A tile set checks its own files as it opens, but does not know of the report.
pub fn reserve(mut writer: Writer, args: &BakeArgs, output: &Target) -> Result<(), Failure> {
    if is_tile_set(&output.path) {
        writer.reserve(output.path.join("manifest.json"))?;
    } else {
        output.reserve(&mut writer)?;
    }
    Ok(args.report.iter().try_for_each(|report| writer.reserve(report))?)
}

#[cfg_attr(not(feature = "preview"), allow(dead_code))]
pub fn bake(baker: &Baker, scene: &Scene, export: Export) -> Result<Baked, Error> {
    catch_interrupt();
    with_bar(baker.job(scene).export(export), |job| job.run())
}

/// The first Ctrl-C lets the bake end itself, so that it keeps its finished tiles and leaves no temporary file. Some
/// stages never look up, such as a driver's compiler, and those are cut short. Output is safe either way.
fn catch_interrupt() {
    let _ = ctrlc::set_handler(|| {
        IS_INTERRUPTED.store(true, Ordering::Relaxed);
        std::thread::sleep(GRACE);
        say(format_args!("error: {}", Error::Cancelled));
        // `process::exit` would run the driver's destructors under its own compiler, which then hangs or crashes.
        // SAFETY: `_exit` may be called at any moment.
        #[allow(unsafe_code)]
        unsafe {
            libc::_exit(INTERRUPTED.into())
        }
    });
}

/// Runs a job with a progress bar, until Ctrl-C.
pub fn with_bar<T>(job: Job<'_>, run: impl FnOnce(Job<'_>) -> Result<T, Error>) -> Result<T, Error> {
    let bar = bar();
    let job = job.on_progress(|progress| advance(&bar, progress));
    let outcome = run(job.cancel_when(|| IS_INTERRUPTED.load(Ordering::Relaxed)));
    check_interrupt().and(outcome)
}

/// It is cleared when it is dropped.
pub fn bar() -> ProgressBar {
    let style = ProgressStyle::with_template("baking {wide_bar} {percent:>3}% {elapsed}");
    let bar = ProgressBar::new(BAR_STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.tick();
    bar.with_finish(ProgressFinish::AndClear)
}

pub fn advance(bar: &ProgressBar, progress: Progress) {
    bar.set_position((progress.fraction * BAR_STEPS as f32) as u64);
}

/// Once a bake has begun, Ctrl-C leaves word here.
pub fn check_interrupt() -> Result<(), Error> {
    if IS_INTERRUPTED.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
}

fn warn(report: &Report) {
    report.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
}

fn summarise(report: &Report, output: &Path) {
    warn(report);
    let Report { adapter, seconds, .. } = report;
    let unchanged = if report.reused > 0 { format!(", {} unchanged,", report.reused) } else { String::new() };
    let tiles = counted(report.tiles, "tile");
    say(format_args!("{}: {tiles}{unchanged} in {seconds:.2} s on {adapter}", output.display()));
    report.levels.iter().enumerate().for_each(|(index, level)| say(line(&format!("level {index}:"), level)));
    report.collider.iter().for_each(|collider| say(line("collider:", collider)));
    if report.missing > 0 {
        say(format_args!("  incomplete: up to {} more to bake", counted(report.missing, "tile")));
    }
}

fn line(name: &str, level: &LevelReport) -> String {
    let (triangles, error, tolerance) =
        (HumanCount(level.triangles as u64).to_string(), metres(level.error), metres(level.tolerance));
    format!("  {name:<9}{triangles:>11} triangles, error {error} of {tolerance} allowed")
}
