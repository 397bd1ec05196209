//! A run of events that one thread appends to while any other may read it.
//!
//! The writer fills slots beyond `len` and then moves `len` past them with a release store. A
//! reader loads `len` with acquire and reads only the slots before it. So it sees whole events, and
//! neither side waits. Slots are written again only through [`Chunk::clear`], which takes `&mut`.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use piecework_core::sync::{AtomicU64, AtomicUsize};

use crate::event::{self, Event, Slot};

/// Aligned so that two threads' `len` never share a cache line.
#[repr(align(128))]
pub(crate) struct Chunk {
    len: AtomicUsize,
    /// Counts what `len` covers, so that dropping a chunk need not read it.
    events: AtomicUsize,
    slots: Box<[[AtomicU64; 4]]>,
}

impl Chunk {
    pub(crate) fn new(slots: usize) -> Self {
        let slots = (0..slots).map(|_| [0; 4].map(AtomicU64::new)).collect();
        Self { len: AtomicUsize::new(0), events: AtomicUsize::new(0), slots }
    }

    /// Returns false, having written nothing, if there is no room. Only one thread may append.
    #[inline]
    pub(crate) fn append(&self, event: Event, text: &str) -> bool {
        let text_slots = event::pack_text(text);
        let start = self.len.load(Relaxed);
        let end = start + 1 + text_slots.len();
        let Some([head, rest @ ..]) = self.slots.get(start..end) else { return false };
        store(head, event.pack(text));
        rest.iter().zip(text_slots).for_each(|(slot, words)| store(slot, words));
        self.events.store(self.events.load(Relaxed) + 1, Relaxed);
        self.len.store(end, Release);
        true
    }

    /// The events appended so far, each with its text.
    pub(crate) fn events(&self) -> impl Iterator<Item = (Event, String)> {
        let written = &self.slots[..self.len.load(Acquire)];
        let mut slots = written.iter().map(|slot| slot.each_ref().map(|word| word.load(Relaxed)));
        std::iter::from_fn(move || Event::unpack(&mut slots))
    }

    /// Exact once the writer has handed the chunk back.
    pub(crate) fn event_count(&self) -> usize {
        self.events.load(Relaxed)
    }

    pub(crate) fn clear(&mut self) {
        self.len = AtomicUsize::new(0);
        self.events = AtomicUsize::new(0);
    }
}

#[inline]
fn store(slot: &[AtomicU64; 4], words: Slot) {
    slot.iter().zip(words).for_each(|(cell, word)| cell.store(word, Relaxed));
}
