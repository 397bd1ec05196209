//! Weighted reference counting, for the references that a program keeps to its jobs.
//!
//! Each job that follows another needs a reference to it, and counting one is an atomic step, on a
//! line that a worker may have. So a job's first reference stands for many, which are counted before
//! the record is shared. The thread that scheduled the job splits them off with plain stores.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;

use super::JobRef;
use crate::sync::{AtomicU64, this_thread};

/// A reference to a record, and some extra ones.
pub struct WeightedRef {
    record: ManuallyDrop<JobRef>,
    /// The low byte counts the extra references. The rest names the only thread that may take one
    /// while this is shared.
    extra: AtomicU64,
}

/// No system has addresses that differ only in their highest byte.
#[inline(always)]
fn home() -> u64 {
    (this_thread().get() as u64) << u8::BITS
}

impl WeightedRef {
    /// # Safety
    ///
    /// The caller owns `extra` further references to the record, and gives them up.
    #[inline(always)]
    pub(super) unsafe fn new(record: JobRef, extra: u8) -> Self {
        Self { record: ManuallyDrop::new(record), extra: AtomicU64::new(home() | u64::from(extra)) }
    }

    /// Another reference to the record.
    #[inline(always)]
    pub fn split_one(&self) -> JobRef {
        let word = self.extra.load(Relaxed);
        if !(1..=u8::MAX.into()).contains(&(word ^ home())) {
            return JobRef::clone(self);
        }
        self.extra.store(word - 1, Relaxed);
        // SAFETY: it was extra, and no other thread can have taken it meanwhile.
        unsafe { JobRef::from_raw(self.as_ptr()) }
    }

    /// Another reference, with a quarter of the extra ones.
    #[inline(always)]
    pub fn split(&mut self) -> Self {
        let word = self.extra.load(Relaxed);
        let Some(extra) = (word as u8).div_ceil(4).checked_sub(1) else {
            return JobRef::clone(self).into();
        };
        self.extra.store(word - 1 - u64::from(extra), Relaxed);
        // SAFETY: they were extra, and this is not shared.
        unsafe { Self::new(JobRef::from_raw(self.as_ptr()), extra) }
    }
}

impl From<JobRef> for WeightedRef {
    #[inline]
    fn from(record: JobRef) -> Self {
        Self { record: ManuallyDrop::new(record), extra: AtomicU64::new(0) }
    }
}

impl Deref for WeightedRef {
    type Target = JobRef;

    #[inline(always)]
    fn deref(&self) -> &JobRef {
        &self.record
    }
}

impl Drop for WeightedRef {
    #[inline]
    fn drop(&mut self) {
        let extra = self.extra.load(Relaxed) as u8;
        // SAFETY: these are ours.
        unsafe { JobRef::drop_references(self.as_ptr(), 1 + u32::from(extra)) }
    }
}
