//! The process's one recording: every thread's chunks, within a cap on memory.
//!
//! It runs while any capture is open, and each capture is a window on it. A thread takes the lock
//! only to swap a full chunk for an empty one.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use piecework_core::events::{self, SUPPORTED};

use crate::chunk::Chunk;
use crate::clock::{self, Ticks};
use crate::event::Slot;
use crate::{environment, observer};

/// Large enough that the lock is rare, small enough that many threads fit the smallest cap.
const CHUNK_BYTES: usize = 16 << 10;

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
    match SWITCH.0.load(Relaxed) {
        OFF => None,
        UNDECIDED => decide(),
        generation => Some(generation),
    }
}

/// The time, if a recording is on.
#[cold]
pub(crate) fn now() -> Option<Ticks> {
    current().map(|_| clock::now())
}

#[cold]
fn decide() -> Option<Generation> {
    environment::apply();
    // This fails if a capture has begun, and then leaves its generation in place.
    let now = SWITCH.0.compare_exchange(UNDECIDED, OFF, Relaxed, Relaxed).err();
    now.filter(|&generation| generation != OFF)
}

/// Starts the recording unless it runs already. Each call is paired with a [`close`].
pub(crate) fn open(memory_cap: usize) {
    let mut state = state();
    state.captures += 1;
    if state.store.is_none() {
        state.store = Some(Store::new(memory_cap / CHUNK_BYTES));
        state.generation = state.generation % (UNDECIDED - 1) + 1;
        SWITCH.0.store(state.generation, Relaxed);
        observer::start();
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

/// Takes back `thread`'s chunk, if it has one, and gives it an empty one.
pub(crate) fn next_chunk(generation: Generation, thread: &Arc<Thread>) -> Option<Arc<Chunk>> {
    let reused = with_store(generation, |store| {
        store.retire(thread);
        store.make_room()
    })?;
    // Touching fresh memory is slow, so other threads are not made to wait for it.
    let chunk = reused.unwrap_or_else(|| Arc::new(Chunk::new(CHUNK_BYTES / size_of::<Slot>())));
    let part = Part { thread: Arc::clone(thread), chunk: Arc::clone(&chunk) };
    with_store(generation, |store| store.open.push(part))?;
    Some(chunk)
}

/// Takes back the chunk of a thread that ends.
pub(crate) fn retire(generation: Generation, thread: &Thread) {
    with_store(generation, |store| store.retire(thread));
}

fn with_store<R>(generation: Generation, action: impl FnOnce(&mut Store) -> R) -> Option<R> {
    let mut state = state();
    if state.generation == generation { state.store.as_mut().map(action) } else { None }
}

#[derive(Debug)]
pub(crate) struct Thread {
    /// Counts from 1, in the order in which threads first recorded something.
    pub(crate) number: u32,
    pub(crate) name: Option<String>,
}

/// A chunk and the thread that wrote it.
#[derive(Clone)]
pub(crate) struct Part {
    pub(crate) thread: Arc<Thread>,
    pub(crate) chunk: Arc<Chunk>,
}

/// What the cap has cost.
#[derive(Clone, Copy, Default)]
pub(crate) struct Loss {
    pub(crate) events: usize,
    /// Every event that ended after this is still there.
    pub(crate) until: Ticks,
}

#[derive(Default)]
pub(crate) struct Snapshot {
    /// Each thread's parts are in the order in which it wrote them.
    pub(crate) parts: Vec<Part>,
    pub(crate) loss: Loss,
}

struct Store {
    chunk_limit: usize,
    /// At most one for each thread.
    open: Vec<Part>,
    /// Oldest first, each with the time when it was handed back.
    retired: VecDeque<(Part, Ticks)>,
    loss: Loss,
}

impl Store {
    fn new(chunk_limit: usize) -> Self {
        Self { chunk_limit, open: Vec::new(), retired: VecDeque::new(), loss: Loss::default() }
    }

    fn retire(&mut self, thread: &Thread) {
        if let Some(at) = self.open.iter().position(|part| part.thread.number == thread.number) {
            self.retired.push_back((self.open.swap_remove(at), clock::now()));
        }
    }

    /// Drops the oldest chunks until one more fits, and returns one that can be used again.
    fn make_room(&mut self) -> Option<Arc<Chunk>> {
        let mut oldest = None;
        while self.open.len() + self.retired.len() >= self.chunk_limit
            && let Some((part, until)) = self.retired.pop_front()
        {
            self.loss = Loss { events: self.loss.events + part.chunk.event_count(), until };
            oldest = Some(part.chunk);
        }
        let mut chunk = oldest?;
        // A capture that is being saved may still be reading it.
        Arc::get_mut(&mut chunk)?.clear();
        Some(chunk)
    }

    fn snapshot(&self) -> Snapshot {
        let parts = self.retired.iter().map(|(part, _)| part).chain(&self.open);
        Snapshot { parts: parts.cloned().collect(), loss: self.loss }
    }
}
