//! The one piece of `unsafe` in the engine. A world of millions waits on memory for most of a turn unless it asks ahead.
#![allow(unsafe_code)]

/// Asks the processor to fetch an item that will soon be needed. Any index will do, even one out of bounds.
#[inline(always)]
#[allow(unused_variables)]
pub fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, whatever the address, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
}
