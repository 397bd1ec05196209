//! Recording a part of the run, at the program's request.

use std::io;
use std::path::Path;

use crate::window::Window;
use crate::{environment, recording};

/// Records every thread's jobs, waits and spans from [`start`](Self::start) until it is saved.
///
/// Dropping it stops it and keeps nothing. Captures may overlap each other and `PIECEWORK_TRACE`.
/// Together they take at most 128 MiB, or what `PIECEWORK_TRACE_MIB` says. Beyond that the oldest
/// frames make way, and the trace says so.
#[derive(Debug)]
#[must_use = "a capture stops when it is dropped"]
pub struct Capture {
    /// `None` once it has stopped, and on a target without a clock.
    window: Option<Window>,
}

impl Capture {
    /// Starts recording.
    pub fn start() -> Self {
        if !piecework_core::events::SUPPORTED {
            return Self { window: None };
        }
        // This may be the program's first use of the library.
        environment::apply();
        Self { window: Some(Window::open(None)) }
    }

    /// Stops recording and writes the trace to `path`, in Chrome's trace-event format.
    ///
    /// Jobs, waits and spans that have not ended yet are left out. A file that is already at `path`
    /// is replaced only once the new one is whole.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or the target has no clock (`wasm32-unknown-unknown`). Under
    /// `PIECEWORK_TRACE`, also in a child that was forked since the capture started.
    pub fn save(mut self, path: impl AsRef<Path>) -> io::Result<()> {
        if recording::is_disowned() {
            return Err(io::Error::other("under PIECEWORK_TRACE, start a capture after a fork"));
        }
        let Some(window) = self.window.take() else {
            return Err(io::Error::new(io::ErrorKind::Unsupported, "this target cannot be traced"));
        };
        window.save(path.as_ref())
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        if let Some(window) = self.window.take() {
            window.discard();
        }
    }
}
