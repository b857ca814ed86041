//! Keeps the field on the device in step with the draft.

use std::sync::Arc;

use eframe::egui::Context;

use super::clock::Moment;
use super::task::Task;
use crate::error::{Error, Result};
use crate::preview::document::Address;
use crate::preview::draw::{Gpu, LoadedField};
use crate::scene::{Scene, Shape};

/// For a scene that has neither shapes nor bounds.
const EMPTY_BOUNDS: [[f32; 3]; 2] = [[-8.0; 3], [8.0; 3]];

pub(super) struct Loaded {
    pub field: Arc<LoadedField>,
    pub scene: Scene,
    /// Where each of the scene's shapes stands in the document. There are none while the picture is only sky.
    pub addresses: Vec<Address>,
}

pub(super) struct Loader {
    /// The last good one.
    pub loaded: Loaded,
    /// Why the newest moment has none.
    pub error: Option<Error>,
    /// The last that was taken up.
    moment: Moment,
    task: Option<Task<Loaded>>,
}

impl Loaded {
    fn new(gpu: &Gpu, moment: &Moment, previous: Option<&LoadedField>) -> Result<Self> {
        let written = moment.draft.read()?;
        let addresses = written.addresses();
        let scene = if written.is_empty() { only_sky(written.with_only(Shape::plane())) } else { written.shown()? };
        let scene = moment.of(scene);
        Ok(Self { field: Arc::new(LoadedField::new(gpu, &scene, previous)?), scene, addresses })
    }

    pub fn is_empty(&self) -> bool {
        self.addresses.is_empty()
    }
}

/// Sinks the scene's shapes out of its bounds.
fn only_sky(mut scene: Scene) -> Scene {
    let [low, high] = *scene.settings.bounds.get_or_insert(EMPTY_BOUNDS);
    scene.shapes.iter_mut().for_each(|shape| shape.position[1] = 2.0 * low[1] - high[1]);
    scene
}

impl Loader {
    pub fn new(gpu: &Gpu, moment: Moment) -> Result<Self> {
        Ok(Self { loaded: Loaded::new(gpu, &moment, None)?, error: None, moment, task: None })
    }

    /// Moments that come and go while one is loading are passed over.
    pub fn follow(&mut self, context: &Context, gpu: &Gpu, moment: &Moment) {
        if let Some(outcome) = self.task.as_ref().and_then(Task::outcome) {
            self.take(outcome);
        }
        if self.task.is_none() && self.moment != *moment {
            self.moment = moment.clone();
            let (gpu, moment, previous) = (gpu.clone(), moment.clone(), Arc::clone(&self.loaded.field));
            self.task = Some(Task::start(context, move || Loaded::new(&gpu, &moment, Some(&previous))));
        }
    }

    /// Waits for this very moment, so that a click meets the shapes that the document has.
    pub fn catch_up(&mut self, context: &Context, gpu: &Gpu, moment: &Moment) {
        self.follow(context, gpu, moment);
        while let Some(outcome) = self.task.as_ref().map(Task::wait) {
            self.take(outcome);
            self.follow(context, gpu, moment);
        }
    }

    fn take(&mut self, outcome: Result<Loaded>) {
        self.error = outcome.map(|loaded| self.loaded = loaded).err();
        self.task = None;
    }

    pub fn is_busy(&self) -> bool {
        self.task.is_some()
    }
}
