//! What the rest of the library calls to be traced.
//!
//! Each hook is an inlined test of one flag, and a cold twin that does the recording.

use super::clock::{self, Ticks};
use super::recording;

/// The time, if a recording is on.
#[cold]
pub(super) fn start_time() -> Option<Ticks> {
    recording::current().map(|_| clock::now())
}
