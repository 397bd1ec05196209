//! Sizing the blocks.

use std::ops::RangeInclusive;

use super::arena::rounded;
use super::{Temp, pool};

const BLOCK_SIZES: RangeInclusive<usize> = 4 << 10..=1 << 30;

/// The state of the process's Temp memory, from [`Temp::stats`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The size of a block, in bytes.
    pub block_size: usize,
    /// How many blocks exist, whether in the pool or borrowed by a thread.
    pub blocks: usize,
    /// All the memory held from the system: the blocks, and what was added when they overflowed.
    pub reserved_bytes: usize,
    /// The most bytes that any one thread has had in use at once.
    pub peak_bytes: usize,
    /// How often a request has not fitted a thread's block, so that more memory was fetched.
    pub overflows: u64,
}

impl Temp {
    /// Reports on the Temp memory of the whole process, since it started.
    ///
    /// Memory counts towards the peak by the time that it is released.
    #[must_use]
    pub fn stats() -> Stats {
        pool::lock().stats()
    }

    /// Sets the size of the blocks for the whole process. The default is 1 MiB.
    ///
    /// It may be called at any time: a block that a thread is using is replaced when it comes back.
    /// A good size is a little over [`Stats::peak_bytes`].
    ///
    /// # Panics
    ///
    /// If `bytes` is less than 4 KiB or more than 1 GiB.
    #[track_caller]
    pub fn set_block_size(bytes: usize) {
        assert!(
            BLOCK_SIZES.contains(&bytes),
            "a Temp block cannot be {bytes} bytes: pass `Temp::set_block_size` from {} to {} bytes",
            BLOCK_SIZES.start(),
            BLOCK_SIZES.end(),
        );
        let surplus = pool::lock().set_block_size(rounded(bytes));
        drop(surplus);
    }
}
