//! Notices when a scene's files are touched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use eframe::egui::Context;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// An editor may save in several steps, so files are read this many seconds after the last.
const SETTLING: f64 = 0.1;

pub(super) struct Watch {
    /// Why changes may go unnoticed.
    pub error: Option<notify::Error>,
    files: BTreeSet<PathBuf>,
    /// As they were named, which is quicker to compare.
    named: Vec<PathBuf>,
    watcher: Option<RecommendedWatcher>,
    is_touched: Arc<AtomicBool>,
    due: Option<f64>,
}

impl Watch {
    /// It counts as touched, so its owner looks at the files at once, and names them.
    pub fn new() -> Self {
        Self {
            error: None,
            files: BTreeSet::new(),
            named: Vec::new(),
            watcher: None,
            is_touched: Arc::default(),
            due: Some(0.0),
        }
    }

    /// Watches these files, and no others. They need not exist.
    pub fn follow<'a>(&mut self, context: &Context, files: impl Iterator<Item = &'a PathBuf> + Clone) {
        if files.clone().eq(&self.named) {
            return;
        }
        self.named = files.clone().cloned().collect();
        // A link can be replaced, and so can what it points to.
        let in_real_folder =
            |file: &Path| Some(std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?.join(file.file_name()?));
        let files = files.flat_map(|file| [in_real_folder(file), file.canonicalize().ok()]).flatten().collect();
        if files != self.files {
            self.files = files;
            self.error = self.start(context).err();
            // They may have changed before the watch began.
            self.is_touched.store(true, Relaxed);
            context.request_repaint();
        }
    }

    /// Folders are watched, because editors replace a file rather than write to it.
    fn start(&mut self, context: &Context) -> notify::Result<()> {
        let (files, is_touched, context) = (self.files.clone(), Arc::clone(&self.is_touched), context.clone());
        let watcher = self.watcher.insert(notify::recommended_watcher(move |event: notify::Result<Event>| {
            let is_ours = |event: Event| {
                event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(|path| files.contains(path)))
            };
            if event.ok().is_none_or(is_ours) {
                is_touched.store(true, Relaxed);
                context.request_repaint();
            }
        })?);
        let folders: BTreeSet<&Path> = self.files.iter().filter_map(|file| file.parent()).collect();
        folders.into_iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))
    }

    /// True once, when the files have come to rest after being touched.
    pub fn has_settled(&mut self, context: &Context) -> bool {
        let now = context.input(|input| input.time);
        if self.is_touched.swap(false, Relaxed) {
            self.due = Some(now + SETTLING);
        }
        let has_settled = self.due.take_if(|due| *due <= now).is_some();
        // A link may lead elsewhere now.
        self.named.retain(|_| !has_settled);
        self.due.into_iter().for_each(|due| context.request_repaint_after_secs((due - now) as f32));
        has_settled
    }
}
