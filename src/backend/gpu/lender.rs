//! A fixed number of places for things that threads borrow.

use std::sync::{Condvar, Mutex, PoisonError};

use super::lock;

pub(super) struct Lender<T> {
    /// The last to come back is the first to go out, so a lone borrower fills only one place.
    idle: Mutex<Vec<Option<T>>>,
    returned: Condvar,
}

pub(super) struct Loan<'a, T> {
    pub item: Option<T>,
    lender: &'a Lender<T>,
}

impl<T> Lender<T> {
    pub fn new(places: usize) -> Self {
        Self { idle: Mutex::new((0..places).map(|_| None).collect()), returned: Condvar::new() }
    }

    /// Fills the next few places now, so that no borrower has to.
    pub fn stock(&self, count: usize, make: impl Fn() -> T) {
        for place in lock(&self.idle).iter_mut().rev().take(count) {
            place.get_or_insert_with(&make);
        }
    }

    /// Waits for a place, which is empty until a borrower fills it.
    pub fn borrow(&self) -> Loan<'_, T> {
        let idle = self.returned.wait_while(lock(&self.idle), |idle| idle.is_empty());
        Loan { item: idle.unwrap_or_else(PoisonError::into_inner).pop().flatten(), lender: self }
    }
}

impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        lock(&self.lender.idle).push(self.item.take());
        self.lender.returned.notify_one();
    }
}
