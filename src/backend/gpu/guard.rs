//! Turns all that can go wrong on a device into a cause.

use std::panic::{self, AssertUnwindSafe};

use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

use crate::error::panic_message;

/// wgpu tells of most failures through a handler, which on a game's device is not ours to set. Error scopes belong to a thread,
/// and catch them first. Of a lost device it tells by panicking, in `poll` and in `submit`.
pub(crate) fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, String> {
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| panic_message(&*panic));
    // Once memory has run out, whatever uses the missing buffer is invalid too.
    let errors = Vec::from_iter(scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())));
    errors.first().map_or(outcome, |error| Err(error.to_string()))
}
