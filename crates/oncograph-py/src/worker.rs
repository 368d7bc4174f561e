//! Work on another thread, so that Python's own can release the GIL, show progress and hear Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use oncograph::request::on_threads;
use oncograph::{Error, Observer, Result};
use pyo3::prelude::*;

use crate::errors;

const PATIENCE: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Progress {
    task: Mutex<(String, usize)>,
    done: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Observer for Progress {
    fn begin(&self, task: &str, steps: usize) {
        *self.task.lock().unwrap_or_else(PoisonError::into_inner) = (task.into(), steps);
        self.done.store(0, Relaxed);
    }

    fn advance(&self, steps: usize) -> Result<()> {
        self.done.fetch_add(steps, Relaxed);
        if self.is_cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Does `work`, and meanwhile calls `show` with the task, the steps that are done and all steps. After Ctrl-C it
/// returns at once, and the work ends at its next step.
pub fn supervise<T: Send + 'static>(
    py: Python,
    show: Option<&Bound<PyAny>>,
    work: impl FnOnce(&dyn Observer) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (progress, (sender, mut receiver)) = (Arc::new(Progress::default()), mpsc::channel());
    let observer = progress.clone();
    std::thread::Builder::new()
        .spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(&*observer))))))?;
    loop {
        let receiver = &mut receiver;
        if let Ok(outcome) = py.detach(move || receiver.recv_timeout(PATIENCE)) {
            return outcome.map_err(errors::of_panic)?.map_err(errors::convert);
        }
        let (task, steps) = progress.task.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let shown = || show.map(|show| show.call1((task, progress.done.load(Relaxed), steps))).transpose();
        py.check_signals()
            .and_then(|()| shown())
            .inspect_err(|_| progress.is_cancelled.store(true, Relaxed))?;
    }
}

/// Does brief `work` without the GIL. With 0 `threads`, there is one for each core.
pub fn briefly<T: Send>(py: Python, threads: usize, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(|| on_threads(Some(threads), work))));
    outcome.map_err(errors::of_panic)?.map_err(errors::convert)
}
