//! Waiting for tasks that the waiter must not run, because they belong on other threads.

use std::sync::Arc;
use std::thread::{self, Thread};

use piecework_core::sync::Mutex;

#[derive(Default)]
pub(crate) struct Latch(Mutex<State>);

#[derive(Default)]
struct State {
    tickets: usize,
    waiter: Option<Thread>,
    has_opened: bool,
}

/// Keeps a latch shut until it is dropped.
pub(crate) struct Ticket(Arc<Latch>);

impl Latch {
    /// `None` once the latch has opened.
    pub(crate) fn ticket(self: &Arc<Self>) -> Option<Ticket> {
        let mut state = self.0.lock();
        (!state.has_opened).then(|| {
            state.tickets += 1;
            Ticket(Arc::clone(self))
        })
    }

    /// Opens it for good, unless it has tickets. Then the last of them will unpark this thread.
    pub(crate) fn try_open(&self) -> bool {
        let mut state = self.0.lock();
        state.has_opened = state.tickets == 0;
        state.waiter = (!state.has_opened).then(thread::current);
        state.has_opened
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut state = self.0.0.lock();
        state.tickets -= 1;
        let waiter = if state.tickets == 0 { state.waiter.take() } else { None };
        drop(state);
        waiter.inspect(Thread::unpark);
    }
}
