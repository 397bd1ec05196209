//! Records of work on a thread's stack that other threads may help with, such as a loop.
//!
//! Each thread in a region has a hold on its record, and a hold can be had only while there is
//! another. The thread that opened it does not leave until the record has finished, which is after
//! the last hold. So a hold proves that the region is alive.
#![allow(unsafe_code)]

use std::mem;
use std::ptr::NonNull;

use super::header::{Vtable, payload_at};
use super::{Hold, JobRef, Kind, Prerequisites, Released, Unpublished};
use crate::label::Label;
use crate::route::Route;

pub(crate) trait Region: Sync {
    /// Does as much of the work as this thread should. It must not unwind.
    fn help(&self, record: &JobRef);
}

type RegionPtr = NonNull<dyn Region>;

impl JobRef {
    /// Makes a region's record, and gives `open` the first hold on it.
    ///
    /// # Safety
    ///
    /// `open` neither returns nor unwinds until the record has finished.
    pub(crate) unsafe fn with_region<R>(
        region: &(dyn Region + '_),
        label: Label,
        route: Route,
        open: impl FnOnce(Hold<'_>) -> R,
    ) -> R {
        // SAFETY: this changes only the lifetime, for which the caller answers.
        let region = unsafe { mem::transmute::<&(dyn Region + '_), RegionPtr>(region) };
        let (vtable, none) =
            (const { &Vtable::inert::<RegionPtr>() }, &mut Prerequisites::default());
        // SAFETY: the vtable is the payload's, and the record starts with the hold that we pass on.
        unsafe {
            let record = Unpublished::new(Kind::Region, vtable, label, none, region).held(route);
            open(Hold::from_raw(&record))
        }
    }

    /// Helps with a region, unless it has ended.
    pub(crate) fn help_region(&self) -> Released {
        assert_eq!(self.kind(), Kind::Region);
        let Some(hold) = self.hold() else { return Released::NotLast };
        // SAFETY: only `with_region` makes records of this kind, and their payload never changes.
        // The hold keeps the region alive, and it is `Sync`.
        unsafe { payload_at::<RegionPtr>(self.end_of_edges()).read().as_ref() }.help(self);
        hold.release()
    }
}
