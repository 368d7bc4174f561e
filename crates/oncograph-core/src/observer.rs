use crate::Result;

/// Receives progress from long computations, and can stop them.
pub trait Observer: Sync {
    /// A task of `steps` steps begins, and ends the one before. With 0 steps its length is unknown.
    fn begin(&self, _task: &str, _steps: usize) {}

    /// `steps` more steps are done. Called from any thread; an error stops the computation.
    fn advance(&self, _steps: usize) -> Result<()> {
        Ok(())
    }

    /// `what` is about to take so many more bytes; an error refuses it.
    fn reserve(&self, _what: &str, _bytes: usize) -> Result<()> {
        Ok(())
    }
}

/// An observer that shows nothing and never stops a computation.
#[derive(Debug, Clone, Copy, Default)]
pub struct Silent;

impl Observer for Silent {}
