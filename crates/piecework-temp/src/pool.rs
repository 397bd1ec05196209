//! The blocks that no thread is using, and the policy for giving them back to the system.
//!
//! Time here is the count of calls to `Temp::with`, so it needs no clock and stands still while
//! the program idles. A block that comes back is kept for [`PATIENCE`] divided by the bytes that
//! came back with it: modest needs outlast many frames, and large ones must recur often. A spike
//! that does not follow another closely is freed at once, since time may never move again.

use std::num::NonZero;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{mem, thread};

use super::Stats;
use super::block::{Block, BlockList, Header};
use crate::tuning::{DEFAULT_BLOCK_SIZE, PATIENCE, SPIKE_BYTES};

static POOL: Mutex<BlockPool> = Mutex::new(BlockPool::new());
static PEAK_BYTES: AtomicUsize = AtomicUsize::new(0);
static OVERFLOWS: AtomicU64 = AtomicU64::new(0);

pub(super) fn lock() -> MutexGuard<'static, BlockPool> {
    // No user code runs under the lock, so a poisoned pool is still in order.
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns `blocks` to the pool, and moves its time on by `calls`.
pub(super) fn give_back(blocks: BlockList, calls: u32) {
    let surplus = lock().take_back(blocks, calls);
    drop(surplus);
}

pub(super) fn record_peak(bytes: usize) {
    if bytes > PEAK_BYTES.load(Relaxed) {
        PEAK_BYTES.fetch_max(bytes, Relaxed);
    }
}

pub(super) fn record_overflow() {
    OVERFLOWS.fetch_add(1, Relaxed);
}

/// What a thread asks the pool for.
#[derive(Clone, Copy)]
pub(super) enum Request {
    /// One of the fixed-size blocks.
    Standard,
    /// A block with room for this many bytes.
    AtLeast(usize),
}

impl Request {
    pub fn is_met_by(self, block: &Header) -> bool {
        match self {
            Self::Standard => block.standard,
            // The upper bound stops small requests from keeping a spike alive.
            Self::AtLeast(bytes) => {
                !block.standard && bytes <= block.capacity && block.capacity / 4 < bytes
            }
        }
    }
}

pub(super) struct BlockPool {
    /// The most recently used first, so that warm blocks are reused and the surplus ages.
    free: BlockList,
    block_size: usize,
    /// How many standard blocks are kept for good. Zero until the first is needed.
    resident_blocks: usize,
    standard_blocks: usize,
    reserved_bytes: usize,
    now: u64,
    next_expiry: u64,
    /// Until this time, a spike counts as the last one recurring.
    spike_expires: u64,
}

impl BlockPool {
    const fn new() -> Self {
        Self {
            free: BlockList::new(),
            block_size: DEFAULT_BLOCK_SIZE,
            resident_blocks: 0,
            standard_blocks: 0,
            reserved_bytes: 0,
            now: 0,
            next_expiry: u64::MAX,
            spike_expires: 0,
        }
    }

    /// Returns `None` only if the system refuses the memory.
    pub fn take(&mut self, request: Request) -> Option<Block> {
        if self.resident_blocks == 0 {
            self.stock();
        }
        self.free.remove(|block| request.is_met_by(block)).or_else(|| match request {
            Request::Standard => self.allocate(self.block_size, true),
            // Rounding up lets a need that varies from frame to frame settle on a few blocks.
            Request::AtLeast(bytes) => bytes
                .checked_next_power_of_two()
                .and_then(|rounded| self.allocate(rounded, false))
                .or_else(|| self.allocate(bytes, false)),
        })
    }

    /// Makes every thread's block now, so that a worker that joins in late allocates nothing.
    #[cold]
    fn stock(&mut self) {
        self.resident_blocks = thread::available_parallelism().map_or(1, NonZero::get);
        for _ in 0..self.resident_blocks {
            let Some(block) = self.allocate(self.block_size, true) else { break };
            self.free.push(block);
        }
    }

    fn take_back(&mut self, mut blocks: BlockList, calls: u32) -> Surplus {
        self.now += u64::from(calls);
        let bytes: usize = blocks.iter().map(|block| block.capacity).sum();
        let mut expires = self.now + PATIENCE / bytes.max(1) as u64;
        if bytes > SPIKE_BYTES.max(self.block_size.saturating_mul(2)) {
            let recurs = self.now < mem::replace(&mut self.spike_expires, expires);
            if !recurs {
                expires = self.now;
            }
        }
        while let Some(block) = blocks.pop() {
            block.expires.set(expires);
            let due = if self.is_outdated(&block) { self.now } else { expires };
            self.next_expiry = self.next_expiry.min(due);
            self.free.push(block);
        }
        if self.now < self.next_expiry { Surplus::default() } else { self.sweep() }
    }

    pub fn set_block_size(&mut self, bytes: usize) -> Surplus {
        if mem::replace(&mut self.block_size, bytes) != bytes {
            self.resident_blocks = 0;
        }
        self.sweep()
    }

    pub fn stats(&self) -> Stats {
        Stats {
            block_size: self.block_size,
            blocks: self.standard_blocks,
            reserved_bytes: self.reserved_bytes,
            peak_bytes: PEAK_BYTES.load(Relaxed),
            overflows: OVERFLOWS.load(Relaxed),
        }
    }

    fn allocate(&mut self, capacity: usize, standard: bool) -> Option<Block> {
        let block = Block::new(capacity, standard)?;
        self.standard_blocks += usize::from(standard);
        self.reserved_bytes += capacity;
        Some(block)
    }

    fn is_outdated(&self, block: &Header) -> bool {
        block.standard && block.capacity != self.block_size
    }

    #[cold]
    fn sweep(&mut self) -> Surplus {
        let mut oldest_first = BlockList::new();
        while let Some(block) = self.free.pop() {
            oldest_first.push(block);
        }
        let mut surplus = Surplus::default();
        self.next_expiry = u64::MAX;
        while let Some(block) = oldest_first.pop() {
            let expired = block.expires.get() <= self.now;
            let resident = block.standard && self.standard_blocks <= self.resident_blocks;
            if self.is_outdated(&block) || (expired && !resident) {
                self.standard_blocks -= usize::from(block.standard);
                self.reserved_bytes -= block.capacity;
                surplus.0.push(block);
            } else {
                if !expired {
                    self.next_expiry = self.next_expiry.min(block.expires.get());
                }
                self.free.push(block);
            }
        }
        surplus
    }
}

/// Blocks that the pool has let go of. Dropping this frees them.
#[derive(Default)]
#[must_use = "drop it once the pool is unlocked"]
pub(super) struct Surplus(BlockList);

impl Drop for Surplus {
    fn drop(&mut self) {
        while self.0.pop().is_some() {}
    }
}
