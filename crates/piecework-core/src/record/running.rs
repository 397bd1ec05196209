//! Where a worker shows the record that it runs, so that an exit which gives up can name it.
//!
//! Showing one is a plain store, and the worker keeps its reference for a while afterwards. Before
//! it lets go of a batch of them, it clears the slot and then reads the `is_frozen` flag by writing
//! it. An onlooker sets that flag and then reads the slot. If the worker's write comes first, the
//! onlooker finds none of the batch; otherwise the worker finds the flag, and leaks it.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use super::header::Header;
use super::{Claim, Claimed, JobRef};
use crate::sync::{AtomicPtr, AtomicU64};
use crate::tuning::SHOWN_RECORDS;

#[derive(Default)]
pub struct RunningSlot {
    record: AtomicPtr<Header>,
    is_frozen: AtomicU64,
}

/// The records that a worker has shown, and not yet let go of.
pub struct Shown<'a> {
    slot: &'a RunningSlot,
    /// The first `len` are shown.
    records: [MaybeUninit<Owned>; SHOWN_RECORDS],
    len: usize,
}

/// A record, with the count of the references to it that the worker owns.
type Owned = (ManuallyDrop<JobRef>, Cell<u32>);

impl RunningSlot {
    pub fn begin(&self) -> Shown<'_> {
        Shown { slot: self, records: [const { MaybeUninit::uninit() }; _], len: 0 }
    }

    /// The record that was shown last. No record that is shown from now on is ever freed.
    pub fn freeze(&self) -> Option<JobRef> {
        self.is_frozen.fetch_or(1, AcqRel);
        let header = NonNull::new(self.record.load(Acquire))?;
        // SAFETY: the reference that we borrow here will be leaked, as the module's note shows.
        Some(JobRef::clone(&ManuallyDrop::new(unsafe { JobRef::from_raw(header) })))
    }
}

impl Shown<'_> {
    pub fn show(&mut self, record: JobRef) -> &JobRef {
        &self.push(record).0
    }

    #[inline(always)]
    pub(crate) fn show_claimed(&mut self, claimed: Claimed) -> Claim<'_> {
        let (record, owned) = self.push(claimed.record);
        Claim { record, state: claimed.state, owned: Some(owned) }
    }

    #[inline(always)]
    fn push(&mut self, record: JobRef) -> &Owned {
        if self.len >= SHOWN_RECORDS {
            // SAFETY: they are forgotten on the next line.
            unsafe { self.let_go() };
            self.len = 0;
        }
        self.slot.record.store(record.as_ptr().as_ptr(), Release);
        self.len += 1;
        self.records[self.len - 1].write((ManuallyDrop::new(record), Cell::new(1)))
    }

    /// # Safety
    ///
    /// The records are forgotten next.
    #[inline(never)]
    unsafe fn let_go(&self) {
        self.slot.record.store(ptr::null_mut(), Release);
        if self.slot.is_frozen.fetch_or(0, AcqRel) == 0 {
            // SAFETY: the first `len` were written, and are not used again.
            unsafe {
                for (record, owned) in self.records[..self.len].assume_init_ref() {
                    JobRef::drop_references(record.as_ptr(), owned.get());
                }
            }
        }
    }
}

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        // SAFETY: this is their last use.
        unsafe { self.let_go() };
    }
}
