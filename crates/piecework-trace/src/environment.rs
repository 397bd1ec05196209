//! `PIECEWORK_TRACE` and `PIECEWORK_TRACE_MIB`: a capture that lasts until the process ends.

use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::{LazyLock, Mutex, Once, PoisonError};
use std::time::SystemTime;
use std::{env, panic, process, thread};

use piecework_core::environment::{read, warn};
use piecework_core::runtime;

use crate::{Capture, file};

const DEFAULT_CAP_MIB: usize = 128;

struct WholeRun {
    capture: Capture,
    path: PathBuf,
    /// When the file that was at `path` as the capture began had been written.
    previous: Option<SystemTime>,
    /// A forked child inherits the exit handler, but the trace is its parent's to write.
    process: u32,
}

impl WholeRun {
    /// Another process may have saved to the same path meanwhile, and so may the copy of Piecework in
    /// another dynamic library. Only a trace from before this run is replaced.
    fn save(self) {
        let Self { capture, path, previous, .. } = self;
        if file::written_at(&path).is_some_and(|written| Some(written) != previous)
            && let Ok(aside) = file::set_aside(&path)
        {
            warn(format_args!(
                "another process or dynamic library also recorded to {path:?} (PIECEWORK_TRACE); \
                 its jobs are in {aside:?}"
            ));
        }
        if let Err(error) = capture.save(&path) {
            report_unwritable(&path, &error);
        }
    }
}

static WHOLE_RUN: Mutex<Option<WholeRun>> = Mutex::new(None);

/// Starts the capture that the environment asks for. Only the first call does anything.
pub(crate) fn apply() {
    static APPLIED: Once = Once::new();
    APPLIED.call_once(|| {
        let Some(path) = env::var_os("PIECEWORK_TRACE") else { return };
        if path.as_encoded_bytes().trim_ascii().is_empty() {
            return;
        }
        // The program may change its directory, and a long run should not end in a surprise.
        match path::absolute(&path).and_then(|path| file::probe(&path).map(|()| path)) {
            Ok(path) => capture_until_exit(path),
            Err(error) => report_unwritable(path.as_ref(), &error),
        }
    });
}

/// In bytes.
pub(crate) fn memory_cap() -> usize {
    static CAP_MIB: LazyLock<usize> = LazyLock::new(|| {
        let parse = |text: &str| text.parse().ok().filter(|&mib| mib > 0);
        let valid = "a whole number of MiB, 1 or more";
        read("PIECEWORK_TRACE_MIB", valid, parse).unwrap_or(DEFAULT_CAP_MIB)
    });
    CAP_MIB.saturating_mul(1 << 20)
}

fn capture_until_exit(path: PathBuf) {
    if !runtime::at_exit(save_at_exit) {
        return warn(format_args!(
            "PIECEWORK_TRACE does not work on this target; use `piecework::trace::Capture`"
        ));
    }
    // An abort skips the exit handlers, so there the panic hook is the last chance.
    if cfg!(panic = "abort") && !thread::panicking() {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            previous(panic);
            save();
        }));
    }
    #[cfg(unix)]
    crate::interrupt::watch(save);
    let previous = file::written_at(&path);
    let run = WholeRun { capture: Capture::open(), path, previous, process: process::id() };
    *WHOLE_RUN.lock().unwrap_or_else(PoisonError::into_inner) = Some(run);
}

extern "C" fn save_at_exit() {
    runtime::finish_jobs_at_exit();
    save();
}

/// It may be called more than once, and on any thread.
fn save() {
    // The lock is held throughout, so that a second thread cannot end the process half-way.
    let mut run = WHOLE_RUN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(run) = run.take_if(|run| run.process == process::id()) {
        run.save();
    }
}

fn report_unwritable(path: &Path, error: &io::Error) {
    warn(format_args!("cannot write the trace to {path:?} (PIECEWORK_TRACE): {error}"));
}
