//! What runs in each fresh process.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use piecework::prelude::*;

// Where each figure stands in the result of `spike`.
pub const BYTES_PER_JOB: usize = 0;
pub const NANOSECONDS_PER_JOB: usize = 1;
pub const PERCENT_KEPT: usize = 2;

const WARM_UP_FRAMES: usize = 10_000;
const FRAMES_AFTER_SPIKE: usize = 30;
const FRAME_INTERVAL: Duration = Duration::from_millis(16);

fn resident_bytes() -> f64 {
    memory_stats::memory_stats().expect("the system tells the resident size").physical_mem as f64
}

/// Holds `jobs` small jobs behind a gate, lets them go, and carries on with ordinary frames.
pub fn spike(jobs: usize) -> [f64; 3] {
    let mut world = World::new();
    world.frame();
    let before = resident_bytes();
    let index_sum = &AtomicUsize::new(0);

    let start = Instant::now();
    let peak = piecework::scope(|scope| {
        let (open, opened) = mpsc::channel();
        let gate = job(move || opened.recv().expect("the gate is opened")).schedule_in(scope);
        for index in 0..jobs {
            job(move || _ = index_sum.fetch_add(index, Relaxed)).after(&gate).schedule_in(scope);
        }
        let peak = resident_bytes();
        assert_eq!(index_sum.load(Relaxed), 0, "a job ran before its gate");
        open.send(()).expect("the gate is waiting");
        peak
    });
    let elapsed = start.elapsed().as_nanos() as f64;
    assert_eq!(index_sum.load(Relaxed), jobs * (jobs - 1) / 2);

    for _ in 0..FRAMES_AFTER_SPIKE {
        world.frame();
        thread::sleep(FRAME_INTERVAL);
    }
    let (spike, kept) = (peak - before, resident_bytes() - before);
    [spike / jobs as f64, elapsed / jobs as f64, 100.0 * kept / spike]
}

/// In KiB.
pub fn growth_over_frames(frames: usize) -> f64 {
    let mut world = World::new();
    (0..WARM_UP_FRAMES).for_each(|_| world.frame());
    let before = resident_bytes();
    (0..frames).for_each(|_| world.frame());
    (resident_bytes() - before) / 1024.0
}

#[job]
fn advance(#[each] counter: &mut usize, step: &usize) {
    *counter += step;
}

#[job]
fn find_even(#[each] counter: &usize, #[gather] even: &mut Vec<usize>) {
    if counter.is_multiple_of(2) {
        even.push(*counter);
    }
}

/// A frame's worth of writers, readers and gathers, with a container that is only ever read.
struct World {
    frames: usize,
    step: Tracked<usize>,
    counters: Tracked<Vec<usize>>,
    even: Tracked<Vec<usize>>,
}

impl World {
    fn new() -> Self {
        let counters = Tracked::new((0..64).collect());
        Self { frames: 0, step: Tracked::new(2), counters, even: Tracked::new(Vec::new()) }
    }

    fn frame(&mut self) {
        advance(&mut self.counters, &self.step).schedule();
        find_even(&self.counters, &mut self.even).schedule();
        self.frames += 1;
        let even = self.even.get();
        assert_eq!((even.len(), even[0]), (32, 2 * self.frames));
    }
}
