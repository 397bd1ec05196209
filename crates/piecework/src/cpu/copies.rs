//! The copies of a job's loop.

use std::sync::atomic::{AtomicU32, Ordering};

use super::Level;

/// One of a job's copies. Its level is one that the CPU has: generated code relies on that, and only
/// [`Choices`] makes one above the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CopyId(u8);

impl CopyId {
    pub(crate) const BASELINE: Self = Self(0);
    pub(super) const COUNT: usize = piecework_core::events::COPIES.len();

    /// The level that it is compiled for.
    #[inline(always)]
    #[must_use]
    pub fn level(self) -> Level {
        match self.0 / 2 {
            0 => Level::Baseline,
            1 => Level::X86_64V3,
            _ => Level::X86_64V4,
        }
    }

    /// Whether it runs its calls in lanes.
    #[inline(always)]
    #[must_use]
    pub fn has_lanes(self) -> bool {
        self.0 % 2 == 1
    }

    /// Its place in the list of copies that a trace goes by.
    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

/// A [`CopyId`] and a number below 2²⁹, which threads can read together.
pub(super) struct AtomicPlan(AtomicU32);

impl AtomicPlan {
    /// The baseline, and 0.
    pub(super) const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    #[inline(always)]
    pub(super) fn load(&self) -> (CopyId, u32) {
        let word = self.0.load(Ordering::Relaxed);
        (CopyId(word as u8 & 7), word >> 3)
    }

    pub(super) fn store(&self, copy: CopyId, number: u32) {
        self.0.store(number << 3 | u32::from(copy.0), Ordering::Relaxed);
    }
}

/// The copies that a job has: one for each level up to the one with this number, and with `LANES`,
/// a laned one beside each.
#[derive(Clone, Copy, Debug)]
pub struct Copies<const HIGHEST: u8, const LANES: bool>;

/// [`Copies`] as a value.
#[derive(Clone, Copy, Debug)]
pub struct Choices {
    highest: u8,
    pub(crate) has_lanes: bool,
}

impl<const HIGHEST: u8, const LANES: bool> Copies<HIGHEST, LANES> {
    pub(crate) const CHOICES: Choices = Choices { highest: HIGHEST, has_lanes: LANES };
}

impl Choices {
    pub(crate) const fn is_one(self) -> bool {
        self.highest == 0 && !self.has_lanes
    }

    /// Those that this process may run, the widest first.
    pub(super) fn runnable(self) -> impl Iterator<Item = CopyId> {
        let highest = self.highest.min(Level::current() as u8);
        let all = (0..2 * (highest + 1)).rev().map(CopyId);
        all.filter(move |copy| self.has_lanes || !copy.has_lanes())
    }

    pub(super) fn widest(self) -> CopyId {
        self.runnable().next().unwrap_or(CopyId::BASELINE)
    }
}

#[cfg(test)]
impl CopyId {
    /// For simulations, which run none of them. The widest is first.
    pub(super) const ALL: [Self; Self::COUNT] =
        [Self(5), Self(4), Self(3), Self(2), Self(1), Self(0)];
}
