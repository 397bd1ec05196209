//! A signal's record. It starts with one hold, which belongs to whoever ends it first.
#![allow(unsafe_code)]

use super::header::Vtable;
use super::{JobRef, Kind, Prerequisites, Released, Unpublished};
use crate::label::Label;
use crate::route::{Priority, Route};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Fired,
    Cancelled,
}

impl JobRef {
    pub(crate) fn signal(label: Label) -> Self {
        let (vtable, none) = (const { &Vtable::inert::<()>() }, &mut Prerequisites::default());
        // Nothing can hurry it, so no lift needs to visit it.
        let route = Route { priority: Priority::High, ..Route::default() };
        // SAFETY: the vtable is the payload's.
        unsafe { Unpublished::new(Kind::Signal, vtable, label, none, ()) }.held(route)
    }

    /// Only the first call does anything.
    pub(crate) fn end_signal(&self, ending: Ending) -> Released {
        assert_eq!(self.kind(), Kind::Signal);
        if !self.header().state.end() {
            return Released::NotLast;
        }
        if ending == Ending::Cancelled {
            self.request_cancel();
        }
        // SAFETY: being first has given us the hold that the signal started with.
        unsafe { Released::of(self, self.header().state.release_hold()) }
    }
}
