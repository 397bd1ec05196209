//! How much memory may be kept for reuse.
//!
//! Each of many lists that keeps its own peak comes to hold far more than they ever held together.
//! So they are judged together, against their recent use.

use std::iter::Sum;
use std::ops::Add;

use piecework_core::tuning::{HELD_PER_USED, NEGLIGIBLE_BYTES, PEAK_FADING};

/// Heap memory, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    pub(crate) used: usize,
    pub(crate) held: usize,
}

impl Footprint {
    #[inline]
    pub(crate) fn of<T>(len: usize, capacity: usize) -> Self {
        Self { used: len * size_of::<T>(), held: capacity * size_of::<T>() }
    }
}

impl Add for Footprint {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { used: self.used + other.used, held: self.held + other.held }
    }
}

impl Sum for Footprint {
    fn sum<I: Iterator<Item = Self>>(footprints: I) -> Self {
        footprints.fold(Self::default(), Add::add)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Allowance {
    recent_peak: usize,
}

impl Allowance {
    pub(crate) const fn new() -> Self {
        Self { recent_peak: 0 }
    }

    /// Notes one use of the memory, and says whether it may be kept for the next.
    #[inline]
    pub(crate) fn renew(&mut self, Footprint { used, held }: Footprint) -> bool {
        self.recent_peak = used.max(self.recent_peak - self.recent_peak / PEAK_FADING);
        held.saturating_sub(NEGLIGIBLE_BYTES) / HELD_PER_USED <= self.recent_peak
    }
}
