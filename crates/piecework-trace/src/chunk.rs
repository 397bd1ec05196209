//! A run of events that one thread appends to while any other may read it.
//!
//! The writer fills slots beyond `len` and then moves `len` past them with a release store. A
//! reader loads `len` with acquire and reads only the slots before it. So it sees whole events, and
//! neither side waits. Slots are written again only after [`Chunk::begin`], which takes `&mut`.
//!
//! All that a chunk knows is in its slots, so one that lies in a file can be read after its process
//! has ended, at whatever instruction that was.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use piecework_core::sync::AtomicU64;

use crate::event::{self, Event, Slot};

pub(crate) type SharedSlot = [AtomicU64; 4];

/// Large enough that a thread seldom needs another, small enough that many threads fit the least cap.
pub(crate) const CHUNK_BYTES: usize = 16 << 10;
pub(crate) const CHUNK_SLOTS: usize = CHUNK_BYTES / size_of::<Slot>();

// The words of the first slot. Events are in the others.
const LEN: usize = 0;
/// Counts what `len` covers, so that dropping a chunk need not read it.
const EVENTS: usize = 1;
const THREAD: usize = 2;
const SEQUENCE: usize = 3;

pub(crate) enum Chunk {
    InMemory(Box<[SharedSlot]>),
    InFile(&'static [SharedSlot]),
}

impl Chunk {
    pub(crate) fn new(slots: usize) -> Self {
        Self::InMemory((0..slots).map(|_| SharedSlot::default()).collect())
    }

    /// Empties it for a thread. `sequence` orders it among that thread's chunks.
    pub(crate) fn begin(&mut self, thread: u32, sequence: u64) {
        let head = &self.slots()[0];
        head[LEN].store(0, Relaxed);
        head[EVENTS].store(0, Relaxed);
        // A file must not show the old events as this thread's.
        head[THREAD].store(thread.into(), Release);
        head[SEQUENCE].store(sequence, Release);
    }

    /// Returns false, having written nothing, if there is no room. Only one thread may append.
    pub(crate) fn append(&self, event: Event, text: &str) -> bool {
        let [head, slots @ ..] = self.slots() else { return false };
        let text_slots = event::pack_text(text);
        let start = head[LEN].load(Relaxed);
        let end = start + 1 + text_slots.len() as u64;
        let Some([first, rest @ ..]) = slots.get(start as usize..end as usize) else {
            return false;
        };
        store(first, event.pack(text));
        rest.iter().zip(text_slots).for_each(|(slot, words)| store(slot, words));
        head[EVENTS].store(head[EVENTS].load(Relaxed) + 1, Relaxed);
        head[LEN].store(end, Release);
        true
    }

    /// The events appended so far, each with its text.
    pub(crate) fn events(&self) -> impl Iterator<Item = (Event, String)> {
        let slots = self.slots();
        let written = slots[1..].iter().take(slots[0][LEN].load(Acquire) as usize);
        let mut slots = written.map(|slot| slot.each_ref().map(|word| word.load(Relaxed)));
        std::iter::from_fn(move || Event::unpack(&mut slots))
    }

    /// Exact once the writer has handed the chunk back.
    pub(crate) fn event_count(&self) -> u64 {
        self.slots()[0][EVENTS].load(Relaxed)
    }

    pub(crate) fn thread(&self) -> u32 {
        self.slots()[0][THREAD].load(Relaxed) as u32
    }

    #[inline]
    pub(crate) fn sequence(&self) -> u64 {
        self.slots()[0][SEQUENCE].load(Relaxed)
    }

    #[inline]
    fn slots(&self) -> &[SharedSlot] {
        match self {
            Self::InMemory(slots) => slots,
            Self::InFile(slots) => slots,
        }
    }
}

pub(crate) fn store(slot: &SharedSlot, words: Slot) {
    for index in 0..words.len() {
        slot[index].store(words[index], Relaxed);
    }
}
