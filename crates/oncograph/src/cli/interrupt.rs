//! Ctrl-C and `kill`. A kill at any point is safe already, and this only saves leaving unfinished files behind.

/// Calls `tidy` when the process is told to stop, and then stops it by that signal.
#[cfg(unix)]
pub fn on_interrupt(tidy: impl FnOnce() + Send + 'static) {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else { return };
    let watch = move || {
        // Catching the signal for a file that is too large makes the write fail, as on a full disk.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            tidy();
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    };
    std::thread::spawn(watch);
}

#[cfg(not(unix))]
pub fn on_interrupt(_tidy: impl FnOnce() + Send + 'static) {}
