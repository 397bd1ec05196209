//! Random programs give the result that a serial interpreter does.
//!
//! `PIECEWORK_TEST_PROGRAMS` sets how many run at each pool size, and `PIECEWORK_TEST_SEED` the seed
//! of the first. Each size has seeds of its own.
#![forbid(unsafe_code)]

mod program;
mod scheduled;
mod serial;
#[path = "../support/mod.rs"]
mod support;

use std::panic;
use std::sync::{Arc, Once};

use piecework::Pool;

use program::Program;
use support::{pool_of, scaled, setting, watchdog};

/// How many programs share one set of pools and one watchdog.
const ROUND: usize = 1000;

/// `other_pools` are those that a job may go to instead of the current one.
fn check(program: &Program, other_pools: &[Pool]) {
    let trace = scheduled::run(program, other_pools);
    if let Err(difference) = serial::confirm(program, &trace) {
        panic!("{difference}\n{program}");
    }
}

/// Keeps the failures that programs plan out of the output.
fn silence_planned_failures() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let message = panic.payload_as_str().unwrap_or_default();
            if !message.ends_with("panicked: planned") && !message.ends_with("was cancelled") {
                usual(panic);
            }
        }));
    });
}

fn check_many(workers: usize) {
    silence_planned_failures();
    let count = setting("PIECEWORK_TEST_PROGRAMS").unwrap_or_else(|| scaled(10_000));
    let first = setting("PIECEWORK_TEST_SEED").unwrap_or(workers * 100_000_000);
    for start in (first..first + count).step_by(ROUND) {
        let seeds = start..(start + ROUND).min(first + count);
        eprintln!("seeds {seeds:?} with {workers} workers");
        // Polls take another path where a pool has no workers, so some rounds have none.
        let others: &[usize] = if (start / ROUND).is_multiple_of(2) { &[0, 1] } else { &[] };
        let others: Arc<[Pool]> = others.iter().copied().map(pool_of).collect();
        watchdog(move || {
            pool_of(workers).enter(|| seeds.for_each(|seed| check(&Program::new(seed), &others)));
        });
    }
}

#[test]
fn with_no_workers() {
    check_many(0);
}

#[test]
fn with_one_worker() {
    check_many(1);
}

#[test]
fn with_two_workers() {
    check_many(2);
}

#[test]
fn with_eight_workers() {
    check_many(8);
}

#[test]
fn the_interpreter_notices_a_missing_dependency() {
    silence_planned_failures();
    let is_noticed = |&seed: &usize| {
        let (program, mut careless) = (Program::new(seed), Program::new(seed));
        careless.forget_explicit_dependencies();
        serial::confirm(&program, &scheduled::run(&careless, &[])).is_err()
    };
    assert!(watchdog(move || (0..200).find(is_noticed)).is_some());
}
