//! `dunebake bake --watch`.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use dunebake::{Baker, Error, Live, Scene, Update, Watch, Writer};
use indicatif::ProgressBar;

use crate::Failure;
use crate::args::BakeArgs;
use crate::bake::{self, check_interrupt};
use crate::target::Target;
use crate::words::say;

/// Between two looks at Ctrl-C and at the progress. A save or a finished bake ends the wait at once.
const PERIOD: Duration = Duration::from_millis(100);

struct Watcher<'a> {
    baker: &'a Baker,
    args: &'a BakeArgs,
    target: &'a Target,
    watch: Watch,
    /// All that any version of the scene has named, since a broken one may not name them all.
    files: Vec<PathBuf>,
    /// From the first scene that could be read.
    live: Option<Live>,
    /// When the save was noticed that is being baked.
    baking: Option<(Instant, ProgressBar)>,
}

/// Bakes until Ctrl-C. A failure is shown, and the next save is waited for.
pub fn run(baker: &Baker, args: &BakeArgs, target: &Target) -> Result<(), Failure> {
    let (watch, files) = (Watch::new(waker())?, vec![args.scene.path.clone()]);
    let (mut it, mut is_first) = (Watcher { baker, args, target, watch, files, live: None, baking: None }, true);
    while check_interrupt().is_ok() {
        let is_due = it.watch.has_changed() | std::mem::take(&mut is_first);
        if let Err(failure) = if is_due { it.order() } else { Ok(()) }.and_then(|()| it.collect()) {
            it.baking = None;
            it.live.iter_mut().for_each(Live::pause);
            say(format_args!("error: {failure}"));
        }
        thread::park_timeout(PERIOD);
    }
    Ok(())
}

fn waker() -> impl Fn() + Send + Sync {
    let main = thread::current();
    move || main.unpark()
}

impl Watcher<'_> {
    fn order(&mut self) -> Result<(), Failure> {
        let (start, scene) = (Instant::now(), self.read()?);
        bake::reserve(Writer::new(&scene), self.args, self.target)?;
        match &mut self.live {
            Some(live) => live.set_scene(scene),
            None => {
                let (job, output) = (self.args.job(self.baker, &scene), &self.target.path);
                let live = if bake::is_tile_set(output) { job.live_tiles(output) } else { job.live() };
                self.live.insert(live?).on_update(waker());
            }
        }
        self.baking = None;
        self.baking = Some((start, bake::bar()));
        Ok(())
    }

    /// Files are watched before they are read, so that no save is missed. So new ones are read twice.
    fn read(&mut self) -> Result<Scene, Error> {
        self.watch.follow(&self.files);
        loop {
            let scene = self.args.scene.scene();
            let named = scene.as_ref().map_or_else(|error| Vec::from_iter(error.file()), Scene::files);
            let new = Vec::from_iter(named.into_iter().map(PathBuf::from).filter(|file| !self.files.contains(file)));
            self.files.extend(new);
            if !self.watch.follow(&self.files) {
                return scene;
            }
        }
    }

    /// Only a bake's last word counts, and only if no save has come since.
    fn collect(&mut self) -> Result<(), Failure> {
        let Some((live, (start, bar))) = self.live.as_mut().zip(self.baking.clone()) else { return Ok(()) };
        if let Some(progress) = live.progress() {
            bake::advance(&bar, progress);
            return Ok(());
        }
        let last = std::iter::from_fn(|| live.poll().transpose()).last();
        self.baking = None;
        bar.finish_and_clear();
        let Some(update @ Update { report: Some(report), .. }) = &last.transpose()? else { return Ok(()) };
        let report = match update.baked() {
            Some(baked) => bake::write(&baked, live.scene(), self.target)?,
            None => report.clone(),
        };
        bake::conclude(report, self.args, self.target, start)?;
        say("watching for changes: Ctrl-C ends it");
        Ok(())
    }
}
