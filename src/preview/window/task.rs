//! Work that must not hold up the interface.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::{self, JoinHandle};

use eframe::egui::Context;

use crate::error::{Error, Result};

/// Dropping it waits for the thread, which must not outlive the device.
pub(super) struct Task<T> {
    outcome: Receiver<Result<T>>,
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> Task<T> {
    /// The interface is woken when the work ends.
    pub fn start(context: &Context, work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        let ((sender, outcome), context) = (mpsc::channel(), context.clone());
        let thread = thread::Builder::new().spawn(move || {
            let _ = sender.send(work());
            context.request_repaint();
        });
        Self { outcome, thread: thread.ok() }
    }

    /// `None` while it runs.
    pub fn outcome(&self) -> Option<Result<T>> {
        match self.outcome.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(ended_early())),
        }
    }

    pub fn wait(&self) -> Result<T> {
        self.outcome.recv().map_err(|_| ended_early())?
    }
}

fn ended_early() -> Error {
    Error::Threads { cause: "one ended early".into() }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.thread.take().map(JoinHandle::join);
    }
}
