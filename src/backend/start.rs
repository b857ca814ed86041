//! Starts a backend. Opening a GPU takes about as long as finding it, and goes on while a scene is prepared.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::JoinHandle;

use super::{Adapter, Backend, Device, cpu};
use crate::error::{Error, Result};

/// The device, or why there is none.
type Outcome = std::result::Result<Arc<dyn Device>, String>;

pub(crate) struct Starting {
    /// The adapter that was chosen. Only if it fails to open does `auto` end up with another.
    pub expected: Adapter,
    thread: Mutex<Option<JoinHandle<Outcome>>>,
    outcome: OnceLock<Outcome>,
}

impl Starting {
    pub fn new(backend: Backend) -> Result<Self> {
        #[cfg(feature = "gpu")]
        if backend != Backend::Cpu
            && let Some(adapter) = super::gpu::ranked_adapters().into_iter().next()
            && let expected = super::gpu::describe(&adapter)
            && (expected.is_hardware || backend == Backend::Gpu)
        {
            let open = move || match super::gpu::Gpu::open(&adapter) {
                Ok(gpu) => Ok(Arc::new(gpu) as Arc<dyn Device>),
                Err(_) if backend == Backend::Auto => Ok(Arc::new(cpu::Cpu::open()) as Arc<dyn Device>),
                Err(cause) => Err(cause.to_string()),
            };
            let thread = std::thread::Builder::new().spawn(open);
            let thread = thread.map_err(|cause| Error::Threads { cause: cause.to_string() })?;
            return Ok(Self { expected, thread: Mutex::new(Some(thread)), outcome: OnceLock::new() });
        }
        if backend == Backend::Gpu {
            return Err(Error::NoAdapter);
        }
        let cpu: Arc<dyn Device> = Arc::new(cpu::Cpu::open());
        Ok(Self { expected: cpu.adapter().clone(), thread: Mutex::default(), outcome: Ok(cpu).into() })
    }

    /// Waits for the device.
    pub fn device(&self) -> Result<&Arc<dyn Device>> {
        let join = || {
            let thread = self.thread.lock().unwrap_or_else(PoisonError::into_inner).take();
            thread.and_then(|thread| thread.join().ok()).unwrap_or_else(|| Err("it could not be opened".into()))
        };
        self.outcome.get_or_init(join).as_ref().map_err(Error::device)
    }
}

/// A driver may crash if the process ends while it starts.
impl Drop for Starting {
    fn drop(&mut self) {
        drop(self.device());
    }
}
