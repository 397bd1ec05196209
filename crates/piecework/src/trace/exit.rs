//! The ways in which a process ends, and how to get one last call before each.
#![allow(unsafe_code, reason = "registers functions with the C runtime")]

use std::{panic, thread};

/// Has `last_call` run when `main` returns or panics, on `exit`, and where possible on Ctrl-C.
///
/// It may run more than once, and on any thread. Returns false if this target has no way to do it.
pub(super) fn before_exit(last_call: extern "C" fn()) -> bool {
    if !at_exit(last_call) {
        return false;
    }
    // An abort skips the exit handlers, so there the panic hook is the last chance.
    if cfg!(panic = "abort") && !thread::panicking() {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            previous(panic);
            last_call();
        }));
    }
    #[cfg(all(
        any(target_os = "linux", target_os = "macos"),
        any(target_arch = "x86_64", target_arch = "aarch64"),
    ))]
    interrupt::watch(last_call);
    true
}

#[cfg(all(any(unix, windows), not(miri)))]
fn at_exit(function: extern "C" fn()) -> bool {
    unsafe extern "C" {
        fn atexit(function: extern "C" fn()) -> std::ffi::c_int;
    }
    // SAFETY: this is the signature in the C standard, and std links a C runtime on these targets.
    unsafe { atexit(function) == 0 }
}

#[cfg(not(all(any(unix, windows), not(miri))))]
fn at_exit(_: extern "C" fn()) -> bool {
    false
}

/// Delays the signals that would end the process until the last call has returned.
///
/// A handler may do next to nothing, so it only sends the signal's number to a thread. A signal that
/// the program handles or ignores, from before or after this is set up, is left to the program.
#[cfg(all(
    any(target_os = "linux", target_os = "macos"),
    any(target_arch = "x86_64", target_arch = "aarch64"),
))]
mod interrupt {
    use std::ffi::c_int;
    use std::io::{self, PipeWriter, Read, Write};
    use std::sync::OnceLock;
    use std::{process, ptr, thread};

    /// `SIGINT` and `SIGTERM`.
    const SIGNALS: [c_int; 2] = [2, 15];

    /// `None` is `SIG_DFL`.
    type Handler = Option<extern "C" fn(c_int)>;

    /// More than a `struct sigaction` on these targets, all of which put the handler first.
    type Action = [usize; 32];

    // SAFETY: these are the signatures in POSIX, where all three are safe to call in a handler.
    unsafe extern "C" {
        fn signal(number: c_int, handler: Handler) -> usize;
        fn sigaction(number: c_int, new: *const Action, old: *mut Action) -> c_int;
        safe fn raise(number: c_int) -> c_int;
    }

    struct Watcher {
        pipe: PipeWriter,
        /// A forked child has the handler, but not the thread.
        process: u32,
        /// The address of [`on_signal`] as it was installed.
        handler: usize,
    }

    static WATCHER: OnceLock<Watcher> = OnceLock::new();

    pub(super) fn watch(last_call: extern "C" fn()) {
        let Ok((mut signals, pipe)) = io::pipe() else { return };
        let watcher = thread::Builder::new().name("piecework trace".into()).spawn(move || {
            let mut number = [0];
            if signals.read_exact(&mut number).is_ok() {
                last_call();
                end_by(number[0].into());
            }
        });
        let handler: extern "C" fn(c_int) = on_signal;
        let state = Watcher { pipe, process: process::id(), handler: handler as usize };
        if watcher.is_ok() && WATCHER.set(state).is_ok() {
            for number in SIGNALS.into_iter().filter(|&number| handler_of(number) == 0) {
                // SAFETY: `on_signal` takes no lock and allocates nothing.
                unsafe { signal(number, Some(handler)) };
            }
        }
    }

    extern "C" fn on_signal(number: c_int) {
        // Some libraries call the handler that theirs replaced. The program then has its own plans.
        let Some(watcher) = WATCHER.get().filter(|ours| ours.handler == handler_of(number)) else {
            return;
        };
        if watcher.process != process::id() || (&watcher.pipe).write(&[number as u8]).is_err() {
            end_by(number);
        }
    }

    /// Only now is the default restored, because `timeout` sends its signal twice.
    fn end_by(number: c_int) {
        // SAFETY: the default action runs none of the program's code.
        unsafe { signal(number, None) };
        raise(number);
    }

    fn handler_of(number: c_int) -> usize {
        let mut action = Action::default();
        // SAFETY: with no new action this only fills `action`, which is large enough and aligned.
        unsafe { sigaction(number, ptr::null(), &mut action) };
        action[0]
    }
}
