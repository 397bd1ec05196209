//! What the integration tests share.
#![allow(dead_code, reason = "each test program uses its own part")]

pub mod child;
pub mod executor;
pub mod gates;

use std::panic::resume_unwind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// Long enough for the slowest test under an emulator on a busy machine.
const WATCHDOG_LIMIT: Duration = Duration::from_secs(300);

/// Runs `test` on a thread of its own, and fails if it does not end.
pub fn watchdog<R: Send + 'static>(test: impl FnOnce() -> R + Send + 'static) -> R {
    let (ended, end) = mpsc::channel::<()>();
    let name = thread::current().name().unwrap_or("test").to_owned();
    let runner = thread::Builder::new().name(name).spawn(move || {
        let _ended = ended;
        test()
    });
    let outcome = end.recv_timeout(WATCHDOG_LIMIT);
    assert_ne!(outcome, Err(RecvTimeoutError::Timeout), "the test hangs");
    runner.unwrap().join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// The pool sizes that every behaviour must hold at.
pub const WORKER_COUNTS: [usize; 4] = [0, 1, 2, 8];

/// Runs `test` under a watchdog, in a new pool of each of these sizes.
pub fn with_workers(counts: &[usize], test: impl Fn() + Send + Clone + 'static) {
    for &workers in counts {
        let test = test.clone();
        eprintln!("with {workers} workers");
        watchdog(move || pool_of(workers).enter(test));
    }
}

/// Runs `test` under a watchdog at every pool size.
pub fn in_every_pool(test: impl Fn() + Send + Clone + 'static) {
    with_workers(&WORKER_COUNTS, test);
}

/// Runs `test` under a watchdog at every pool size that has a second thread.
pub fn in_every_threaded_pool(test: impl Fn() + Send + Clone + 'static) {
    with_workers(&WORKER_COUNTS[1..], test);
}

/// A pool with this many workers.
pub fn pool_of(workers: usize) -> piecework::Pool {
    piecework::Pool::builder().workers(workers).build().unwrap()
}

/// The number in an environment variable, if it is set.
pub fn setting(name: &str) -> Option<usize> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a number, and is {text:?}")))
}

/// A big size, divided by `PIECEWORK_TEST_SCALE`. That is 10 in a debug build, and otherwise 1.
pub fn scaled(size: usize) -> usize {
    let usual = if cfg!(debug_assertions) { 10 } else { 1 };
    size.div_ceil(setting("PIECEWORK_TEST_SCALE").unwrap_or(usual).max(1))
}

/// The message of the panic that `code` must raise.
pub fn panic_message<R>(code: impl FnOnce() -> R) -> String {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(code));
    let payload = outcome.err().expect("it should have panicked");
    let text = payload.downcast_ref::<&str>().map(|text| (*text).to_owned());
    text.or_else(|| payload.downcast_ref::<String>().cloned()).expect("the payload is text")
}

/// Fails unless `message` has each of `parts`.
#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is missing from {message:?}");
    }
}
