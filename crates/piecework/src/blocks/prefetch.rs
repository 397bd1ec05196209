//! Asking for a block ahead of its use.
#![allow(unsafe_code)]

/// Starts to bring a block's first two cache lines to this core, ready to be written.
///
/// Records travel between cores, and an atomic step waits for every earlier store. Without this, a
/// job would cost its scheduler and its worker a cache miss each, with nothing to overlap it.
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: a prefetch never faults and changes nothing that a program can see. The few x86-64
    // CPUs that lack this one treat it as a no-op.
    unsafe {
        std::arch::asm!(
            "prefetchw [{0}]",
            "prefetchw [{0} + 64]",
            in(reg) address,
            options(nostack, preserves_flags, nomem),
        );
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch never faults and changes nothing that a program can see.
    unsafe {
        std::arch::asm!(
            "prfm pstl1keep, [{0}]",
            "prfm pstl1keep, [{0}, #64]",
            in(reg) address,
            options(nostack, preserves_flags, nomem),
        );
    }
    let _ = address;
}

/// How many blocks ahead to ask: a line takes about this many small jobs to arrive.
pub(crate) const PREFETCH_DISTANCE: usize = 6;
