//! Notices when a scene's files are saved.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::error::{Error, Result};
use crate::lock;
use crate::scene::read::{Stamp, stamp};

/// A text editor may save in several steps, so files must rest for this long. Any more adds to the wait for each edit.
const REST: Duration = Duration::from_millis(10);
/// Network drives and some containers send no events, so the files are also looked at this often.
const PERIOD: Duration = Duration::from_millis(250);

/// Watches files, such as [`Scene::files`](crate::Scene::files), however an editor saves them. It needs the feature `watch`.
pub struct Watch {
    shared: Arc<Shared>,
    events: Sender<()>,
    /// Those that the notifier is for.
    targets: BTreeSet<PathBuf>,
    notifier: Option<RecommendedWatcher>,
}

#[derive(Default)]
struct Shared {
    stamps: Mutex<BTreeMap<PathBuf, Option<Stamp>>>,
    has_changed: AtomicBool,
}

impl Watch {
    /// Another thread calls `wake` after each change.
    pub fn new(wake: impl Fn() + Send + 'static) -> Result<Self> {
        let (shared, (events, receiver)) = (Arc::<Shared>::default(), mpsc::channel());
        let own = Arc::clone(&shared);
        let thread = std::thread::Builder::new().spawn(move || own.keep_watch(&receiver, wake));
        thread.map_err(|cause| Error::Threads { cause: cause.to_string() })?;
        Ok(Self { shared, events, targets: BTreeSet::new(), notifier: None })
    }

    /// Watches these files, and no others. They need not exist.
    ///
    /// Returns whether any is new. That one may have been saved since it was read, so read it again.
    pub fn follow(&mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> bool {
        let files = BTreeSet::from_iter(files.into_iter().map(|file| file.as_ref().to_owned()));
        let mut stamps = lock(&self.shared.stamps);
        if stamps.keys().eq(&files) {
            return false;
        }
        let is_any_new = files.iter().any(|file| !stamps.contains_key(file));
        let known = |file: PathBuf| (file.clone(), stamps.get(&file).copied().unwrap_or_else(|| stamp(&file)));
        *stamps = files.into_iter().map(known).collect();
        drop(stamps);
        self.listen();
        is_any_new
    }

    /// True once after each change, when the files have come to rest.
    pub fn has_changed(&mut self) -> bool {
        let has_changed = self.shared.has_changed.swap(false, Relaxed);
        // A link may lead elsewhere now.
        has_changed.then(|| self.listen()).is_some()
    }

    /// To folders, because editors replace a file rather than write to it. Where that fails, changes are only noticed later.
    fn listen(&mut self) {
        // A link can be replaced, and so can what it points to.
        let in_real_folder =
            |file: &Path| Some(std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?.join(file.file_name()?));
        let both = |file: &PathBuf| [in_real_folder(file), file.canonicalize().ok()];
        let targets = BTreeSet::from_iter(lock(&self.shared.stamps).keys().flat_map(both).flatten());
        if targets == self.targets {
            return;
        }
        self.targets.clone_from(&targets);
        let events = self.events.clone();
        let notifier = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|it| !it.kind.is_access() && it.paths.iter().any(|path| targets.contains(path))) {
                let _ = events.send(());
            }
        });
        self.notifier = notifier.ok();
        for folder in BTreeSet::from_iter(self.targets.iter().filter_map(|file| file.parent())) {
            self.notifier.as_mut().map(|notifier| notifier.watch(folder, RecursiveMode::NonRecursive));
        }
    }
}

impl Shared {
    /// Until the watch is dropped.
    fn keep_watch(&self, events: &Receiver<()>, wake: impl Fn()) {
        loop {
            let event = events.recv_timeout(PERIOD);
            if event == Err(RecvTimeoutError::Disconnected) {
                return;
            }
            if self.restamp() || event.is_ok() {
                while events.recv_timeout(REST).is_ok() | self.restamp() {}
                self.has_changed.store(true, Relaxed);
                wake();
            }
        }
    }

    /// Returns whether any file differs.
    fn restamp(&self) -> bool {
        let differs = |(file, known): (&PathBuf, &mut Option<Stamp>)| std::mem::replace(known, stamp(file)) != *known;
        lock(&self.stamps).iter_mut().map(differs).filter(|&differs| differs).count() > 0
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch").field("files", &self.targets).finish_non_exhaustive()
    }
}
