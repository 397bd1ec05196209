//! Panics that are put off until the end of a loop over lanes.
//!
//! LLVM does not vectorise a loop that may panic halfway. So a lane whose index or divisor is bad notes
//! that and leaves the piece at once, before any further effect. When the piece has run, the first such
//! lane's panic is raised, with the message and the line that it would have had.

use super::block::{BLOCK, Lane};
use super::slot::Slot;

/// From the top: the lane, the operation's number within its piece, and what went wrong. The least
/// of several is the first lane's.
#[derive(Clone, Copy)]
pub struct Fault(u32);

const LANE_SHIFT: u32 = 22;
const SITE_SHIFT: u32 = 3;
const BAD_INDEX: u32 = 4;
const REMAINDER: u32 = 2;
const BY_ZERO: u32 = 1;

impl Fault {
    pub const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub(super) fn of_division(is_remainder: bool, is_by_zero: bool) -> Self {
        Self((u32::from(is_remainder) * REMAINDER) | (u32::from(is_by_zero) * BY_ZERO))
    }

    #[inline(always)]
    pub fn at(self, lane: Lane, site: u16) -> Self {
        Self((lane.index() as u32) << LANE_SHIFT | u32::from(site) << SITE_SHIFT | self.0)
    }

    #[inline(always)]
    pub fn or(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    pub fn site(self) -> Option<u16> {
        (self.0 != Self::NONE.0).then_some((self.0 >> SITE_SHIFT) as u16)
    }
}

/// The bad index of each lane that had one, and the length that it passed. They are kept in halves,
/// because LLVM sizes a loop's vectors by the widest value that it stores.
pub struct Faults(Slot<[u32; 4]>);

impl Faults {
    #[inline(always)]
    pub const fn empty() -> Self {
        Self(Slot::empty())
    }

    #[inline(always)]
    pub fn bad_index(&mut self, lane: Lane, (index, len): (usize, usize)) -> Fault {
        let (index, len) = (index as u64, len as u64);
        let mut held = self.0.load(lane);
        held.set([index as u32, (index >> 32) as u32, len as u32, (len >> 32) as u32]);
        self.0.store(lane, &held);
        Fault(BAD_INDEX)
    }

    /// # Safety
    ///
    /// `fault` is not `NONE`, and if it came from `bad_index`, that was for its lane and of these faults.
    #[allow(unsafe_code)]
    #[inline(always)]
    pub unsafe fn panic(&self, fault: Fault) -> Panic {
        if fault.0 & BAD_INDEX == 0 {
            return Panic { fault, index: 0, len: 0 };
        }
        const { assert!(BLOCK < 1 << (u32::BITS - LANE_SHIFT)) };
        // SAFETY: the caller's promise.
        let halves = unsafe { self.0.load(Lane::new((fault.0 >> LANE_SHIFT) as usize)).get() };
        let whole = |low: u32, high: u32| (u64::from(high) << 32 | u64::from(low)) as usize;
        Panic { fault, index: whole(halves[0], halves[1]), len: whole(halves[2], halves[3]) }
    }
}

pub struct Panic {
    fault: Fault,
    index: usize,
    len: usize,
}

impl Panic {
    /// Fails in the same way again, so that the message is std's own.
    #[cold]
    #[inline(never)]
    #[track_caller]
    pub fn raise(self) -> ! {
        use std::hint::black_box;
        let divisor = black_box(if self.fault.0 & BY_ZERO != 0 { 0 } else { -1 });
        if self.fault.0 & BAD_INDEX != 0 {
            let table: &[()] = &[(); usize::MAX][..self.len];
            black_box(&table[self.index]);
        } else if self.fault.0 & REMAINDER != 0 {
            black_box(i32::MIN % divisor);
        } else {
            black_box(i32::MIN / divisor);
        }
        unreachable!("the operation failed before")
    }
}
