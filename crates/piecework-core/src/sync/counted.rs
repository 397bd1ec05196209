//! std's atomics, counting the writes that would take a cache line from another core.
//!
//! Built with `--cfg piecework_counters`. A table keeps the last thread to write each line, so the
//! count holds for any number of threads, whatever cores the machine has. It misses lines that are
//! taken from a reader, and plain writes.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::atomic;
use std::sync::atomic::Ordering::{self, Relaxed};

use super::Event;

const LINES: usize = 1 << 22;

static LAST_WRITER: [atomic::AtomicU32; LINES] = [const { atomic::AtomicU32::new(0) }; LINES];
static TOTALS: [atomic::AtomicU64; 3] = [const { atomic::AtomicU64::new(0) }; 3];
static THREADS: atomic::AtomicU32 = atomic::AtomicU32::new(0);

thread_local! {
    static THREAD: Cell<u32> = Cell::new(THREADS.fetch_add(1, Relaxed) + 1);
}

pub(super) fn count(event: Event) {
    let total = match event {
        Event::Write(address) => {
            let (thread, line) = (THREAD.get(), address / 64 % LINES);
            if [0, thread].contains(&LAST_WRITER[line].swap(thread, Relaxed)) {
                return;
            }
            0
        }
        Event::FailedSteal => 1,
        Event::WakeUp => 2,
    };
    TOTALS[total].fetch_add(1, Relaxed);
}

/// The shared writes, failed steals and wake-ups since the last call.
pub fn take_counts() -> [u64; 3] {
    TOTALS.each_ref().map(|total| total.swap(0, Relaxed))
}

#[derive(Debug, Default)]
pub struct Counted<A>(A);

impl<A> Counted<A> {
    fn written(&self) -> &A {
        super::count_write(self);
        &self.0
    }
}

/// Loads pass straight through.
impl<A> Deref for Counted<A> {
    type Target = A;

    fn deref(&self) -> &A {
        &self.0
    }
}

macro_rules! counted {
    ($($name:ident$(<$generic:ident>)?: $value:ty, $($operation:ident)*;)*) => {$(
        pub type $name$(<$generic>)? = Counted<atomic::$name$(<$generic>)?>;

        impl$(<$generic>)? $name$(<$generic>)? {
            pub const fn new(value: $value) -> Self {
                Self(atomic::$name::new(value))
            }

            pub fn store(&self, value: $value, order: Ordering) {
                self.written().store(value, order);
            }

            pub fn fetch_update(
                &self,
                set: Ordering,
                fetch: Ordering,
                change: impl FnMut($value) -> Option<$value>,
            ) -> Result<$value, $value> {
                self.0.fetch_update(set, fetch, change).inspect(|_| super::count_write(self))
            }

            $(pub fn $operation(&self, value: $value, order: Ordering) -> $value {
                self.written().$operation(value, order)
            })*
        }
    )*};
}

counted! {
    AtomicBool: bool, swap;
    AtomicPtr<T>: *mut T, swap;
    AtomicIsize: isize, swap fetch_add fetch_sub;
    AtomicUsize: usize, swap fetch_add fetch_sub;
    AtomicU32: u32, fetch_add fetch_sub;
    AtomicU64: u64, swap fetch_add fetch_sub fetch_or fetch_and;
}
