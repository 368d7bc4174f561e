//! Ctrl-C and `kill`. A kill at any point is safe already, and this only saves leaving unfinished files behind.

#[cfg(unix)]
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

/// The signals that tell the process to stop.
pub struct Signals(#[cfg(unix)] Option<signal_hook::iterator::Signals>);

impl Signals {
    /// Makes them wait for [`handle`](Self::handle).
    pub fn hold() -> Self {
        // Catching the signal for a file that is too large makes the write fail, as on a full disk.
        Self(
            #[cfg(unix)]
            signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ]).ok(),
        )
    }

    /// Calls `tidy` when one comes, and then stops the process by that signal.
    #[cfg_attr(not(unix), allow(unused_variables))]
    pub fn handle(self, tidy: impl FnOnce() + Send + 'static) {
        #[cfg(unix)]
        std::thread::spawn(move || {
            let signal = self.0?.forever().find(|&signal| signal != SIGXFSZ)?;
            tidy();
            signal_hook::low_level::emulate_default_handler(signal).ok()
        });
    }
}
