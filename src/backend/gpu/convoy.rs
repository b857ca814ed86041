//! Lets threads share a trip to the device.
//!
//! The device takes submissions one at a time, and each lasts until its slowest job is done. But the dispatches of one
//! submission run side by side. So all that gather while the lanes are taken leave together.

use std::sync::{Arc, Mutex, OnceLock};

use super::lender::Lender;
use super::lock;

/// The cause of a failure is text, because all of a convoy's threads get it.
pub(super) type Outcome = Result<(), String>;

pub(super) struct Convoys<T> {
    next: Mutex<(Vec<T>, Arc<OnceLock<Outcome>>)>,
    lanes: Lender<()>,
}

impl<T> Convoys<T> {
    /// At most this many are under way at once.
    pub fn new(lanes: usize) -> Self {
        Self { next: Mutex::default(), lanes: Lender::new(lanes) }
    }

    /// Returns when the load's convoy is back. Only one of its threads has its `drive` called.
    pub fn carry(&self, load: T, drive: impl FnOnce(&[T]) -> Outcome) -> Outcome {
        let mut next = lock(&self.next);
        next.0.push(load);
        let outcome = Arc::clone(&next.1);
        drop(next);
        let lead = || {
            let _lane = self.lanes.borrow();
            let (loads, _) = std::mem::take(&mut *lock(&self.next));
            drive(&loads)
        };
        outcome.get_or_init(lead).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_wait_together_share_one_trip_and_its_outcome() {
        let convoys = &Convoys::new(1);
        let sum = |loads: &[u32]| Err(loads.iter().sum::<u32>().to_string());
        std::thread::scope(|scope| {
            let lane = convoys.lanes.borrow();
            let threads = [1, 2, 4, 8].map(|load| scope.spawn(move || convoys.carry(load, sum)));
            while lock(&convoys.next).0.len() < threads.len() {
                std::thread::yield_now();
            }
            drop(lane);
            assert!(threads.into_iter().all(|thread| thread.join().unwrap() == Err("15".into())));
        });
        assert_eq!(convoys.carry(16, sum), Err("16".into()));
    }
}
