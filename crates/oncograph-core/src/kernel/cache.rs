//! Hints to the processor's cache.

/// Asks for a value to be brought into the cache, where the processor has an instruction for that.
#[inline(always)]
pub fn prefetch<T: ?Sized>(_value: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        for offset in (0..size_of_val(_value)).step_by(64) {
            let line = std::ptr::from_ref(_value).cast::<i8>().wrapping_add(offset);
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(line);
        }
    }
}
