//! Where a worker shows the record that it runs, so that an exit which gives up can name it.
//!
//! The worker puts its reference in the slot, and swaps it out afterwards. An onlooker swaps it out
//! too, and then never lets go of it. So whichever comes first, the worker's use is covered.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Release};

use super::JobRef;
use super::header::Header;
use crate::sync::AtomicPtr;

#[derive(Default)]
pub struct RunningSlot(AtomicPtr<Header>);

impl RunningSlot {
    #[inline(always)]
    pub fn show_while<R>(&self, record: JobRef, run: impl FnOnce(&JobRef) -> R) -> R {
        let record = ManuallyDrop::new(record);
        self.0.store(record.as_ptr().as_ptr(), Release);
        let result = run(&record);
        if self.0.swap(ptr::null_mut(), Acquire) == record.as_ptr().as_ptr() {
            drop(ManuallyDrop::into_inner(record));
        }
        result
    }

    /// The record that is shown. It is never freed afterwards.
    pub fn leak(&self) -> Option<JobRef> {
        let header = NonNull::new(self.0.swap(ptr::null_mut(), Acquire))?;
        // SAFETY: the swap made the slot's reference ours.
        let leaked = ManuallyDrop::new(unsafe { JobRef::from_raw(header) });
        Some(JobRef::clone(&leaked))
    }
}
