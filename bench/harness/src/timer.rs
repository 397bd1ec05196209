//! What a side reports its measurements to.

use std::hint::black_box;
use std::time::Instant;

/// Collects one side's observations. Whatever a sample does outside these calls is untimed.
#[derive(Debug, Default)]
pub struct Timer {
    pub(crate) observations: Vec<f64>,
}

impl Timer {
    /// Times one call. A sample may make many, and each is an observation of its own.
    ///
    /// Every pool is asleep when a sample starts, so the first call pays for waking it.
    pub fn time<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = black_box(work());
        self.record(start.elapsed().as_nanos() as f64);
        result
    }

    /// Makes `calls` calls and observes the mean of the last three quarters: for work that is too
    /// short for the clock, or that should find its pool awake.
    pub fn time_warm<R>(&mut self, calls: usize, mut work: impl FnMut() -> R) {
        let timed = calls - calls / 4;
        for _ in timed..calls {
            black_box(work());
        }
        let start = Instant::now();
        for _ in 0..timed {
            black_box(work());
        }
        self.record(start.elapsed().as_nanos() as f64 / timed as f64);
    }

    /// Adds an observation made some other way, in the row's unit. Lower is better.
    pub fn record(&mut self, value: f64) {
        self.observations.push(value);
    }
}
