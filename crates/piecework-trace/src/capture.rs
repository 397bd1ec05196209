//! A window on the recording.

use std::io;
use std::path::Path;

use crate::chrome::{self, Run};
use crate::clock::{Moment, Rate};
use crate::cpu_wait::CpuWait;
use crate::history::History;
use crate::journal::Journal;
use crate::{environment, file, recording};

/// Records every thread's jobs, waits and spans from [`start`](Self::start) until it is saved.
///
/// Dropping it stops it and keeps nothing. Captures may overlap each other and `PIECEWORK_TRACE`.
/// Together they take at most 128 MiB, or what `PIECEWORK_TRACE_MIB` says. Beyond that the oldest
/// frames make way, and the trace says so.
#[derive(Debug)]
#[must_use = "a capture stops when it is dropped"]
pub struct Capture {
    /// `None` once it has stopped, and on a target without a clock.
    start: Option<(Moment, CpuWait)>,
}

impl Capture {
    /// Starts recording.
    pub fn start() -> Self {
        if !piecework_core::events::SUPPORTED {
            return Self { start: None };
        }
        // This may be the program's first use of the library.
        environment::apply();
        Self::open(None)
    }

    pub(crate) fn open(journal: Option<Journal>) -> Self {
        let start = (Moment::now(), CpuWait::now());
        recording::open(environment::memory_cap(), journal);
        Self { start: Some(start) }
    }

    /// Stops recording and writes the trace to `path`, in Chrome's trace-event format.
    ///
    /// Jobs, waits and spans that have not ended yet are left out. A file that is already at `path`
    /// is replaced only once the new one is whole.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or the target has no clock (`wasm32-unknown-unknown`).
    pub fn save(mut self, path: impl AsRef<Path>) -> io::Result<()> {
        let Some((start, waited_before)) = self.start.take() else {
            return Err(io::Error::new(io::ErrorKind::Unsupported, "this target cannot be traced"));
        };
        let end = Moment::now();
        let cpu_wait = CpuWait::now().since(&waited_before);
        let rate = Rate::between(start, end);
        let history = History::new(recording::close(), start.ticks..end.ticks, rate);
        let kept = history.nanos(end.ticks) as f64
            / rate.nanos(end.ticks.saturating_sub(start.ticks)) as f64;
        let cpu_wait = cpu_wait.map(|nanos| (nanos as f64 * kept) as u64);
        let run = Run { cpus: chrome::cpus(), cpu_wait, is_cut_short: false };
        file::replace(path.as_ref(), |out| chrome::write(&history, run, out))
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        if self.start.is_some() {
            recording::close();
        }
    }
}
