//! Asking for a block ahead of its use.
#![allow(unsafe_code)]

use super::class::LINE;

/// Starts to bring two cache lines to this core, ready to be written.
///
/// Records travel between cores, and an atomic step waits for every earlier store. Without this, a
/// job would cost its scheduler and its worker a cache miss each, with nothing to overlap it.
#[inline(always)]
pub fn prefetch(address: usize) {
    prefetch_line(address);
    prefetch_line(address.wrapping_add(LINE));
}

#[inline(always)]
fn prefetch_line(address: usize) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: a prefetch never faults and changes nothing that a program can see. The few x86-64
    // CPUs that lack this one treat it as a no-op.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, preserves_flags, nomem));
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch never faults and changes nothing that a program can see.
    unsafe {
        std::arch::asm!(
            "prfm pstl1keep, [{}]",
            in(reg) address,
            options(nostack, preserves_flags, nomem),
        );
    }
    let _ = address;
}
