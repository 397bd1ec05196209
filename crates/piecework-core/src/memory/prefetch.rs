//! Asking for memory ahead of its use.
#![allow(unsafe_code)]

use super::class::LINE;

/// What a cache line is wanted for.
#[derive(Clone, Copy)]
pub enum Intent {
    /// Also for writing what no other core has.
    Read,
    Write,
}

/// Starts to bring the two cache lines of a record to this core.
///
/// Records travel between cores, and an atomic step waits for every earlier store. Without this, a
/// job would cost its scheduler and its worker a cache miss each, with nothing to overlap it.
#[inline(always)]
pub(crate) fn prefetch_record(address: usize) {
    let start = std::ptr::without_provenance::<u8>(address);
    prefetch(start, Intent::Write);
    prefetch(start.wrapping_add(LINE), Intent::Write);
}

/// Starts to bring one cache line to this core. The pointer need not be valid.
#[inline(always)]
pub fn prefetch<T>(place: *const T, intent: Intent) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: a prefetch never faults and changes nothing that a program can see. The few x86-64
    // CPUs that lack the second treat it as a no-op.
    unsafe {
        use std::arch::{asm, x86_64};
        match intent {
            Intent::Read => x86_64::_mm_prefetch::<{ x86_64::_MM_HINT_T0 }>(place.cast()),
            Intent::Write => {
                asm!("prefetchw [{}]", in(reg) place.addr(), options(nostack, preserves_flags, nomem))
            }
        }
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch never faults and changes nothing that a program can see.
    unsafe {
        use std::arch::asm;
        match intent {
            Intent::Read => {
                asm!("prfm pldl1keep, [{}]", in(reg) place.addr(), options(nostack, preserves_flags, nomem))
            }
            Intent::Write => {
                asm!("prfm pstl1keep, [{}]", in(reg) place.addr(), options(nostack, preserves_flags, nomem))
            }
        }
    }
    let _ = (place, intent);
}
