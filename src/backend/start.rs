//! Starts a backend. Opening a GPU takes about as long as finding it, and goes on while a scene is prepared.

use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;

use super::{Adapter, Backend, Device, cpu};
use crate::error::{Error, Result};
use crate::lock;

/// The device, or why there is none.
type Outcome = std::result::Result<Arc<dyn Device>, String>;

pub(crate) struct Starting {
    /// The adapter that was chosen. Only if it fails does `auto` end up with another.
    chosen: Adapter,
    thread: Mutex<Option<JoinHandle<Outcome>>>,
    outcome: OnceLock<Outcome>,
    /// For closures, and for `auto` once its GPU has failed.
    pub cpu: Arc<dyn Device>,
    is_auto: bool,
    /// Why `auto` has given up its GPU, for good.
    given_up: OnceLock<String>,
}

impl Starting {
    pub fn new(backend: Backend) -> Result<Self> {
        #[cfg(feature = "gpu")]
        if backend != Backend::Cpu
            && let Some(adapter) = super::gpu::ranked_adapters().into_iter().next()
            && let chosen = super::gpu::describe(&adapter)
            && (chosen.is_hardware || backend == Backend::Gpu)
        {
            let open = move || Ok(Arc::new(super::gpu::Gpu::open(&adapter)?) as Arc<dyn Device>);
            let thread = std::thread::Builder::new().spawn(open);
            let thread = thread.map_err(|cause| Error::Threads { cause: cause.to_string() })?;
            let starting = Self::before(chosen, backend == Backend::Auto);
            *lock(&starting.thread) = Some(thread);
            return Ok(starting);
        }
        if backend == Backend::Gpu { Err(Error::NoAdapter) } else { Ok(Self::with(Arc::new(cpu::Cpu::open()), false)) }
    }

    pub fn with(device: Arc<dyn Device>, is_auto: bool) -> Self {
        let starting = Self::before(device.adapter().clone(), is_auto);
        starting.outcome.get_or_init(|| Ok(device));
        starting
    }

    fn before(chosen: Adapter, is_auto: bool) -> Self {
        let (thread, outcome, given_up) = Default::default();
        Self { chosen, thread, outcome, cpu: Arc::new(cpu::Cpu::open()), is_auto, given_up }
    }

    /// Of the device, as far as is known without waiting for it.
    pub fn expected(&self) -> &Adapter {
        if self.given_up.get().is_some() { self.cpu.adapter() } else { &self.chosen }
    }

    /// Waits for the device.
    pub fn device(&self) -> Result<&Arc<dyn Device>> {
        let join = || {
            let thread = lock(&self.thread).take();
            thread.and_then(|thread| thread.join().ok()).unwrap_or_else(|| Err("it could not be opened".into()))
        };
        match self.outcome.get_or_init(join) {
            _ if self.given_up.get().is_some() => Ok(&self.cpu),
            Ok(device) => Ok(device),
            Err(cause) if self.give_up(cause) => Ok(&self.cpu),
            Err(cause) => Err(Error::device(cause)),
        }
    }

    /// Has `auto` go on with the CPU. The others cannot, and return false.
    pub fn give_up(&self, cause: &str) -> bool {
        self.is_auto.then(|| self.given_up.get_or_init(|| cause.to_owned())).is_some()
    }

    /// What the user should know, once `auto` has given up its GPU.
    pub fn apology(&self) -> Option<String> {
        self.given_up.get().map(|cause| format!("{} failed, so every tile is the CPU's: {cause}", self.chosen))
    }
}

/// A driver may crash if the process ends while it starts.
impl Drop for Starting {
    fn drop(&mut self) {
        drop(self.device());
    }
}
