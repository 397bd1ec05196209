//! `PIECEWORK_TRACE`: a window on the recording that lasts until the process ends.

use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::{Mutex, Once, PoisonError};
use std::{env, panic, process, thread};

use piecework_core::environment::warn;
use piecework_core::runtime;

use crate::file::{self, Claim};
use crate::journal::{self, Journal};
use crate::recording;
use crate::window::Window;
use crate::writer::{self, Writer};

struct WholeRun {
    window: Window,
    path: PathBuf,
    /// A forked child inherits the exit handler, but the trace is its parent's to write.
    process: u32,
}

static WHOLE_RUN: Mutex<Option<WholeRun>> = Mutex::new(None);

/// [`writer::with_writer`], for a call that may be the program's first use of the library.
pub(crate) fn with_writer(action: &mut dyn FnMut(&mut Writer)) {
    decide();
    writer::with_writer(action);
}

/// Settles whether the recording is on, unless that is settled.
#[inline]
pub(crate) fn decide() {
    #[cold]
    fn settle() {
        apply();
        recording::stay_off();
    }

    if recording::is_undecided() {
        settle();
    }
}

/// Starts the recording that the environment asks for. Only the first call does anything.
pub(crate) fn apply() {
    static APPLIED: Once = Once::new();
    APPLIED.call_once(|| {
        let Some(path) = env::var_os("PIECEWORK_TRACE") else { return };
        if path.as_encoded_bytes().trim_ascii().is_empty() {
            return;
        }
        // The program may change its directory.
        if let Err(error) = path::absolute(&path).and_then(|path| record_until_exit(&path)) {
            report_unwritable(path.as_ref(), &error);
        }
    });
}

fn record_until_exit(wanted: &Path) -> io::Result<()> {
    if !runtime::at_exit(save_at_exit) {
        let advice = "use `piecework::trace::Capture`";
        warn(format_args!("PIECEWORK_TRACE does not work on this target; {advice}"));
        return Ok(());
    }
    let Claim { path, locked } = file::claim(wanted)?;
    if path != wanted {
        warn(format_args!(
            "another process or dynamic library records to {wanted:?} (PIECEWORK_TRACE), \
             so this one's jobs go to {path:?}"
        ));
    }
    // An abort skips the exit handlers. If the program replaces this hook, it leaves the journal.
    if cfg!(panic = "abort") && !thread::panicking() {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            previous(panic);
            save();
        }));
    }
    let file = locked.and_then(|file| file.inspect_err(journal::report_unusable).ok());
    let window = Window::open(file.map(|file| Journal::new(file, recording::disown)));
    let run = WholeRun { window, path, process: process::id() };
    *WHOLE_RUN.lock().unwrap_or_else(PoisonError::into_inner) = Some(run);
    Ok(())
}

extern "C" fn save_at_exit() {
    runtime::finish_jobs_at_exit();
    save();
}

/// It may be called more than once, and on any thread.
fn save() {
    // The lock is held throughout, so that a second thread cannot end the process half-way.
    let mut run = WHOLE_RUN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(WholeRun { window, path, .. }) = run.take_if(|run| run.process == process::id()) {
        match window.save(&path) {
            // A dynamic library saves when it is unloaded, and another may be loaded after it.
            Ok(()) => file::keep(&path),
            Err(error) => report_unwritable(&path, &error),
        }
    }
}

fn report_unwritable(path: &Path, error: &io::Error) {
    warn(format_args!("cannot write the trace to {path:?} (PIECEWORK_TRACE): {error}"));
}
