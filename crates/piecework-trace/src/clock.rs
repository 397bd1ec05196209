//! The time stamps of events. They are the scheduler's, whose true rate is worked out on saving.

use std::time::Instant;

use piecework_core::clock::Time;

/// A reading of the clock, in a unit that only a [`Rate`] knows.
pub(crate) type Ticks = u64;

#[inline]
pub(crate) fn now() -> Ticks {
    Time::now().as_nanos()
}

/// One moment by both this clock and the system's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub(crate) ticks: Ticks,
    instant: Instant,
}

impl Moment {
    /// Takes the tightest of a few tries, since the thread may lose its core between two readings.
    #[inline(never)]
    pub(crate) fn now() -> Self {
        let attempt = || {
            let (before, instant, ticks) = (now(), Instant::now(), now());
            (ticks.wrapping_sub(before), Self { ticks, instant })
        };
        (1..3)
            .map(|_| attempt())
            .fold(attempt(), |best, next| if next.0 < best.0 { next } else { best })
            .1
    }
}

/// Turns ticks into nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rate {
    pub(crate) nanos_per_tick: f64,
}

impl Rate {
    pub(crate) fn between(start: Moment, end: Moment) -> Self {
        let nanos = end.instant.duration_since(start.instant).as_nanos() as f64;
        Self { nanos_per_tick: nanos / end.ticks.saturating_sub(start.ticks).max(1) as f64 }
    }

    pub(crate) fn nanos(self, ticks: Ticks) -> u64 {
        (ticks as f64 * self.nanos_per_tick) as u64
    }
}
