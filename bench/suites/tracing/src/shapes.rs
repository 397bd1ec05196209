//! Jobs that do next to nothing, so that all their time is the scheduler's and the recorder's.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use harness::Timer;
use piecework::prelude::*;

pub const JOBS: usize = 100_000;

pub type Shape = fn(&mut Timer);

pub const SHAPES: [(&str, Shape); 2] = [("independent", independent), ("chained", chained)];

#[job]
fn add_one(count: &mut usize) {
    *count += 1;
}

fn independent(timer: &mut Timer) {
    let mut flags: Vec<_> = (0..JOBS).map(|_| AtomicBool::new(false)).collect();
    timer.time(|| {
        piecework::scope(|scope| {
            for flag in &flags {
                job(|| flag.store(true, Relaxed)).schedule_in(scope);
            }
        });
    });
    assert!(flags.iter_mut().all(|flag| *flag.get_mut()));
}

fn chained(timer: &mut Timer) {
    assert_eq!(timer.time(|| chain(JOBS)), JOBS);
}

pub fn chain(length: usize) -> usize {
    let mut count = Tracked::new(0);
    for _ in 0..length {
        add_one(&mut count).schedule();
    }
    count.into_inner()
}
