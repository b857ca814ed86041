//! Keeps the field on the device in step with the draft.

use std::sync::Arc;

use eframe::egui::Context;

use super::task::Task;
use crate::error::{Error, Result};
use crate::preview::document::Draft;
use crate::preview::draw::{Gpu, LoadedField};

pub(super) struct Loader {
    /// The last good one.
    pub field: Arc<LoadedField>,
    /// Why the newest draft has none.
    pub error: Option<Error>,
    /// The last draft that was taken up.
    draft: Arc<Draft>,
    task: Option<Task<LoadedField>>,
}

impl Loader {
    pub fn new(gpu: &Gpu, draft: &Arc<Draft>) -> Result<Self> {
        let field = Arc::new(LoadedField::new(gpu, &draft.scene, None)?);
        Ok(Self { field, error: None, draft: Arc::clone(draft), task: None })
    }

    /// Drafts that come and go while one is loading are passed over.
    pub fn follow(&mut self, context: &Context, gpu: &Gpu, draft: &Arc<Draft>) {
        if let Some(outcome) = self.task.as_ref().and_then(Task::outcome) {
            self.error = outcome.map(|field| self.field = Arc::new(field)).err();
            self.task = None;
        }
        if self.task.is_none() && !Arc::ptr_eq(&self.draft, draft) {
            self.draft = Arc::clone(draft);
            let (gpu, draft, previous) = (gpu.clone(), Arc::clone(draft), Arc::clone(&self.field));
            self.task = Some(Task::start(context, move || LoadedField::new(&gpu, &draft.scene, Some(&previous))));
        }
    }

    #[cfg(test)]
    pub fn is_busy(&self) -> bool {
        self.task.is_some()
    }
}
