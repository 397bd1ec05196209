//! Using a second core.

use std::{panic, thread};

/// Runs both at once. Most passes over a large trace only read it, and need no other's result.
pub fn side_by_side<A, B: Send>(a: impl FnOnce() -> A, b: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let b = scope.spawn(b);
        (a(), b.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
