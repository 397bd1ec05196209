//! The copies of a job's loop.

use super::Level;

/// One of a job's copies. Its level is one that the CPU has: generated code relies on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CopyId(u8);

impl CopyId {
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
}

/// The copies that a job has: one for each level up to the one with this number, and with `LANES`,
/// a laned one beside each.
#[derive(Clone, Copy, Debug)]
pub struct Copies<const HIGHEST: u8, const LANES: bool>;

impl<const HIGHEST: u8, const LANES: bool> Copies<HIGHEST, LANES> {
    /// Runs a job with the widest copy.
    #[inline(always)]
    pub fn run_fastest<R>(self, job: impl FnOnce(CopyId) -> R) -> R {
        let level = if HIGHEST == 0 { 0 } else { HIGHEST.min(Level::current() as u8) };
        job(CopyId(2 * level + u8::from(LANES)))
    }
}
