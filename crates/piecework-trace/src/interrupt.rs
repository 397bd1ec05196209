//! Delays the signals that would end the process until one last call has returned.
//!
//! A handler may do next to nothing, so it only sends the signal's number to a thread. A signal that
//! the program handles or ignores, from before or after this is set up, is left to the program.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io::{self, PipeWriter, Read, Write};
use std::sync::OnceLock;
use std::{mem, process, ptr, thread};

use libc::{SIG_DFL, SIGINT, SIGTERM, sighandler_t};

struct Watcher {
    pipe: PipeWriter,
    /// A forked child has the handler, but not the thread.
    process: u32,
    /// The address of [`on_signal`] as it was installed.
    handler: sighandler_t,
}

static WATCHER: OnceLock<Watcher> = OnceLock::new();

pub(crate) fn watch(last_call: fn()) {
    let Ok((mut signals, pipe)) = io::pipe() else { return };
    let watcher = thread::Builder::new().name("piecework trace".into()).spawn(move || {
        let mut number = [0];
        if signals.read_exact(&mut number).is_ok() {
            last_call();
            end_by(number[0].into());
        }
    });
    let handler = on_signal as extern "C" fn(c_int) as sighandler_t;
    if watcher.is_ok() && WATCHER.set(Watcher { pipe, process: process::id(), handler }).is_ok() {
        for number in [SIGINT, SIGTERM].into_iter().filter(|&number| handler_of(number) == SIG_DFL)
        {
            // SAFETY: `on_signal` takes no lock and allocates nothing.
            unsafe { libc::signal(number, handler) };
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
    // SAFETY: the default action runs none of the program's code, and a handler may make both calls.
    unsafe {
        libc::signal(number, SIG_DFL);
        libc::raise(number);
    }
}

fn handler_of(number: c_int) -> sighandler_t {
    // SAFETY: zeros are a valid action, and with no new action the call only fills it.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(number, ptr::null(), &mut action);
        action.sa_sigaction
    }
}
