//! A record's layout and its reference count.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::mem::{ManuallyDrop, needs_drop};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::Prerequisites;
use super::dependents::{Dependents, Edge};
use super::state::{Snapshot, State, Watchers};
use super::waits::Waits;
use crate::failure::{Cancelled, Failure};
use crate::label::Label;
use crate::memory::{self, Class, prefetch_record};
use crate::route::{PoolId, Priority, Route, ThreadKey};
use crate::sync::{AtomicU32, UnsafeCell};
use crate::tuning::{NEIGHBOURING_RECORDS, PREFETCH_DISTANCE};

/// Half of the count's range, so that threads which race past it still cannot wrap it round.
const MOST_REFERENCES: u32 = u32::MAX / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Runs a payload.
    Job,
    /// Only waits for its prerequisites.
    Junction,
    /// Work on a thread's stack, such as a loop, that others may help with. Each of them has a hold.
    Region,
    /// Stands for an event outside, and has a hold until then.
    Signal,
}

/// The work of a job, with its arguments.
pub trait Payload: Send {
    /// # Safety
    ///
    /// Called at most once, after the record's prerequisites have finished and before it does.
    unsafe fn run(&mut self) -> Result<(), Cancelled>;
}

/// What the scheduler needs to know of a payload's type.
pub(super) struct Vtable {
    /// These two take the end of the record's edges, where [`payload_at`] starts to look.
    pub(super) run: unsafe fn(NonNull<u8>) -> Result<(), Cancelled>,
    pub(super) drop: Option<unsafe fn(NonNull<u8>)>,
    layout: Layout,
    /// The class of a record's block, for each count of edges.
    pub(super) classes: [Option<Class>; Prerequisites::CAPACITY + 1],
}

impl Vtable {
    pub(super) const fn of<P: Payload>() -> Self {
        /// # Safety
        ///
        /// The record has a live `P` that the caller owns, and `Payload::run` may be called.
        unsafe fn run<P: Payload>(end_of_edges: NonNull<u8>) -> Result<(), Cancelled> {
            // SAFETY: the caller's promise.
            unsafe { payload_at::<P>(end_of_edges).as_mut().run() }
        }

        Self { run: run::<P>, ..Self::inert::<P>() }
    }

    /// For a payload that is only looked at.
    pub(super) const fn inert<P>() -> Self {
        /// # Safety
        ///
        /// The record has a live `P` that the caller owns, and that is not used again.
        unsafe fn drop<P>(end_of_edges: NonNull<u8>) {
            // SAFETY: the caller's promise.
            unsafe { payload_at::<P>(end_of_edges).drop_in_place() }
        }

        let drop = if needs_drop::<P>() { Some(drop::<P> as unsafe fn(_)) } else { None };
        let mut vtable =
            Self { run: |_| Ok(()), drop, layout: Layout::new::<P>(), classes: [None; _] };
        let mut edge_count = 0;
        while edge_count < vtable.classes.len() {
            vtable.classes[edge_count] = Class::of(vtable.record_layout(edge_count));
            edge_count += 1;
        }
        vtable
    }

    pub(super) const fn record_layout(&self, edge_count: usize) -> Layout {
        let align = self.layout.align();
        let offset = (size_of::<Header>() + edge_count * size_of::<Edge>()).next_multiple_of(align);
        let align = if align > align_of::<Header>() { align } else { align_of::<Header>() };
        match Layout::from_size_align(offset + self.layout.size(), align) {
            Ok(layout) => layout,
            Err(_) => panic!("this job's arguments are too large for the address space"),
        }
    }
}

/// # Safety
///
/// The record was laid out for a `P`.
#[inline(always)]
pub(super) unsafe fn payload_at<P>(end_of_edges: NonNull<u8>) -> NonNull<P> {
    let padding = match align_of::<P>() {
        align if align <= align_of::<Edge>() => 0,
        align => end_of_edges.addr().get().wrapping_neg() % align,
    };
    // SAFETY: the block is as aligned as `P`, so `record_layout` left the same padding.
    unsafe { end_of_edges.add(padding).cast() }
}

/// What runs on every job comes first, within one cache line. An `EdgePtr` needs the alignment.
#[repr(C, align(16))]
pub(super) struct Header {
    pub(super) state: State,
    pub(super) dependents: Dependents,
    pub(super) vtable: &'static Vtable,
    pub(super) waits: Waits,
    pub(super) references: AtomicU32,
    pub(super) pool: Option<PoolId>,
    pub(super) thread: Option<ThreadKey>,
    pub(super) class: Option<Class>,
    pub(super) kind: Kind,
    pub(super) edge_count: u8,
    pub(super) result_links: u8,
    pub(super) label: Label,
    /// Takes no room. It shows a model that a use comes before the record is freed.
    pub(super) canary: UnsafeCell<()>,
}

impl Header {
    /// # Safety
    ///
    /// `header` is that of a record's block.
    #[inline(always)]
    pub(super) unsafe fn edges(header: NonNull<Self>) -> NonNull<Edge> {
        // SAFETY: the edges follow the header.
        unsafe { header.add(1).cast() }
    }
}

/// A counted reference to a record.
pub struct JobRef(NonNull<Header>);

// SAFETY: payloads are `Send`, and rules 3 to 6 order every access to the rest of a record.
unsafe impl Send for JobRef {}
// SAFETY: as above.
unsafe impl Sync for JobRef {}

impl JobRef {
    /// # Safety
    ///
    /// The caller owns a reference to the record, and gives it up.
    #[inline]
    pub(super) unsafe fn from_raw(header: NonNull<Header>) -> Self {
        Self(header)
    }

    #[inline]
    pub(super) fn as_ptr(&self) -> NonNull<Header> {
        self.0
    }

    #[inline]
    pub(super) fn header(&self) -> &Header {
        // SAFETY: rule 1.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub(super) fn edges(&self) -> &[Edge] {
        let count = self.header().edge_count.into();
        // SAFETY: `publish` wrote that many edges after the header, and rule 1 keeps them alive.
        unsafe { NonNull::slice_from_raw_parts(Header::edges(self.0), count).as_ref() }
    }

    #[inline]
    pub(super) fn end_of_edges(&self) -> NonNull<u8> {
        // SAFETY: the block has room for the header and that many edges.
        unsafe { Header::edges(self.0).add(self.header().edge_count.into()).cast() }
    }

    /// Tells live records apart.
    #[inline]
    pub fn address(&self) -> usize {
        self.0.addr().get()
    }

    /// Each job of a chain names only the next. But if this record lies just after `previous`, they
    /// were made in a row, and the rest of the chain and its dependents lie further on.
    #[inline]
    pub(crate) fn prefetch_chain(&self, previous: &Self) {
        let stride = self.address().wrapping_sub(previous.address());
        if stride <= NEIGHBOURING_RECORDS {
            let ahead = stride * PREFETCH_DISTANCE;
            prefetch_record(self.address().wrapping_add(ahead));
            if let Some(dependent) = self.header().dependents.newest_address() {
                prefetch_record(dependent.wrapping_add(ahead));
            }
        }
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.header().kind
    }

    #[inline]
    pub fn label(&self) -> &Label {
        &self.header().label
    }

    #[inline]
    pub(crate) fn pool(&self) -> Option<PoolId> {
        self.header().pool
    }

    #[inline]
    pub(crate) fn state(&self) -> Snapshot {
        self.header().state.load()
    }

    #[inline]
    pub(crate) fn route(&self) -> Route {
        self.state().route(self.pool(), self.header().thread)
    }

    /// Whether a job on `route` can follow this record with no change to either.
    #[inline]
    pub(crate) fn is_on(&self, route: Route) -> bool {
        self.pool() == route.pool && self.state().is_on(route)
    }

    /// The thread of its route. For most records this reads nothing that other threads write.
    #[inline]
    pub(crate) fn thread(&self) -> Option<ThreadKey> {
        self.header().thread.and_then(|_| self.route().thread)
    }

    /// Whether the caller's `count` references are all. If so, it has acquired what the others did.
    #[inline]
    pub(super) fn has_references(&self, count: u32) -> bool {
        self.header().references.load(Acquire) == count
    }

    #[inline]
    pub fn is_finished(&self) -> bool {
        self.outcome().is_some()
    }

    /// How the record ended, if it has.
    #[inline]
    pub fn outcome(&self) -> Option<Result<(), &Failure>> {
        self.header().canary.with(|_| self.header().dependents.outcome())
    }

    /// Whether a thread that took this record from a queue would find something to do.
    #[inline]
    pub(crate) fn offers_work(&self) -> bool {
        match self.kind() {
            Kind::Region => self.state().is_held(),
            Kind::Job | Kind::Junction | Kind::Signal => self.state().is_ready(),
        }
    }

    /// Has `watchers` told when the record becomes ready, or when its body starts to wait.
    pub(crate) fn watch(&self, watchers: Watchers) -> Snapshot {
        self.header().state.watch(watchers)
    }

    /// Has `watchers` told of the finish too. Returns false if the record has finished already.
    pub(crate) fn watch_finish(&self, watchers: Watchers) -> bool {
        self.watch(watchers);
        self.header().dependents.mark_awaited()
    }

    /// Returns whether this call was the first.
    pub(crate) fn request_cancel(&self) -> bool {
        self.header().state.cancel()
    }

    /// Whether the job is cancelled, for its body to act on. If so, the job will end as cancelled.
    #[inline]
    pub(crate) fn tell_if_cancelled(&self) -> bool {
        let state = self.state();
        if state.is_cancelled() && !state.was_told_to_stop() {
            self.header().state.tell_to_stop();
        }
        state.is_cancelled()
    }

    /// Cancels a job that its thread will not run.
    pub(crate) fn mark_abandoned(&self) {
        self.header().state.abandon();
    }

    /// Returns whether this call raised the record to `priority`.
    pub(crate) fn lift(&self, priority: Priority) -> bool {
        self.route().priority < priority && self.header().state.lift(priority)
    }

    /// # Safety
    ///
    /// The caller owns that many references to the record, and gives them up.
    #[inline]
    pub(super) unsafe fn drop_references(header: NonNull<Header>, count: u32) {
        let record = ManuallyDrop::new(Self(header));
        // Nobody can clone the only references while they are being dropped, so a load will do.
        if record.has_references(count)
            || record.header().references.fetch_sub(count, AcqRel) == count
        {
            // SAFETY: they are the last, and have acquired what the others did.
            unsafe { Self::free(header) };
        }
    }

    /// # Safety
    ///
    /// The caller has the last reference, and does not use it again.
    #[inline(never)]
    unsafe fn free(header: NonNull<Header>) {
        // SAFETY: the caller's reference keeps it alive so far.
        let Header { class, dependents, label, .. } = unsafe { header.as_ref() };
        let owns_more = label.owns_memory() || dependents.outcome().is_some_and(|end| end.is_err());
        // SAFETY: nobody else can reach the record. The block was taken for that class.
        unsafe {
            match *class {
                Some(class) if !owns_more => memory::give_of_class(header.cast(), class),
                _ => Self::drop_and_free(header),
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Self::free`].
    #[cold]
    #[inline(never)]
    unsafe fn drop_and_free(header: NonNull<Header>) {
        // SAFETY: the caller's reference keeps it alive so far.
        let &Header { vtable, edge_count, .. } = unsafe { header.as_ref() };
        // SAFETY: nobody else can reach the record. Its claim took the edges and the payload, so
        // freeing runs no user code and frees no other record. The block was taken with this layout.
        unsafe {
            header.as_ref().dependents.drop_failure();
            header.drop_in_place();
            memory::give(header.cast(), vtable.record_layout(edge_count.into()));
        }
    }
}

impl Clone for JobRef {
    #[inline]
    fn clone(&self) -> Self {
        // Only leaked handles can count this high, and wrapping round would free a live record.
        if self.header().references.fetch_add(1, Relaxed) > MOST_REFERENCES {
            std::process::abort();
        }
        Self(self.0)
    }
}

impl Drop for JobRef {
    /// It passes the pointer on by value. Were its own address taken, whatever holds it would have to
    /// live in memory, and a job that is being put together would be copied for each option.
    #[inline(always)]
    fn drop(&mut self) {
        /// # Safety
        ///
        /// The caller gives up a reference.
        #[inline(never)]
        unsafe fn drop_one(header: NonNull<Header>) {
            // SAFETY: the caller's promise.
            unsafe { JobRef::drop_references(header, 1) }
        }

        // SAFETY: this is one.
        unsafe { drop_one(self.0) }
    }
}

impl PartialEq for JobRef {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
