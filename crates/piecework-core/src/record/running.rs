//! Where a worker shows the record that it runs, so that an exit which gives up can name it.
//!
//! Showing one is a plain store, and the worker keeps its reference for a while afterwards. Before
//! it lets go of a batch of them, it clears the slot and then reads the `is_frozen` flag by writing
//! it. An onlooker sets that flag and then reads the slot. If the worker's write comes first, the
//! onlooker finds none of the batch; otherwise the worker finds the flag, and leaks it.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use super::header::Header;
use super::{Claim, Claimed, JobRef};
use crate::memory::{Pooled, PooledVec};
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
    /// Each with the count of the references to it that the worker owns.
    records: PooledVec<(ManuallyDrop<JobRef>, Cell<u32>)>,
}

impl RunningSlot {
    pub fn begin(&self) -> Shown<'_> {
        Shown { slot: self, records: PooledVec::with_capacity_in(SHOWN_RECORDS, Pooled) }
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
    fn push(&mut self, record: JobRef) -> &(ManuallyDrop<JobRef>, Cell<u32>) {
        if self.records.len() == SHOWN_RECORDS {
            self.let_go();
        }
        self.slot.record.store(record.as_ptr().as_ptr(), Release);
        self.records.push((ManuallyDrop::new(record), Cell::new(1)));
        &self.records[self.records.len() - 1]
    }

    #[inline(never)]
    fn let_go(&mut self) {
        self.slot.record.store(ptr::null_mut(), Release);
        if self.slot.is_frozen.fetch_or(0, AcqRel) == 0 {
            for (record, owned) in &self.records {
                // SAFETY: we own that many, and forget them next.
                unsafe { JobRef::drop_references(record.as_ptr(), owned.get()) };
            }
        }
        self.records.clear();
    }
}

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        self.let_go();
    }
}
