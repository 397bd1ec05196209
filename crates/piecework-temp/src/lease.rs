//! What the scheduler and the profiler see of a thread's Temp memory.

use std::marker::PhantomData;

use super::arena::{ARENA, Arena};

/// While any lease is alive, its thread keeps its block between calls of `Temp::with`.
///
/// Leases nest, and may end in any order. One that never ends leaks the block.
#[derive(Debug)]
#[must_use = "the lease ends when it is dropped"]
pub struct Lease(PhantomData<*const ()>);

impl Lease {
    /// Takes no block until one is needed.
    #[inline]
    pub fn begin() -> Self {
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
pub struct Usage {
    /// The most bytes in use at once.
    pub peak_bytes: usize,
    /// How often a request did not fit the block.
    pub overflows: u64,
}

/// Measures the calling thread from `start` to `finish`, without a lock or an allocation.
///
/// Meters nest, and the outer one includes the inner. One that is dropped unfinished makes the
/// outer one miss a peak from before it started.
#[derive(Debug)]
#[must_use = "call `finish` to read it"]
pub struct Meter {
    bytes_at_start: usize,
    before: Usage,
    thread: PhantomData<*const ()>,
}

impl Meter {
    /// Starts to measure.
    pub fn start() -> Self {
        let (bytes_at_start, before) = ARENA.with(Arena::restart_peak);
        Self { bytes_at_start, before, thread: PhantomData }
    }

    /// The usage since `start`, leaving out the memory that was already in use then.
    pub fn finish(self) -> Usage {
        let now = ARENA.with(|arena| arena.raise_peak(self.before.peak_bytes));
        Usage {
            peak_bytes: now.peak_bytes.saturating_sub(self.bytes_at_start),
            overflows: now.overflows - self.before.overflows,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Temp;

    fn take(temp: &Temp, bytes: usize) {
        let mut buffer = temp.vec::<u8>();
        buffer.reserve_exact(bytes);
        let _ = buffer.leak();
    }

    #[test]
    fn a_leased_block_stays_with_its_thread() {
        let address = || Temp::with(|temp| std::ptr::from_mut(temp.alloc(0)).addr());
        let (outer, inner) = (Lease::begin(), Lease::begin());
        let ours = address();
        drop(outer);
        assert_ne!(std::thread::spawn(address).join().unwrap(), ours);
        assert_eq!(address(), ours);
        drop(inner);
    }

    #[test]
    fn a_peak_counts_however_it_is_reached_and_given_up() {
        Temp::with(|temp| {
            let meter = Meter::start();
            temp.scope(|temp| (0..10).for_each(|i: u64| _ = temp.alloc(i)));
            temp.scope(|temp| take(temp, 16));
            assert_eq!(meter.finish().peak_bytes, 80);

            let meter = Meter::start();
            temp.scope(|temp| take(temp, 64));
            let mut grown = temp.vec::<u8>();
            [8, 128, 256].into_iter().for_each(|bytes| grown.reserve_exact(bytes));
            drop(grown);
            assert_eq!(meter.finish().peak_bytes, 256);
        });
    }

    #[test]
    fn scopes_that_opened_before_the_thread_had_a_block_rewind_to_its_start() {
        let address = |temp: &Temp| std::ptr::from_mut(temp.alloc(0)).addr();
        // An earlier peak, so that no scope below ends slowly just to record one.
        Temp::with(|temp| take(temp, 1000));
        Temp::with(|temp| {
            let first = temp.scope(|temp| temp.scope(address));
            assert_eq!([temp.scope(address), address(temp)], [first; 2]);
        });
    }

    #[test]
    fn meters_nest_and_leave_out_earlier_memory() {
        Temp::with(|temp| {
            temp.scope(|temp| take(temp, 9000));
            take(temp, 64);
            let outer = Meter::start();
            temp.scope(|temp| take(temp, 2 << 20));
            let inner = Meter::start();
            temp.scope(|temp| take(temp, 800));
            assert_eq!(inner.finish(), Usage { peak_bytes: 800, overflows: 0 });
            assert_eq!(outer.finish(), Usage { peak_bytes: 2 << 20, overflows: 1 });
        });
    }
}
