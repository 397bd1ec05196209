//! A record's layout and its reference count.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::mem::needs_drop;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::dependents::{Dependents, Edge};
use super::state::{Released, Snapshot, State, Watchers};
use super::waits::Waits;
use crate::blocks::{self, Class, PREFETCH_DISTANCE, prefetch};
use crate::scheduler::{Cancelled, Failure, Label, PoolId};
use crate::sync::{AtomicUsize, UnsafeCell};

/// Records that are at most this many bytes apart were most likely made one after the other.
const NEIGHBOURS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Runs a payload.
    Job,
    /// Only waits for its prerequisites.
    Junction,
    /// A parallel loop that other threads may join. Each of its threads has a hold.
    Loop,
}

/// The work of a job, with its arguments.
pub(crate) trait Payload: Send {
    /// # Safety
    ///
    /// Called at most once, after the record's prerequisites have finished and before it does.
    unsafe fn run(&mut self) -> Result<(), Cancelled>;
}

/// What the scheduler needs to know of a payload's type.
pub(super) struct Vtable {
    layout: Layout,
    pub(super) run: unsafe fn(NonNull<u8>) -> Result<(), Cancelled>,
    pub(super) drop: Option<unsafe fn(NonNull<u8>)>,
}

impl Vtable {
    pub(super) const fn of<P: Payload>() -> Self {
        /// # Safety
        ///
        /// `payload` is a live `P` that the caller owns, and `Payload::run` may be called.
        unsafe fn run<P: Payload>(payload: NonNull<u8>) -> Result<(), Cancelled> {
            // SAFETY: the caller's promise.
            unsafe { payload.cast::<P>().as_mut().run() }
        }

        /// # Safety
        ///
        /// `payload` is a live `P` that the caller owns, and is not used again.
        unsafe fn drop<P>(payload: NonNull<u8>) {
            // SAFETY: the caller's promise.
            unsafe { payload.cast::<P>().drop_in_place() }
        }

        let drop = if needs_drop::<P>() { Some(drop::<P> as unsafe fn(_)) } else { None };
        Self { layout: Layout::new::<P>(), run: run::<P>, drop }
    }

    /// For a payload that is only looked at.
    pub(super) const fn inert<P: Copy>() -> Self {
        Self { layout: Layout::new::<P>(), run: |_| Ok(()), drop: None }
    }

    /// The layout of a whole record, and where its payload starts.
    #[inline]
    pub(super) fn record_layout(&self, edge_count: usize) -> (Layout, usize) {
        let offset = size_of::<Header>() + edge_count * size_of::<Edge>();
        let align = self.layout.align().max(align_of::<Header>());
        let offset = (offset + align - 1) & !(align - 1);
        // SAFETY: the larger of two alignments is one, and rustc rejects types that come anywhere
        // near the limit on a layout's size.
        (unsafe { Layout::from_size_align_unchecked(offset + self.layout.size(), align) }, offset)
    }
}

/// What runs on every job comes first, within one cache line.
#[repr(C)]
pub(super) struct Header {
    pub(super) state: State,
    pub(super) dependents: Dependents,
    pub(super) references: AtomicUsize,
    pub(super) vtable: &'static Vtable,
    pub(super) failure: UnsafeCell<Option<Failure>>,
    pub(super) waits: Waits,
    pub(super) pool: Option<PoolId>,
    pub(super) class: Option<Class>,
    pub(super) kind: Kind,
    pub(super) edge_count: u8,
    pub(super) result_links: u8,
    pub(super) label: Label,
}

/// A counted reference to a record.
pub struct JobRef(NonNull<Header>);

// SAFETY: payloads are `Send`, and rules 3 to 7 order every access to the rest of a record.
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

    /// Releases holds. Returns their reference if they were the last.
    ///
    /// # Safety
    ///
    /// The caller owns that many holds on the record.
    #[inline]
    pub(super) unsafe fn release_holds(header: NonNull<Header>, holds: u32) -> Option<Self> {
        // SAFETY: the holds keep the record alive (rule 1) up to the atomic step that gives them
        // up. The reference covers the atomic word alone, which may be freed during the call.
        let state = unsafe { &(*header.as_ptr()).state };
        match state.release(holds) {
            Released::Last => Some(Self(header)),
            Released::StillHeld => None,
        }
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
        unsafe { NonNull::slice_from_raw_parts(self.0.add(1).cast(), count).as_ref() }
    }

    #[inline]
    pub(super) fn payload(&self) -> NonNull<u8> {
        let (_, offset) = self.header().vtable.record_layout(self.header().edge_count.into());
        // SAFETY: the offset is within the block, which was allocated with the same layout.
        unsafe { self.0.cast::<u8>().add(offset) }
    }

    /// Tells live records apart.
    #[inline]
    pub(crate) fn address(&self) -> usize {
        self.0.addr().get()
    }

    /// Each job of a chain names only the next. But if this record lies just after `previous`, they
    /// were made in a row, and the rest of the chain and its dependents lie further on.
    #[inline]
    pub(crate) fn prefetch_chain(&self, previous: &Self) {
        let stride = self.address().wrapping_sub(previous.address());
        if stride <= NEIGHBOURS {
            let ahead = stride * PREFETCH_DISTANCE;
            prefetch(self.address().wrapping_add(ahead));
            if let Some(edge) = self.header().dependents.newest_address() {
                prefetch(edge.wrapping_add(ahead).wrapping_sub(size_of::<Header>()));
                prefetch(edge.wrapping_add(ahead));
            }
        }
    }

    #[inline]
    pub(crate) fn kind(&self) -> Kind {
        self.header().kind
    }

    #[inline]
    pub(crate) fn label(&self) -> &Label {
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
    pub(crate) fn is_finished(&self) -> bool {
        self.header().dependents.is_closed()
    }

    /// How the record ended, if it has.
    #[inline]
    pub(crate) fn outcome(&self) -> Option<Result<(), &Failure>> {
        self.is_finished().then(|| {
            // SAFETY: rule 5.
            self.header().failure.with(|failure| unsafe { &*failure }).as_ref().map_or(Ok(()), Err)
        })
    }

    /// Whether a thread that took this record from a queue would find something to do.
    #[inline]
    pub(crate) fn offers_work(&self) -> bool {
        match self.kind() {
            Kind::Loop => self.state().is_held(),
            Kind::Job | Kind::Junction => self.state().is_ready(),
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

    /// Returns whether this call took the record out of the background.
    pub(crate) fn leave_background(&self) -> bool {
        self.state().is_background() && self.header().state.lift()
    }

    /// # Safety
    ///
    /// The caller has the last reference, and does not use it again.
    #[inline(never)]
    unsafe fn free(header: NonNull<Header>) {
        // SAFETY: the caller's reference keeps it alive so far.
        let &Header { vtable, edge_count, class, .. } = unsafe { header.as_ref() };
        // SAFETY: nobody else can reach the record. Its claim took the edges and the payload, so
        // freeing runs no user code and frees no other record. The block was taken with this layout.
        unsafe {
            header.drop_in_place();
            blocks::give(header.cast(), class, || vtable.record_layout(edge_count.into()).0);
        }
    }
}

impl Clone for JobRef {
    #[inline]
    fn clone(&self) -> Self {
        // Only leaked handles can count this high, and wrapping round would free a live record.
        if self.header().references.fetch_add(1, Relaxed) > isize::MAX as usize {
            std::process::abort();
        }
        Self(self.0)
    }
}

impl Drop for JobRef {
    #[inline]
    fn drop(&mut self) {
        let references = &self.header().references;
        // The only reference cannot be cloned while it is being dropped, so a load will do.
        if references.load(Acquire) == 1 || references.fetch_sub(1, AcqRel) == 1 {
            // SAFETY: it is the last, and has acquired what the others did.
            unsafe { Self::free(self.0) };
        }
    }
}

impl PartialEq for JobRef {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
