//! What the integration tests share.
#![allow(dead_code, reason = "each test program uses its own part")]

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
