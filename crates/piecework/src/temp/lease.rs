//! What the scheduler and the profiler see of a thread's Temp memory.

use std::marker::PhantomData;

use super::arena::{ARENA, Arena};

/// While any lease is alive, its thread keeps its block between calls of `Temp::with`.
///
/// Leases nest, and may end in any order. One that never ends leaks the block.
#[must_use = "the lease ends when it is dropped"]
pub(crate) struct Lease(PhantomData<*const ()>);

impl Lease {
    #[inline]
    pub(crate) fn begin() -> Self {
        ARENA.with(Arena::begin_lease);
        Self(PhantomData)
    }
}

impl Drop for Lease {
    #[inline]
    fn drop(&mut self) {
        ARENA.with(Arena::end_lease);
    }
}

/// What one thread did with Temp memory over a stretch of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    /// The most bytes in use at once.
    pub(crate) peak_bytes: usize,
    /// How often a request did not fit the block.
    pub(crate) overflows: u64,
}

/// Measures the calling thread from `start` to `finish`, without a lock or an allocation.
///
/// Meters nest, and the outer one includes the inner. One that is dropped unfinished makes the
/// outer one miss a peak from before it started.
#[must_use = "call `finish` to read it"]
#[allow(dead_code, reason = "for the trace recorder")]
pub(crate) struct Meter {
    bytes_at_start: usize,
    before: Usage,
    thread: PhantomData<*const ()>,
}

#[allow(dead_code, reason = "for the trace recorder")]
impl Meter {
    pub(crate) fn start() -> Self {
        let (bytes_at_start, before) = ARENA.with(Arena::restart_peak);
        Self { bytes_at_start, before, thread: PhantomData }
    }

    /// The usage since `start`, leaving out the memory that was already in use then.
    pub(crate) fn finish(self) -> Usage {
        let now = ARENA.with(|arena| arena.raise_peak(self.before.peak_bytes));
        Usage {
            peak_bytes: now.peak_bytes.saturating_sub(self.bytes_at_start),
            overflows: now.overflows - self.before.overflows,
        }
    }
}
