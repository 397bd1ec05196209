//! What the scheduler costs in allocations, memory, threads and CPU time.
//!
//! Each is counted for the whole process, so each test has a process of its own.

#[path = "../support/allocations.rs"]
mod allocations;
mod memory;
#[path = "../support/mod.rs"]
mod support;
#[cfg(target_os = "linux")]
mod threads;

use std::sync::{Mutex, PoisonError};

/// Runs `test` in a child process, and one such child at a time.
fn alone(test: impl FnOnce() + Send + 'static) {
    static TURN: Mutex<()> = Mutex::new(());
    let child = support::child::in_child(test);
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    child.run().iter().for_each(|line| eprintln!("{line}"));
}
