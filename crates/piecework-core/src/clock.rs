//! The one clock, which is cheap and rough. No result depends on it.
//!
//! A trace works out its true rate by comparing it with the system's.
#![allow(unsafe_code)]

use std::ops::{Add, Sub};

/// A moment or a length of time, in nanoseconds give or take a factor of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(u64);

impl Time {
    pub const ZERO: Self = Self(0);

    pub const fn from_micros(micros: u64) -> Self {
        Self(micros * 1000)
    }

    pub const fn from_nanos(nanos: u64) -> Self {
        Self(nanos)
    }

    pub const fn as_nanos(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn now() -> Self {
        Self(read())
    }

    #[inline]
    pub fn elapsed(self) -> Self {
        Self::now() - self
    }

    #[inline]
    pub const fn times(self, factor: u64) -> Self {
        Self(self.0.saturating_mul(factor))
    }

    /// `numerator / denominator` of it.
    #[inline]
    pub(crate) fn part(self, numerator: usize, denominator: usize) -> Self {
        Self((self.0 as f32 * numerator as f32 / denominator as f32) as u64)
    }
}

impl Add for Time {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Time {
    type Output = Self;

    /// Saturates, because the counters of two cores need not agree.
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

/// Whether time stands still: there is no clock, or a model must not depend on one.
pub const STOPPED: bool =
    cfg!(any(piecework_loom, all(target_family = "wasm", target_os = "unknown")));

#[inline]
fn read() -> u64 {
    if STOPPED {
        return 0;
    }
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    {
        // The counter runs at 2 to 4 GHz, and reading it costs a third of `Instant::now`.
        // SAFETY: every x86-64 CPU has the instruction, and it touches no memory.
        unsafe { std::arch::x86_64::_rdtsc() / 3 }
    }
    #[cfg(not(all(target_arch = "x86_64", not(miri))))]
    {
        use std::{sync::LazyLock, time::Instant};
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_nanos() as u64
    }
}

/// A busy wait that ends by itself.
///
/// It never yields to the system's scheduler: on a busy machine that gives the core away for
/// milliseconds, where a thread that sleeps gets it back as soon as it is woken.
pub(crate) struct Spin {
    start: Time,
    limit: Time,
}

impl Spin {
    pub(crate) fn at_most(limit: Time) -> Self {
        Self { start: Time::now(), limit }
    }

    pub(crate) fn elapsed(&self) -> Time {
        self.start.elapsed()
    }

    /// Pauses for a moment. Returns false, without pausing, once the time is up.
    pub(crate) fn pause(&mut self) -> bool {
        // A clock that has stepped back, on another core, ends the wait too.
        let in_time = !STOPPED && (self.start..self.start + self.limit).contains(&Time::now());
        if in_time {
            std::hint::spin_loop();
        }
        in_time
    }
}

#[cfg(all(test, not(piecework_loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_spin_ends_when_the_clock_steps_back() {
        let hour = Time::from_micros(3_600_000_000);
        assert!(Spin::at_most(hour).pause());
        assert!(!Spin { start: Time::now() + hour, limit: hour }.pause());
    }
}
