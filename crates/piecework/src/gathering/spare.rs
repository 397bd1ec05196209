//! The parts of plain gathers, which have no cell to be kept in, between one job and the next.
//!
//! There is one list for the process, since a job that gathers may run on any thread. A set of parts
//! goes to the next job with the same type and size of gather, and about the same length.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};

use allocator_api2::boxed::Box;
use piecework_core::memory::Pooled;
use piecework_core::tuning::{
    MOST_SPARE_BYTES, MOST_SPARE_BYTES_AT_FIRST, MOST_SPARE_SETS, SMALL_SPARE_BYTES, SPARE_PATIENCE,
};

use super::{Gather, Parts};

/// A gather whose memory can serve a value of its type with other lifetimes.
///
/// # Safety
///
/// If `can_vacate` is true, then a value that has been vacated holds nothing that depends on a
/// lifetime in the type, and its destructor runs no code but std's and this crate's.
pub(crate) unsafe trait Vacant: Gather {
    fn can_vacate() -> bool {
        true
    }

    fn vacate(&mut self) {
        self.reset();
    }
}

/// Proves that `G` is [`Vacant`], and names it without its lifetimes.
#[derive(Debug)]
pub struct SpareKey<G> {
    type_id: TypeId,
    vacate: fn(&mut G),
}

impl<G> SpareKey<G> {
    #[inline]
    pub(crate) fn new() -> Option<Self>
    where
        G: Vacant,
    {
        G::can_vacate().then(|| Self { type_id: typeid::of::<G>(), vacate: G::vacate })
    }

    fn kind(&self, whole: &G, calls: usize) -> Kind
    where
        G: Gather,
    {
        (self.type_id, whole.__part_bytes(), calls.checked_ilog2())
    }
}

/// The type of a gather, the size of an empty one, and the magnitude of its job's length.
type Kind = (TypeId, usize, Option<u32>);

/// A boxed `Parts` of the type that `kind` names, all of them vacant.
struct Set {
    kind: Kind,
    parts: NonNull<()>,
    free: unsafe fn(NonNull<()>),
    bytes: usize,
    /// [`Spares::returns`], when it came.
    since: u64,
}

// SAFETY: it owns its parts, and a gather is `Send`.
unsafe impl Send for Set {}

impl Drop for Set {
    fn drop(&mut self) {
        // SAFETY: `free` is for the parts' type. They are vacant, so no lifetime matters to them.
        unsafe { (self.free)(self.parts) }
    }
}

/// # Safety
///
/// `parts` is the pointer of a [`Set`] of `G`, but for lifetimes, and is not used again.
unsafe fn unbox<G>(parts: NonNull<()>) -> Parts<G> {
    // SAFETY: the caller's promise.
    Box::into_inner(unsafe { Box::from_raw_in(parts.cast().as_ptr(), Pooled) })
}

struct Spares {
    /// The oldest first.
    sets: Vec<Set>,
    bytes: usize,
    returns: u64,
}

/// It is std's lock even in a model, which has no statics.
fn spares() -> MutexGuard<'static, Spares> {
    static SPARES: Mutex<Spares> = Mutex::new(Spares { sets: Vec::new(), bytes: 0, returns: 0 });
    SPARES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Spares {
    fn remove(&mut self, position: usize) -> Set {
        self.bytes -= self.sets[position].bytes;
        self.sets.remove(position)
    }

    fn take(&mut self, kind: Kind) -> Option<Set> {
        self.sets.iter().rposition(|set| set.kind == kind).map(|latest| self.remove(latest))
    }

    fn add(&mut self, mut set: Set) {
        self.returns += 1;
        self.bytes += set.bytes;
        set.since = self.returns;
        self.sets.push(set);
        while let Some(position) = self.surplus() {
            self.remove(position);
        }
    }

    fn surplus(&self) -> Option<usize> {
        if self.sets.len() > MOST_SPARE_SETS || self.bytes > MOST_SPARE_BYTES {
            return Some(0);
        }
        let mut unused =
            self.sets.iter().take_while(|set| self.returns - set.since > SPARE_PATIENCE);
        unused.position(|set| set.bytes > SMALL_SPARE_BYTES)
    }
}

impl<G: Gather> Parts<G> {
    /// The parts that an earlier job of about as many `calls` has left, if any.
    pub(crate) fn take_spare(whole: &G, calls: usize) -> Option<Self> {
        let kind = G::__spare_key()?.kind(whole, calls);
        let set = ManuallyDrop::new(spares().take(kind)?);
        // SAFETY: the set is of this type but for lifetimes, which vacant parts do not depend on.
        Some(unsafe { unbox(set.parts) })
    }

    /// Leaves the parts for a later job, if their type allows it. `were_spare` says whether they
    /// came from an earlier one.
    pub(crate) fn leave_spare(mut self, whole: &G, calls: usize, were_spare: bool) {
        let Some(key) = G::__spare_key() else { return };
        self.iter_mut().for_each(key.vacate);
        let mut bytes = self.held;
        if bytes > if were_spare { MOST_SPARE_BYTES } else { MOST_SPARE_BYTES_AT_FIRST } {
            (self, bytes) = (Self::default(), 0);
        }
        let parts = NonNull::from(Box::leak(Box::new_in(self, Pooled))).cast();
        // SAFETY: only the set's destructor calls it, with its own pointer.
        let free = |parts| drop(unsafe { unbox::<G>(parts) });
        spares().add(Set { kind: key.kind(whole, calls), parts, free, bytes, since: 0 });
    }
}
