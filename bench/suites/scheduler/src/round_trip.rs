//! How far apart the cores are. Every row of tiny jobs depends on it, and in a virtual machine it
//! can change whenever a thread wakes.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::thread;
use std::time::{Duration, Instant};

const TRIPS: u32 = 200;
/// A sample is its fastest stretch, since a new thread may share its maker's CPU for a while.
const STRETCHES: u32 = 10;
const SAMPLES: usize = 20;
/// Long enough for the cores to go idle, as they do between two sides' samples.
const REST: Duration = Duration::from_millis(5);

#[repr(align(128))]
struct Line(AtomicU32);

/// Nanoseconds for a cache line to go to another thread and come back.
#[derive(Default)]
pub struct RoundTrips(Vec<f64>);

impl RoundTrips {
    pub fn sample(&mut self) {
        // On one CPU each trip would take two time slices.
        if thread::available_parallelism().is_ok_and(|cpus| cpus.get() > 1) {
            self.0.extend((0..SAMPLES).map(|_| round_trip()));
        }
    }

    pub fn sentence(mut self) -> Option<String> {
        self.0.sort_by(f64::total_cmp);
        let [low, median, high] = [1, 5, 9].map(|tenths| self.0.get(self.0.len() * tenths / 10));
        Some(format!(
            "Between these rows, a cache line's round trip between two threads took {:.0} ns in \
             the median, and {:.0} to {:.0} ns in four samples out of five.",
            median?, low?, high?
        ))
    }
}

fn round_trip() -> f64 {
    thread::sleep(REST);
    let line = Line(AtomicU32::new(0));
    let answer = |count| {
        while line.0.load(Acquire) != count {}
        line.0.store(count + 1, Release);
    };
    thread::scope(|scope| {
        scope.spawn(|| (0..STRETCHES * TRIPS).for_each(|trip| answer(2 * trip)));
        let time = |stretch| {
            let start = Instant::now();
            (stretch * TRIPS..(stretch + 1) * TRIPS).for_each(|trip| answer(2 * trip + 1));
            start.elapsed().as_nanos() as f64 / f64::from(TRIPS)
        };
        (0..STRETCHES).map(time).fold(f64::INFINITY, f64::min)
    })
}
