//! Keys to sort, and pools to sort them in.

use fastrand::Rng;
use piecework::Pool;

use crate::support::watchdog;

/// Ordered by `key` alone, so `index` shows where ties went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item {
    pub key: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    Random,
    /// Random, with each value about four times.
    Ties,
    Sorted,
    Reversed,
    ReversedWithTies,
    /// Sorted with ties, but for one element in fifty.
    Strays,
    /// Each element is a few places from its own.
    Jitter,
    SortedButTheLast,
    Teeth,
    Mountain,
    TwoValues,
    TwentyValues,
    MostlyOneValue,
    /// One element in twelve is the same: too few to count as few values, too many for a bucket.
    OneCommonValue,
    /// Two elements in five are the same: it counts as few values, but the middle one is rare.
    ManyZeros,
    /// Of every magnitude, so most are close together.
    Skewed,
}

use Pattern::*;

pub const PATTERNS: [Pattern; 16] = [
    Random,
    Ties,
    Sorted,
    Reversed,
    ReversedWithTies,
    Strays,
    Jitter,
    SortedButTheLast,
    Teeth,
    Mountain,
    TwoValues,
    TwentyValues,
    MostlyOneValue,
    OneCommonValue,
    ManyZeros,
    Skewed,
];

/// One pattern for each plan that the comparison sorts have.
pub const ONE_PER_PLAN: [Pattern; 3] = [Ties, Strays, TwentyValues];

/// Long enough for every stage of every plan to run in parallel, for elements of eight bytes.
pub const LONG: usize = 70_001;

impl Pattern {
    pub fn items(self, len: usize) -> Vec<Item> {
        let mut random = Rng::with_seed(len as u64);
        let len = len as u32;
        let key = |i: u32, random: &mut Rng| match self {
            Random => random.u32(..),
            Ties => random.u32(..=len / 4),
            Sorted => i / 2,
            Reversed => len - i,
            ReversedWithTies => (len - i) / 3,
            Strays if random.u32(..50) == 0 => random.u32(..=len / 3),
            Strays => i / 3,
            Jitter => i + random.u32(..12),
            SortedButTheLast => (i + 1) % len,
            Teeth => i % (len / 5 + 1),
            Mountain => i.min(len - i),
            TwoValues => random.u32(..2),
            TwentyValues => random.u32(..20) * 100_000_007,
            MostlyOneValue | OneCommonValue => {
                let common_in_36 = if matches!(self, MostlyOneValue) { 35 } else { 3 };
                if random.u32(..36) < common_in_36 { 1 << 31 } else { random.u32(..) }
            }
            ManyZeros => random.u32(..).saturating_sub(u32::MAX / 5 * 2),
            Skewed => random.u32(..) >> random.u32(..32),
        };
        (0..len).map(|index| Item { key: key(index, &mut random), index }).collect()
    }
}

pub fn sorted_by_std(items: &[Item]) -> Vec<Item> {
    let mut sorted = items.to_vec();
    sorted.sort_by_key(|item| item.key);
    sorted
}

/// Runs `test` in one new pool, under a watchdog, and returns its result.
pub fn in_pool<R: Send + 'static>(workers: usize, test: impl FnOnce() -> R + Send + 'static) -> R {
    watchdog(move || Pool::builder().workers(workers).build().unwrap().enter(test))
}
