use crate::Result;

/// Receives progress from long computations, and can stop them.
pub trait Observer: Sync {
    /// A task of `steps` steps begins, and ends the one before. With 0 steps its length is unknown.
    fn begin(&self, _task: &str, _steps: usize) {}

    /// `steps` more steps are done. Called from any thread; an error stops the computation.
    fn advance(&self, _steps: usize) -> Result<()> {
        Ok(())
    }
}

/// An observer that shows nothing and never stops a computation.
#[derive(Debug, Clone, Copy, Default)]
pub struct Silent;

impl Observer for Silent {}
