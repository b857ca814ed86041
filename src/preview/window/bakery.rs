//! Bakes in the background once edits pause, and exports the result.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use eframe::egui::Context;

use super::clock::Moment;
use super::task::Task;
use crate::bake::{Baked, Baker, Cache};
use crate::error::{Error, Result, Warning};
use crate::output::{Writer, marks};
use crate::preview::draw::{Gpu, LoadedMeshes};
use crate::scene::Export;

/// How long edits must pause, in seconds.
const PAUSE: f64 = 0.5;

/// A finished bake.
pub(super) struct Batch {
    moment: Moment,
    export: Export,
    pub baked: Baked,
    pub meshes: LoadedMeshes,
}

#[derive(Default)]
struct Signals {
    is_cancelled: AtomicBool,
    percent: AtomicU32,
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
    cache: Arc<Mutex<Cache>>,
    moment: Moment,
    export: Export,
    /// When the pause ends, by the interface's clock.
    due: f64,
    signals: Arc<Signals>,
    baking: Option<Task<Batch>>,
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
            cache: Arc::default(),
            moment,
            export: Export::new(),
            due: 0.0,
            signals: Arc::default(),
            baking: None,
            order: None,
            exporting: None,
        }
    }

    pub fn is_current(&self) -> bool {
        self.batch.as_ref().is_some_and(|batch| batch.moment == self.moment && batch.export == self.export)
    }

    /// From 0 to 1, while the current draft is baking.
    pub fn progress(&self) -> Option<f32> {
        let is_baking = self.baking.is_some() && !self.signals.is_cancelled.load(Relaxed);
        is_baking.then(|| self.signals.percent.load(Relaxed) as f32 / 100.0)
    }

    #[cfg(test)]
    pub fn is_busy(&self) -> bool {
        self.baking.is_some()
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

    pub fn follow(&mut self, context: &Context, gpu: &Gpu, moment: &Moment, export: &Export, is_empty: bool) {
        let now = context.input(|input| input.time);
        if self.moment != *moment || self.export != *export {
            self.export = export.clone();
            self.signals.is_cancelled.store(true, Relaxed);
            (self.moment, self.due, self.error, self.exported) = (moment.clone(), now + PAUSE, None, None);
        }
        self.collect();
        if is_empty {
            (self.batch, self.error, self.order) = (None, None, None);
        } else if let Some(batch) = self.batch.clone().filter(|_| self.is_current()) {
            if let Some(path) = self.order.take_if(|_| self.exporting.is_none()) {
                self.exporting = Some(Task::start(context, move || {
                    batch.baked.report().writer.check(&path, marks::is_bake)?;
                    batch.baked.write(&path).map(|warnings| (path, warnings))
                }));
            }
        } else if self.baking.is_none() && self.error.is_none() && (self.is_automatic || self.order.is_some()) {
            match now < self.due {
                true => context.request_repaint_after_secs((self.due - now) as f32),
                false => self.start(context, gpu),
            }
        }
    }

    fn collect(&mut self) {
        if let Some(outcome) = self.baking.as_ref().and_then(Task::outcome) {
            match outcome {
                Ok(batch) => self.batch = Some(Arc::new(batch)),
                Err(_) if self.signals.is_cancelled.load(Relaxed) => {}
                Err(error) => (self.error, self.order) = (Some(error), None),
            }
            self.baking = None;
        }
        if let Some(outcome) = self.exporting.as_ref().and_then(Task::outcome) {
            (self.exported, self.exporting) = (Some(outcome), None);
        }
    }

    fn start(&mut self, context: &Context, gpu: &Gpu) {
        self.signals = Arc::default();
        let (signals, moment) = (Arc::clone(&self.signals), self.moment.clone());
        let (baker, gpu, interface) = (self.baker.clone(), gpu.clone(), context.clone());
        let (cache, export) = (Arc::clone(&self.cache), self.export.clone());
        self.baking = Some(Task::start(context, move || {
            let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
            let scene = moment.of(moment.draft.scene()?);
            let job = baker.job(&scene).export(export.clone()).cache(&mut cache);
            let job = job.cancel_when(|| signals.is_cancelled.load(Relaxed));
            let job = job.on_progress(|progress| {
                let percent = (100.0 * progress.fraction) as u32;
                if signals.percent.swap(percent, Relaxed) != percent {
                    interface.request_repaint();
                }
            });
            let baked = job.run()?;
            Ok(Batch { meshes: LoadedMeshes::new(&gpu, &baked)?, baked, moment, export })
        }));
    }
}

impl Drop for Bakery {
    fn drop(&mut self) {
        self.signals.is_cancelled.store(true, Relaxed);
    }
}
