//! The process's one recording: whether it is on, and the lock around its store.
//!
//! It runs while any capture is open, and each capture is a window on it. A thread takes the lock
//! only to swap a full chunk for an empty one.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use piecework_core::events::{self, SUPPORTED};

use crate::chunk::{CHUNK_SLOTS, Chunk};
use crate::clock::{self, Ticks};
use crate::journal::Journal;
use crate::site::{Site, SiteId};
use crate::store::{Snapshot, Store};

/// Tells a recording from the ones before it, whose chunks some threads may still hold.
pub(crate) type Generation = u32;
const OFF: Generation = 0;
/// The first job to be made reads the environment, so the library needs no call to set it up.
const UNDECIDED: Generation = Generation::MAX;

/// Every job reads this. It has cache lines to itself, so that no neighbour's writes evict it.
#[repr(align(128))]
struct Switch(AtomicU32);

/// Only a hint, hence relaxed: whatever matters is checked again under the lock.
static SWITCH: Switch = Switch(AtomicU32::new(UNDECIDED));
static STATE: Mutex<State> = Mutex::new(State { captures: 0, generation: OFF, store: None });
/// Whether the store is that of a parent process.
static IS_DISOWNED: AtomicBool = AtomicBool::new(false);

struct State {
    captures: usize,
    generation: Generation,
    store: Option<Store>,
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The one branch that a call costs while nothing is recorded.
#[inline(always)]
pub(crate) fn may_be_on() -> bool {
    SUPPORTED && SWITCH.0.load(Relaxed) != OFF
}

/// The recording that is running, if any.
#[inline]
pub(crate) fn current() -> Option<Generation> {
    Some(SWITCH.0.load(Relaxed)).filter(|&generation| !matches!(generation, OFF | UNDECIDED))
}

/// The time, if a recording is on.
#[cold]
pub(crate) fn now() -> Option<Ticks> {
    current().map(|_| clock::now())
}

#[inline]
pub(crate) fn is_undecided() -> bool {
    SWITCH.0.load(Relaxed) == UNDECIDED
}

/// Notes that the environment has been read.
pub(crate) fn stay_off() {
    // This fails if a capture has begun, and then leaves its generation in place.
    let _ = SWITCH.0.compare_exchange(UNDECIDED, OFF, Relaxed, Relaxed);
}

/// Starts the recording unless it runs already. Each call is paired with a [`close`].
pub(crate) fn open(memory_cap: usize, journal: Option<Journal>, start_observing: fn()) {
    let mut state = state();
    state.captures += 1;
    if IS_DISOWNED.swap(false, Relaxed) || state.store.is_none() {
        state.store = Some(Store::new(memory_cap, journal));
        state.generation = state.generation % (UNDECIDED - 1) + 1;
        SWITCH.0.store(state.generation, Relaxed);
        start_observing();
    }
}

/// Stops the recording if no other capture needs it, and returns what it holds.
pub(crate) fn close() -> Snapshot {
    let mut state = state();
    let snapshot = state.store.as_ref().map(Store::snapshot).unwrap_or_default();
    state.captures -= 1;
    if state.captures == 0 {
        SWITCH.0.store(OFF, Relaxed);
        events::stop_observing();
        state.store = None;
    }
    snapshot
}

/// Stops recording in a forked child, which may not take a lock.
pub(crate) extern "C" fn disown() {
    IS_DISOWNED.store(true, Relaxed);
    SWITCH.0.store(OFF, Relaxed);
    events::stop_observing();
}

/// Whether this is a forked child, and the recording its parent's.
pub(crate) fn is_disowned() -> bool {
    IS_DISOWNED.load(Relaxed)
}

/// Takes back `thread`'s chunk, if it has one, and gives it an empty one.
pub(crate) fn next_chunk(generation: Generation, thread: u32) -> Option<Arc<Chunk>> {
    let at_hand = with_store(generation, |store| {
        store.retire(thread);
        store.make_room()
    })?;
    // Touching fresh memory is slow, so other threads are not made to wait for it.
    let chunk = at_hand.unwrap_or_else(|| Chunk::new(CHUNK_SLOTS));
    with_store(generation, |store| store.open(chunk, thread))
}

/// Takes back the chunk of a thread that ends.
pub(crate) fn retire(generation: Generation, thread: u32) {
    with_store(generation, |store| store.retire(thread));
}

pub(crate) fn site_id(generation: Generation, site: Site) -> Option<SiteId> {
    with_store(generation, |store| store.site_id(site))?
}

fn with_store<R>(generation: Generation, action: impl FnOnce(&mut Store) -> R) -> Option<R> {
    let mut state = state();
    if state.generation == generation { state.store.as_mut().map(action) } else { None }
}
