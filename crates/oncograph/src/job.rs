use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use oncograph_core::random::Seed;
use oncograph_core::{Observer, Result, Silent};

use crate::shard_mode::ShardMode;

/// What every analysis needs besides data: a seed and someone to tell of progress. It times each stage,
/// and refuses one that would not fit in memory.
pub struct Job<'a> {
    seed: u64,
    observer: &'a dyn Observer,
    started: Mutex<Vec<(String, Instant)>>,
    pub(crate) mode: ShardMode,
}

impl<'a> Job<'a> {
    /// The seed that is used when the user gives none.
    pub const DEFAULT_SEED: u64 = 1;

    /// A job that reports to `observer`.
    pub fn new(seed: u64, observer: &'a dyn Observer) -> Self {
        Self { seed, observer, started: Mutex::default(), mode: ShardMode::Whole }
    }

    /// The root of the job's random numbers.
    pub fn seed(&self) -> Seed {
        Seed(self.seed)
    }

    /// The seconds of each stage since the last call.
    pub(crate) fn take_stages(&self) -> Vec<(String, f64)> {
        let started = std::mem::take(&mut *self.started());
        let ends = started.iter().skip(1).map(|(_, start)| *start).chain([Instant::now()]);
        started
            .iter()
            .zip(ends)
            .map(|((name, start), end)| (name.clone(), (end - *start).as_secs_f64()))
            .collect()
    }

    fn started(&self) -> MutexGuard<'_, Vec<(String, Instant)>> {
        self.started.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Job<'_> {
    fn default() -> Self {
        Self::new(Self::DEFAULT_SEED, &Silent)
    }
}

impl Observer for Job<'_> {
    fn begin(&self, task: &str, steps: usize) {
        self.started().push((task.to_owned(), Instant::now()));
        self.observer.begin(task, steps);
    }

    fn advance(&self, steps: usize) -> Result<()> {
        self.observer.advance(steps)
    }

    fn reserve(&self, what: &str, bytes: usize) -> Result<()> {
        oncograph_io::memory::require(what, bytes)
    }
}
