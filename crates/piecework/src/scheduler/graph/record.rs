//! A record's layout, its reference count, and its birth.
#![allow(unsafe_code)]

use std::alloc::{Layout, handle_alloc_error};
use std::mem::{ManuallyDrop, needs_drop};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use allocator_api2::alloc::Allocator;

use super::Prerequisites;
use super::dependents::{Dependents, Edge};
use super::state::{Released, Snapshot, State, Watchers};
use super::waits::Waits;
use crate::blocks::Blocks;
use crate::scheduler::{Cancelled, Failure, Label, PoolId};
use crate::sync::{AtomicUsize, UnsafeCell};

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
    const fn of<P: Payload>() -> Self {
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
    const fn inert<P: Copy>() -> Self {
        Self { layout: Layout::new::<P>(), run: |_| Ok(()), drop: None }
    }

    /// The layout of a whole record, and where its payload starts.
    #[inline]
    fn record_layout(&self, edge_count: usize) -> (Layout, usize) {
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
    references: AtomicUsize,
    pub(super) vtable: &'static Vtable,
    pub(super) failure: UnsafeCell<Option<Failure>>,
    pub(super) waits: Waits,
    pool: Option<PoolId>,
    kind: Kind,
    edge_count: u8,
    pub(super) result_links: u8,
    label: Label,
}

/// What a new record is to be.
pub(crate) struct Plan {
    pub(crate) kind: Kind,
    pub(crate) label: Label,
    pub(crate) pool: Option<PoolId>,
    pub(crate) background: bool,
}

#[must_use = "a ready record must be started"]
pub(crate) struct Published {
    pub(crate) record: JobRef,
    /// The holds' reference, if nothing held the record back.
    pub(crate) ready: Option<JobRef>,
}

/// A counted reference to a record.
pub struct JobRef(NonNull<Header>);

// SAFETY: payloads are `Send`, and rules 3 to 7 order every access to the rest of a record.
unsafe impl Send for JobRef {}
// SAFETY: as above.
unsafe impl Sync for JobRef {}

impl JobRef {
    /// Makes a record for a job, and links it behind its prerequisites, which are taken.
    ///
    /// # Safety
    ///
    /// What the payload borrows stays valid until the record has finished or been evicted.
    #[inline]
    pub(crate) unsafe fn with_payload<P: Payload>(
        plan: Plan,
        prerequisites: &mut Prerequisites,
        payload: P,
    ) -> Published {
        let vtable = const { &Vtable::of::<P>() };
        let (header, place) = allocate(vtable, prerequisites.len());
        // SAFETY: the block is new, and was laid out for this vtable and this many edges.
        unsafe {
            place.cast::<P>().write(payload);
            publish(header, vtable, plan, prerequisites)
        }
    }

    pub(crate) fn without_payload(plan: Plan, prerequisites: &mut Prerequisites) -> Published {
        let vtable = const { &Vtable::inert::<()>() };
        let (header, _) = allocate(vtable, prerequisites.len());
        // SAFETY: the block is new, and was laid out for this vtable and this many edges.
        unsafe { publish(header, vtable, plan, prerequisites) }
    }

    /// Makes a record that has one hold, for the caller, and carries `attachment`.
    pub(super) fn held(plan: Plan, attachment: NonNull<()>) -> Self {
        let vtable = const { &Vtable::inert::<NonNull<()>>() };
        let (header, place) = allocate(vtable, 0);
        // SAFETY: the block is new, and was laid out for this vtable.
        unsafe {
            place.cast().write(attachment);
            header.write(Header::new(vtable, plan, 1, &Prerequisites::default()));
        }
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
    /// This is the last reference, and it is not used again.
    unsafe fn free(&mut self) {
        let (layout, _) = self.header().vtable.record_layout(self.header().edge_count.into());
        // SAFETY: nobody else can reach the record. Its claim took the edges and the payload, so
        // freeing runs no user code and frees no other record.
        unsafe {
            self.0.drop_in_place();
            Blocks.deallocate(self.0.cast(), layout);
        }
    }
}

impl Header {
    /// Starts with two references: its maker's and the holds'.
    #[inline]
    fn new(vtable: &'static Vtable, plan: Plan, holds: u32, edges: &Prerequisites) -> Self {
        Self {
            state: State::new(holds, plan.background),
            dependents: Dependents::new(),
            references: AtomicUsize::new(2),
            vtable,
            failure: UnsafeCell::new(None),
            waits: Waits::new(),
            pool: plan.pool,
            kind: plan.kind,
            edge_count: edges.len() as u8,
            result_links: edges.result_links(),
            label: plan.label,
        }
    }
}

/// Returns an uninitialised record and the place for its payload.
#[inline]
fn allocate(vtable: &Vtable, edge_count: usize) -> (NonNull<Header>, NonNull<u8>) {
    let (layout, offset) = vtable.record_layout(edge_count);
    let block = Blocks.allocate(layout).unwrap_or_else(|_| handle_alloc_error(layout));
    // SAFETY: the offset is within the layout.
    (block.cast(), unsafe { block.cast::<u8>().add(offset) })
}

/// # Safety
///
/// `header` came from `allocate` with this vtable and `prerequisites.len()`, and has its payload.
#[inline]
unsafe fn publish(
    header: NonNull<Header>,
    vtable: &'static Vtable,
    plan: Plan,
    prerequisites: &mut Prerequisites,
) -> Published {
    let count = prerequisites.len();
    // SAFETY: the caller's promise.
    unsafe { header.write(Header::new(vtable, plan, count as u32, prerequisites)) };
    let ready = match count {
        0 => Some(JobRef(header)),
        // SAFETY: the header is written, with a hold for each prerequisite.
        _ => unsafe { link(header, prerequisites) },
    };
    Published { record: JobRef(header), ready }
}

/// Writes and links the edges. Returns the holds' reference if every prerequisite had finished.
///
/// # Safety
///
/// The record is not yet shared, and has room and a hold for each prerequisite.
unsafe fn link(header: NonNull<Header>, prerequisites: &mut Prerequisites) -> Option<JobRef> {
    // SAFETY: the edges follow the header.
    let edges = unsafe { header.add(1).cast::<Edge>() };
    let mut finished = 0;
    for (index, prerequisite) in prerequisites.drain().enumerate() {
        let list = NonNull::from(&prerequisite.header().dependents);
        // The record cannot become ready while this edge's hold stands, so the edges that are
        // still to be written are never read. Once the last edge is in its list, the record may
        // run at once and drop that prerequisite; its finisher then keeps it alive to the end of
        // the atomic step that put the edge there, and nothing is touched after that.
        // SAFETY: the caller gives the room and the hold; the edge owns `list`'s record (rule 1).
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
    (finished > 0).then(|| unsafe { JobRef::release_holds(header, finished) }).flatten()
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
            unsafe { self.free() };
        }
    }
}

impl PartialEq for JobRef {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
