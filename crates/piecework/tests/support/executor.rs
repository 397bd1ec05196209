//! The simplest of executors.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use super::gates::Counter;

impl Wake for Counter {
    fn wake(self: Arc<Self>) {
        self.bump();
    }
}

/// Polls again only when it is woken.
pub fn block_on<F: Future>(future: F) -> F::Output {
    let (mut future, wakings) = (pin!(future), Counter::default());
    loop {
        let before = wakings.get();
        match poll(&mut future, &wakings) {
            Poll::Ready(output) => return output,
            Poll::Pending => wakings.wait_for(before + 1),
        }
    }
}

/// Polls once, with a waker that adds to `wakings`.
pub fn poll<F: Future + Unpin>(future: &mut F, wakings: &Counter) -> Poll<F::Output> {
    let waker = Waker::from(Arc::new(wakings.clone()));
    Pin::new(future).poll(&mut Context::from_waker(&waker))
}
