//! Telling an observer of requests that did not fit their thread's block.

use std::sync::OnceLock;

/// Hears of requests that made Temp memory grow.
pub trait OverflowObserver: Sync {
    /// The time by its own clock, or `None` if it is not listening now.
    fn now(&self) -> Option<u64>;

    /// A request for `bytes`, which was made at `start`, has been given more memory.
    fn overflowed(&self, start: u64, bytes: usize);
}

static OBSERVER: OnceLock<&'static dyn OverflowObserver> = OnceLock::new();

/// A process has only ever the first observer.
pub fn observe_overflows(observer: &'static dyn OverflowObserver) {
    OBSERVER.get_or_init(|| observer);
}

/// A request that has missed the fast path, and may overflow the block.
pub(crate) struct Request {
    start: Option<u64>,
}

impl Request {
    pub(crate) fn begin() -> Self {
        Self { start: OBSERVER.get().and_then(|observer| observer.now()) }
    }

    pub(crate) fn overflowed(self, bytes: usize) {
        if let Some((observer, start)) = OBSERVER.get().zip(self.start) {
            observer.overflowed(start, bytes);
        }
    }
}
