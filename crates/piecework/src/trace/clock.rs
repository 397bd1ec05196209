//! The time stamps of events.
//!
//! A traced job reads the clock three times, which is most of what tracing costs. So where the CPU
//! has a counter that runs at one rate on all cores, it is read directly, and the rate is worked
//! out when the trace is saved.
#![allow(unsafe_code, reason = "reads the CPU's time-stamp counter")]

use std::sync::LazyLock;
use std::time::Instant;

/// A reading of the clock, in a unit that only a [`Rate`] knows.
pub(super) type Ticks = u64;

struct Clock {
    has_counter: bool,
    origin: Instant,
}

static CLOCK: LazyLock<Clock> =
    LazyLock::new(|| Clock { has_counter: counter::is_steady(), origin: Instant::now() });

#[inline]
pub(super) fn now() -> Ticks {
    let clock = &*CLOCK;
    if clock.has_counter { counter::read() } else { clock.origin.elapsed().as_nanos() as u64 }
}

/// One moment by both this clock and the system's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    pub(super) ticks: Ticks,
    instant: Instant,
}

impl Moment {
    /// Takes the tightest of a few tries, since the thread may lose its core between two readings.
    pub(super) fn now() -> Self {
        let attempt = || {
            let (before, instant, ticks) = (now(), Instant::now(), now());
            (ticks.wrapping_sub(before), Self { ticks, instant })
        };
        let [first, others @ ..] = [attempt(), attempt(), attempt()];
        others.into_iter().fold(first, |best, next| if next.0 < best.0 { next } else { best }).1
    }
}

/// Turns ticks into nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rate {
    pub(super) nanos_per_tick: f64,
}

impl Rate {
    pub(super) fn between(start: Moment, end: Moment) -> Self {
        let nanos = end.instant.duration_since(start.instant).as_nanos() as f64;
        Self { nanos_per_tick: nanos / end.ticks.saturating_sub(start.ticks).max(1) as f64 }
    }

    pub(super) fn nanos(self, ticks: Ticks) -> u64 {
        (ticks as f64 * self.nanos_per_tick) as u64
    }
}

#[cfg(all(target_arch = "x86_64", not(miri), not(target_env = "sgx")))]
mod counter {
    use std::arch::x86_64::{__cpuid, _rdtsc};

    const HIGHEST_EXTENDED_LEAF: u32 = 0x8000_0000;
    const POWER_MANAGEMENT_LEAF: u32 = 0x8000_0007;
    const INVARIANT_COUNTER: u32 = 1 << 8;

    pub(super) fn is_steady() -> bool {
        __cpuid(HIGHEST_EXTENDED_LEAF).eax >= POWER_MANAGEMENT_LEAF
            && __cpuid(POWER_MANAGEMENT_LEAF).edx & INVARIANT_COUNTER != 0
    }

    #[inline]
    pub(super) fn read() -> u64 {
        // SAFETY: every x86-64 CPU has the instruction, and it touches no memory.
        unsafe { _rdtsc() }
    }
}

#[cfg(not(all(target_arch = "x86_64", not(miri), not(target_env = "sgx"))))]
mod counter {
    pub(super) fn is_steady() -> bool {
        false
    }

    pub(super) fn read() -> u64 {
        unreachable!("this target has no counter")
    }
}
