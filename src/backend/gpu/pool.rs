//! Lets threads share a trip to the device.
//!
//! A small batch takes as long as a large one, since it lasts until its slowest job is done, and the
//! device runs one batch at a time. So all that gather while a trip is under way go on the next.

use std::sync::{Arc, Mutex, OnceLock};

use super::lock;

#[derive(Default)]
pub(super) struct Pool {
    next: Mutex<Trip>,
    under_way: Mutex<()>,
}

#[derive(Default)]
struct Trip {
    jobs: Vec<u8>,
    answers: Arc<OnceLock<Option<Vec<u8>>>>,
}

impl Pool {
    /// Fills in the answers, unless the trip fails, which may be for another thread's job.
    /// Only one of the threads has its `run` called.
    pub fn share(
        &self,
        jobs: &[u8],
        answers: &mut [u8],
        sizes: (usize, usize),
        run: impl FnOnce(&[u8]) -> Option<Vec<u8>>,
    ) -> bool {
        let mut next = lock(&self.next);
        let (first, shared) = (next.jobs.len() / sizes.0 * sizes.1, Arc::clone(&next.answers));
        next.jobs.extend_from_slice(jobs);
        drop(next);
        let all = shared.get_or_init(|| {
            let _under_way = lock(&self.under_way);
            let trip = std::mem::take(&mut *lock(&self.next));
            run(&trip.jobs)
        });
        all.as_ref().map(|all| answers.copy_from_slice(&all[first..][..answers.len()])).is_some()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn threads_that_wait_together_share_a_trip_and_get_their_own_answers() {
        let (pool, trips) = (Pool::default(), AtomicUsize::new(0));
        let twice = |jobs: &[u8]| -> Vec<u8> { jobs.iter().flat_map(|&job| [job; 2]).collect() };
        std::thread::scope(|scope| {
            let under_way = lock(&pool.under_way);
            for number in 1..=4 {
                let (pool, trips) = (&pool, &trips);
                scope.spawn(move || {
                    let (jobs, mut answers) = (vec![number; number.into()], vec![0; 2 * usize::from(number)]);
                    let run = |jobs: &[u8]| (trips.fetch_add(1, Ordering::Relaxed) == 0).then(|| twice(jobs));
                    assert!(pool.share(&jobs, &mut answers, (1, 2), run));
                    assert_eq!(answers, twice(&jobs));
                });
            }
            while lock(&pool.next).jobs.len() < 10 {
                std::thread::yield_now();
            }
            drop(under_way);
        });
    }
}
