//! What keeps a damaged file from ending the program inside another project's decoder.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::Fault;

thread_local!(static IS_DECODING: Cell<bool> = const { Cell::new(false) });

/// Runs a decoder, and makes its panic on this thread a fault of the file. Nothing is printed.
pub fn contained<T>(decode: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_DECODING.get() {
                earlier(panic);
            }
        }));
    });
    let was_decoding = IS_DECODING.replace(true);
    let decoded = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(was_decoding);
    decoded.unwrap_or_else(|_| Err("its content makes no sense".into()))
}

/// Whether so many bytes can have been packed into so few. Decoders allocate whatever a file claims, and a failed
/// allocation cannot be caught. Deflate packs at most 1,032 to 1; small parts may do better by other means.
pub fn is_plausible(unpacked: u64, packed: u64) -> bool {
    unpacked <= packed.saturating_mul(1100).max(16 << 20)
}
