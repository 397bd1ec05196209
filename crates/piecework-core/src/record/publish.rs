//! Making a record, and linking it behind its prerequisites.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

use super::dependents::{Dependents, Edge, EdgePtr};
use super::header::{Header, Vtable, payload_at};
use super::state::State;
use super::waits::Waits;
use super::{JobRef, Kind, Payload, Prerequisites, Released, WeightedRef};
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
    /// Has the holds' reference, if nothing held the record back.
    pub(crate) released: Released,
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
                state: State::new(0, false, Route::default()),
                dependents: Dependents::new(),
                references: AtomicU32::new(2),
                vtable,
                waits: Waits::new(),
                pool: None,
                thread: prerequisites.thread().filter(|_| kind == Kind::Job),
                class,
                kind,
                edge_count: edge_count as u8,
                result_links: prerequisites.result_links(),
                label: ManuallyDrop::into_inner(label),
                canary: UnsafeCell::new(()),
            });
            payload_at(Header::edges(header).add(edge_count).cast()).write(payload);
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

    /// Has `publish` publish the record, and adds extra references to the one that it returns.
    #[inline(always)]
    pub fn weighted(mut self, publish: impl FnOnce(Self) -> JobRef) -> WeightedRef {
        let (header, references) = (self.header, &mut self.header_mut().references);
        assert!(references.load(Relaxed) == 2);
        *references = AtomicU32::new(2 + u32::from(u8::MAX));
        let record = ManuallyDrop::new(publish(self));
        assert!(record.as_ptr() == header);
        // SAFETY: we have counted them.
        unsafe { WeightedRef::new(ManuallyDrop::into_inner(record), u8::MAX) }
    }

    /// Returns the maker's reference. The other belongs to the holds.
    #[inline]
    fn set_state(&mut self, is_held: bool, route: Route) -> JobRef {
        let state = State::new(self.prerequisites.len(), is_held, route);
        let header = self.header_mut();
        (header.state, header.pool) = (state, route.pool);
        // SAFETY: a record starts with two references, and this is called once.
        unsafe { JobRef::from_raw(self.header) }
    }

    /// Shares a record that has no prerequisites, with one hold that the caller owns.
    #[inline]
    pub(super) fn held(mut self, route: Route) -> JobRef {
        assert_eq!(self.prerequisites.len(), 0);
        self.set_state(true, route)
    }

    /// Links the record behind its prerequisites, which are taken.
    #[inline(always)]
    pub(crate) fn publish(mut self, route: Route) -> Published {
        let record = self.set_state(false, route);
        let Self { header, prerequisites } = self;
        let count = prerequisites.len();
        if count == 0 {
            // SAFETY: with no holds, their reference is ours.
            let released = Released::Ready(unsafe { JobRef::from_raw(header) });
            return Published { record, released };
        }
        for (index, prerequisite) in prerequisites.drain().map(ManuallyDrop::new).enumerate() {
            let edge =
                Edge { prerequisite: UnsafeCell::new(prerequisite), next: UnsafeCell::new(None) };
            // SAFETY: there is room for each, since the list was borrowed all along.
            unsafe { Header::edges(header).add(index).write(edge) };
        }
        let mut late = 0;
        for index in 0..count {
            // SAFETY: the edge is in no list, and owns its prerequisite (rule 1). That may be freed
            // after the atomic step that links the edge, but is not touched after that.
            let is_linked = unsafe {
                let edge = Header::edges(header).add(index).as_ref();
                let list = edge.prerequisite.with(|owned| &(*owned).header().dependents);
                list.push(edge, EdgePtr::new(header, index))
            };
            late |= u8::from(!is_linked) << index;
        }
        let released = match late {
            0 => Released::NotLast,
            // SAFETY: the edges that reached no list are still ours to release.
            _ => unsafe { Released::of(&record, record.header().state.release_late_edges(late)) },
        };
        Published { record, released }
    }
}

#[cold]
fn take_block(vtable: &Vtable, edge_count: usize) -> NonNull<u8> {
    memory::take(vtable.record_layout(edge_count))
}
