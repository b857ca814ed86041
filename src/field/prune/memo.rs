//! Keeps the octrees' twigs from one program to the next, so that an edit prunes only the cubes around it.

use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashMap;

use super::grow::Twig;

/// By a hash of all that they were grown from.
type Twigs = FxHashMap<u128, Arc<Twig>>;

/// The twigs of the last turn, and of this one.
#[derive(Default)]
pub(crate) struct Memo(Mutex<[Twigs; 2]>);

impl Memo {
    /// Forgets what the last turn did not use.
    pub fn turn(&self) {
        let [earlier, current] = &mut *self.lock();
        if !current.is_empty() {
            *earlier = std::mem::take(current);
        }
    }

    pub(super) fn recall_or(&self, key: u128, grow: impl FnOnce() -> Twig) -> Arc<Twig> {
        let known = self.lock().iter().find_map(|twigs| twigs.get(&key).cloned());
        let twig = known.unwrap_or_else(|| Arc::new(grow()));
        self.lock()[1].insert(key, Arc::clone(&twig));
        twig
    }

    /// How many twigs this turn has, and how many of them it had to grow.
    #[cfg(test)]
    pub(super) fn counts(&self) -> [usize; 2] {
        let [earlier, current] = &*self.lock();
        [current.len(), current.keys().filter(|key| !earlier.contains_key(key)).count()]
    }

    fn lock(&self) -> MutexGuard<'_, [Twigs; 2]> {
        crate::lock(&self.0)
    }
}
