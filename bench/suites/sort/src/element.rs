//! The types that are sorted.

use std::cmp::Ordering;

pub trait Element: Clone + Send + Sync {
    const NAME: &str;
    /// Whether comparing two takes a call and a trip to memory.
    const IS_INDIRECT: bool = false;
    /// Whether the usual run has patterns other than random for it.
    const HAS_USUAL_PATTERNS: bool = false;

    /// Keeps the order of `value`, and spreads over its whole range.
    fn new(value: u64) -> Self;

    fn compare(&self, other: &Self) -> Ordering;

    /// Summed to check that a sort has kept its elements.
    fn fingerprint(&self) -> u64;
}

impl Element for u32 {
    const NAME: &str = "u32";
    const HAS_USUAL_PATTERNS: bool = true;

    fn new(value: u64) -> Self {
        (value >> 32) as Self
    }

    #[inline]
    fn compare(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn fingerprint(&self) -> u64 {
        u64::from(*self)
    }
}

impl Element for u64 {
    const NAME: &str = "u64";

    fn new(value: u64) -> Self {
        value
    }

    #[inline]
    fn compare(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn fingerprint(&self) -> u64 {
        *self
    }
}

impl Element for f32 {
    const NAME: &str = "f32";

    fn new(value: u64) -> Self {
        (value as f64 / u64::MAX as f64 * 2000.0 - 1000.0) as Self
    }

    #[inline]
    fn compare(&self, other: &Self) -> Ordering {
        self.total_cmp(other)
    }

    fn fingerprint(&self) -> u64 {
        self.to_bits().into()
    }
}

#[derive(Clone, Copy)]
pub struct Record {
    pub key: u64,
    pub payload: u64,
}

impl Element for Record {
    const NAME: &str = "16-byte";
    const HAS_USUAL_PATTERNS: bool = true;

    fn new(value: u64) -> Self {
        Self { key: value, payload: value.swap_bytes() }
    }

    #[inline]
    fn compare(&self, other: &Self) -> Ordering {
        self.key.cmp(&other.key)
    }

    fn fingerprint(&self) -> u64 {
        self.key ^ self.payload.rotate_left(1)
    }
}

impl Element for String {
    const NAME: &str = "strings";
    const IS_INDIRECT: bool = true;

    fn new(value: u64) -> Self {
        format!("{value:016x}")
    }

    #[inline]
    fn compare(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn fingerprint(&self) -> u64 {
        self.bytes().fold(0, |sum: u64, byte| sum.rotate_left(4) ^ u64::from(byte))
    }
}
