//! Making a record, and linking it behind its prerequisites.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;

use super::dependents::{Dependents, Edge};
use super::header::{Header, MOST_REFERENCES, Vtable, payload_at};
use super::state::State;
use super::waits::Waits;
use super::{JobRef, Kind, Payload, Prerequisites};
use crate::label::Label;
use crate::memory;
use crate::route::Route;
use crate::sync::{AtomicU32, UnsafeCell};

/// A record that only its maker knows of, with room for an edge to each of `prerequisites`.
///
/// The generic code that makes one writes its label and payload straight into place. Handing those
/// to shared code by value would copy them, and reading back what was just stored, in pieces of
/// another size, stalls a CPU for longer than all the rest of scheduling takes.
#[must_use = "the record leaks unless it is published"]
pub struct Unpublished<'a> {
    header: NonNull<Header>,
    prerequisites: &'a mut Prerequisites,
}

#[must_use = "a ready record must be started"]
pub(crate) struct Published {
    pub(crate) record: JobRef,
    /// The holds' reference, if nothing held the record back.
    pub(crate) ready: Option<JobRef>,
}

/// References to a new record that were counted before it was shared. Cloning one instead would
/// take an atomic step, on a line that a worker may have already.
#[must_use = "the record leaks unless every one is taken"]
pub struct References {
    record: JobRef,
    count: usize,
}

impl References {
    #[inline(always)]
    pub fn take(&mut self) -> JobRef {
        self.count = self.count.checked_sub(1).expect("each was asked for");
        // SAFETY: `with_references` counted this reference, and it is taken once.
        unsafe { JobRef::from_raw(self.record.as_ptr()) }
    }

    #[inline(always)]
    pub fn into_record(self) -> JobRef {
        debug_assert_eq!(self.count, 0);
        self.record
    }
}

impl<'a> Unpublished<'a> {
    /// # Safety
    ///
    /// What the payload borrows stays valid until the record has finished or been evicted.
    #[inline(always)]
    pub unsafe fn job<P: Payload>(
        label: Label,
        prerequisites: &'a mut Prerequisites,
        payload: P,
    ) -> Self {
        // SAFETY: the vtable is the payload's.
        unsafe { Self::new(Kind::Job, const { &Vtable::of::<P>() }, label, prerequisites, payload) }
    }

    /// # Safety
    ///
    /// `vtable` was made for `P`.
    #[inline(always)]
    pub(super) unsafe fn new<P>(
        kind: Kind,
        vtable: &'static Vtable,
        label: Label,
        prerequisites: &'a mut Prerequisites,
        payload: P,
    ) -> Self {
        let (label, payload) = (ManuallyDrop::new(label), ManuallyDrop::new(payload));
        let edge_count = prerequisites.len();
        let class = vtable.classes[edge_count];
        let block = memory::try_take(class).unwrap_or_else(|| take_block(vtable, edge_count));
        let header = block.cast::<Header>();
        // SAFETY: the block is new, and laid out for this many edges and this payload.
        unsafe {
            header.write(Header {
                state: State::new(0, Route::default()),
                dependents: Dependents::new(),
                references: AtomicU32::new(2),
                vtable,
                failure: UnsafeCell::new(None),
                waits: Waits::new(),
                pool: None,
                thread: prerequisites.thread().filter(|_| kind == Kind::Job),
                class,
                kind,
                edge_count: edge_count as u8,
                result_links: prerequisites.result_links(),
                label: ManuallyDrop::into_inner(label),
            });
            payload_at(header.add(1).cast::<Edge>().add(edge_count).cast()).write(payload);
        }
        Self { header, prerequisites }
    }

    #[inline]
    fn header_mut(&mut self) -> &mut Header {
        // SAFETY: `new` has written all of it, and nobody else knows of it.
        unsafe { self.header.as_mut() }
    }

    #[inline]
    pub fn label_mut(&mut self) -> &mut Label {
        &mut self.header_mut().label
    }

    #[inline]
    pub(crate) fn is_bound(&self) -> bool {
        self.prerequisites.thread().is_some()
    }

    #[inline]
    pub fn prerequisites(&self) -> &[JobRef] {
        self.prerequisites.records()
    }

    /// Has `publish` publish the record, with `count` references besides the one it returns.
    #[inline(always)]
    pub fn with_references(
        mut self,
        count: usize,
        publish: impl FnOnce(Self) -> JobRef,
    ) -> References {
        let has_none_yet = self.header_mut().references.load(Relaxed) == 2;
        assert!(has_none_yet && count < MOST_REFERENCES as usize);
        self.header_mut().references = AtomicU32::new(2 + count as u32);
        let header = self.header;
        let record = publish(self);
        assert!(record.as_ptr() == header);
        References { record, count }
    }

    /// Returns the maker's reference. The other belongs to the holds.
    #[inline]
    fn share(&mut self, holds: u32, route: Route) -> JobRef {
        let header = self.header_mut();
        (header.state, header.pool) = (State::new(holds, route), route.pool);
        // SAFETY: a record starts with two references, and this is called once.
        unsafe { JobRef::from_raw(self.header) }
    }

    /// Shares a record that has no prerequisites, with one hold that the caller owns.
    #[inline]
    pub(super) fn held(mut self, route: Route) -> JobRef {
        assert_eq!(self.prerequisites.len(), 0);
        self.share(1, route)
    }

    /// Links the record behind its prerequisites, which are taken.
    #[inline]
    pub(crate) fn publish(mut self, route: Route) -> Published {
        let holds = self.prerequisites.len() as u32;
        let record = self.share(holds, route);
        let ready = match holds {
            // SAFETY: with no holds, their reference is ours.
            0 => Some(unsafe { JobRef::from_raw(self.header) }),
            _ => self.link(),
        };
        Published { record, ready }
    }

    /// Returns the holds' reference if every prerequisite has finished.
    #[inline]
    fn link(self) -> Option<JobRef> {
        let Self { header, prerequisites } = self;
        // SAFETY: the edges follow the header.
        let edges = unsafe { header.add(1).cast::<Edge>() };
        let mut finished = 0;
        for (index, prerequisite) in prerequisites.drain().enumerate() {
            let list = NonNull::from(&prerequisite.header().dependents);
            // The record cannot become ready while this edge's hold stands, so the edges that are
            // still to be written are never read. Once the last edge is in its list, the record may
            // run at once and drop that prerequisite; but that is after the atomic step that put
            // the edge there, and nothing of it is touched after that.
            // SAFETY: there is room and a hold for each prerequisite, since the list was borrowed
            // all along. The edge owns `list`'s record (rule 1).
            let linked = unsafe {
                edges.add(index).write(Edge {
                    prerequisite: UnsafeCell::new(ManuallyDrop::new(prerequisite)),
                    dependent: header,
                    next: UnsafeCell::new(ptr::null_mut()),
                });
                list.as_ref().push(edges.add(index))
            };
            finished += u32::from(!linked);
        }
        // SAFETY: the holds of the edges that reached no list are still ours.
        (finished > 0).then(|| unsafe { JobRef::release_holds(header, finished) }.ready()).flatten()
    }
}

#[cold]
fn take_block(vtable: &Vtable, edge_count: usize) -> NonNull<u8> {
    memory::take(vtable.record_layout(edge_count))
}
