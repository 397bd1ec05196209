//! A handle for an event outside the job system.

use std::fmt;

use piecework_core::Label;
use piecework_trace::order as trace;

use crate::JobHandle;

/// Stands for an event outside, such as a GPU fence or a read, so that jobs can be scheduled after it.
///
/// No thread is blocked meanwhile. Dropping it unfired cancels it, and so does cancelling its
/// handle. The jobs that follow it are then skipped.
///
/// ```
/// use piecework::{Signal, prelude::*};
///
/// let loaded = Signal::new();
/// let decode = job(|| println!("decoding")).after(&loaded.handle()).schedule();
/// std::thread::spawn(move || loaded.fire());
/// decode.complete();
/// ```
pub struct Signal(piecework_core::signal::Signal);

impl Signal {
    /// Makes one that has not fired.
    #[must_use]
    #[track_caller]
    pub fn new() -> Self {
        let mut label = Label::here("signal");
        trace::scheduled(&mut label);
        Self(piecework_core::signal::Signal::new(label))
    }

    /// A handle that finishes when the signal fires.
    #[must_use]
    pub fn handle(&self) -> JobHandle {
        JobHandle::of(Some(self.0.record().clone()))
    }

    /// Lets the jobs that follow it start. It runs none itself, and a second call does nothing.
    pub fn fire(&self) {
        self.0.fire();
    }
}

impl Default for Signal {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signal").field("finished", &self.0.record().is_finished()).finish()
    }
}

// A panic cannot leave a record half changed.
impl std::panic::UnwindSafe for Signal {}
impl std::panic::RefUnwindSafe for Signal {}
