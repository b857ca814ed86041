//! Bakes in the background once edits pause, and exports the result.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::Context;

use super::clock::Moment;
use super::loader::Loader;
use super::task::Task;
use crate::bake::{Baked, Baker, Live};
use crate::error::{Error, Result, Warning};
use crate::output::{Writer, marks};
use crate::preview::draw::{Gpu, LoadedMeshes};
use crate::scene::{Export, Scene};

/// How long edits must pause, in seconds.
const PAUSE: f64 = 0.15;
/// Between two drawings of the progress bar.
const PROGRESS_PERIOD: f32 = 0.1;

/// A finished bake.
pub(super) struct Batch {
    moment: Moment,
    export: Export,
    pub baked: Baked,
    pub meshes: LoadedMeshes,
}

pub(super) struct Bakery {
    /// The last good one, which may be stale.
    pub batch: Option<Arc<Batch>>,
    /// Why the current draft has none.
    pub error: Option<Error>,
    pub is_automatic: bool,
    /// How the last export of the current draft went.
    pub exported: Option<Result<(PathBuf, Vec<Warning>)>>,
    baker: Baker,
    /// For the current `export`.
    live: Option<Live>,
    moment: Moment,
    export: Export,
    /// When the pause ends, by the interface's clock.
    due: f64,
    /// Whether the current draft is on its way to becoming a batch.
    is_ordered: bool,
    uploading: Option<Task<Batch>>,
    /// Where to export as soon as the mesh is current.
    order: Option<PathBuf>,
    exporting: Option<Task<(PathBuf, Vec<Warning>)>>,
}

impl Bakery {
    pub fn new(baker: Baker, moment: Moment) -> Self {
        Self {
            batch: None,
            error: None,
            is_automatic: true,
            exported: None,
            baker,
            live: None,
            moment,
            export: Export::new(),
            due: 0.0,
            is_ordered: false,
            uploading: None,
            order: None,
            exporting: None,
        }
    }

    pub fn is_current(&self) -> bool {
        self.batch.as_ref().is_some_and(|batch| batch.moment == self.moment && batch.export == self.export)
    }

    /// From 0 to 1, while the current draft is baking.
    pub fn progress(&self) -> Option<f32> {
        self.is_ordered.then(|| self.live.as_ref().and_then(Live::progress).map_or(1.0, |progress| progress.fraction))
    }

    #[cfg(test)]
    pub fn is_busy(&self) -> bool {
        self.is_ordered || self.live.as_ref().is_some_and(|live| !live.is_idle())
    }

    pub fn is_exporting(&self) -> bool {
        self.order.is_some() || self.exporting.is_some()
    }

    /// A stale mesh is never exported: it is baked again first.
    pub fn export(&mut self, path: PathBuf) {
        match Writer::default().check(&path, marks::is_bake) {
            Ok(()) => (self.order, self.exported, self.error) = (Some(path), None, None),
            Err(refusal) => self.exported = Some(Err(refusal)),
        }
    }

    pub fn follow(&mut self, context: &Context, gpu: &Gpu, moment: &Moment, export: &Export, loader: &Loader) {
        let now = context.input(|input| input.time);
        if self.moment != *moment || self.export != *export {
            self.live = self.live.take().filter(|_| self.export == *export);
            self.live.iter_mut().for_each(Live::pause);
            (self.export, self.is_ordered, self.uploading) = (export.clone(), false, None);
            (self.moment, self.due, self.error, self.exported) = (moment.clone(), now + PAUSE, None, None);
        }
        self.collect(context, gpu);
        if loader.loaded.is_empty() {
            (self.batch, self.error, self.order) = (None, None, None);
        } else if let Some(batch) = self.batch.clone().filter(|_| self.is_current()) {
            if let Some(path) = self.order.take_if(|_| self.exporting.is_none()) {
                self.exporting = Some(Task::start(context, move || {
                    batch.baked.report().writer.check(&path, marks::is_bake)?;
                    batch.baked.write(&path).map(|warnings| (path, warnings))
                }));
            }
        } else if !self.is_ordered && self.error.is_none() && (self.is_automatic || self.order.is_some()) {
            if now < self.due {
                context.request_repaint_after_secs((self.due - now) as f32);
            } else if loader.error.is_some() {
                self.order = None;
            } else if !loader.is_busy() {
                self.error = self.start(context, &loader.loaded.scene).err();
                self.is_ordered = self.error.is_none();
            }
        }
        if self.is_ordered {
            context.request_repaint_after_secs(PROGRESS_PERIOD);
        }
    }

    fn collect(&mut self, context: &Context, gpu: &Gpu) {
        // Only a bake's last word counts, and only if no edit has come since.
        if let Some(live) = self.live.as_mut().filter(|live| live.progress().is_none())
            && let Some(last) = std::iter::from_fn(|| live.poll().transpose()).last()
            && self.is_ordered
        {
            let (gpu, moment, export) = (gpu.clone(), self.moment.clone(), self.export.clone());
            let no_surface = Error::NoSurface { place: live.scene().settings.origin.file() };
            self.uploading = Some(Task::start(context, move || {
                let baked = last?.baked().filter(|baked| !baked.tiles().is_empty()).ok_or(no_surface)?;
                Ok(Batch { meshes: LoadedMeshes::new(&gpu, &baked)?, baked, moment, export })
            }));
        }
        if let Some(outcome) = self.uploading.as_ref().and_then(Task::outcome) {
            match outcome {
                Ok(batch) => self.batch = Some(Arc::new(batch)),
                Err(error) => (self.error, self.order) = (Some(error), None),
            }
            (self.uploading, self.is_ordered) = (None, false);
        }
        if let Some(outcome) = self.exporting.as_ref().and_then(Task::outcome) {
            (self.exported, self.exporting) = (Some(outcome), None);
        }
    }

    fn start(&mut self, context: &Context, scene: &Scene) -> Result<()> {
        if let Some(live) = &mut self.live {
            live.set_scene(scene.clone());
        } else {
            let (live, context) = (self.baker.job(scene).export(self.export.clone()).live()?, context.clone());
            self.live.insert(live).on_update(move || context.request_repaint());
        }
        Ok(())
    }
}
