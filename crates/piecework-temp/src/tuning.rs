//! Every constant that trades one cost against another, each with its reason.

/// Room for the scratch data of most jobs. Pages that are never touched cost only address space.
pub(crate) const DEFAULT_BLOCK_SIZE: usize = 1 << 20;

/// In bytes times calls: 4 MiB is kept for 16,384 calls, and 256 MiB for 256.
pub(crate) const PATIENCE: u64 = 1 << 36;

/// More than this, released by one scope, is a spike.
pub(crate) const SPIKE_BYTES: usize = 16 << 20;

/// A scope's first side block is small, since each level of a deep recursion may need one.
pub(crate) const FIRST_SIDE_BLOCK: usize = 4 << 10;

/// How many of a scope's newest side blocks are searched for room. It bounds the cost of a call.
pub(crate) const SIDE_BLOCKS_SEARCHED: usize = 16;

/// How many released blocks a thread keeps, so that a loop of small scopes stays off the lock.
pub(crate) const SPARE_BLOCKS: usize = 4;

/// How often a thread that keeps its block tells the pool that time has passed.
pub(crate) const CALLS_PER_REPORT: u32 = 128;

/// Filling more than this at once would make the system commit a huge, unused reservation.
pub(crate) const MOST_BYTES_FILLED: usize = 16 << 20;
