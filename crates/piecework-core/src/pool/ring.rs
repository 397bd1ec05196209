//! The slots of a [queue](super::queue), which knows who may use which.
#![allow(unsafe_code)]

use std::mem::{ManuallyDrop, MaybeUninit};
use std::sync::Arc;

use crate::record::JobRef;
use crate::sync::UnsafeCell;

/// The positions of a queue's oldest entry and of its next. They count for ever, and wrap round.
#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub(super) head: u32,
    pub(super) tail: u32,
}

impl Ends {
    /// The tail is the upper half, so adding to it never carries into the head.
    #[inline]
    pub(super) fn pack(self) -> u64 {
        u64::from(self.tail) << 32 | u64::from(self.head)
    }

    #[inline]
    pub(super) fn unpack(word: u64) -> Self {
        Self { head: word as u32, tail: (word >> 32) as u32 }
    }

    #[inline]
    pub(super) fn len(self) -> u32 {
        self.tail.wrapping_sub(self.head)
    }

    #[inline]
    pub(super) fn positions(self) -> impl Iterator<Item = u32> {
        (0..self.len()).map(move |offset| self.head.wrapping_add(offset))
    }
}

type Slot = UnsafeCell<MaybeUninit<JobRef>>;

/// A power of two of slots. Clones share them, and dropping the last drops no entry.
#[derive(Clone)]
pub(super) struct Ring(Arc<[Slot]>);

// SAFETY: entries are `Send`, and every use of a slot is unsafe and says how it is ordered.
unsafe impl Send for Ring {}

impl Ring {
    pub(super) fn new(capacity: u32) -> Self {
        assert!(capacity.is_power_of_two());
        Self((0..capacity).map(|_| UnsafeCell::new(MaybeUninit::uninit())).collect())
    }

    /// The entries' records alone would fill 128 GiB before positions ran out. A job is half
    /// scheduled by then, so it ends as running out of memory does.
    pub(super) fn capacity_for(entries: u64) -> u32 {
        entries
            .next_power_of_two()
            .try_into()
            .unwrap_or_else(|_| std::alloc::handle_alloc_error(std::alloc::Layout::new::<Slot>()))
    }

    #[inline]
    pub(super) fn capacity(&self) -> u32 {
        self.0.len() as u32
    }

    #[inline]
    fn slot(&self, position: u32) -> &Slot {
        // SAFETY: there is at least one slot, and the mask keeps the index below their number.
        unsafe { self.0.get_unchecked(position as usize & (self.0.len() - 1)) }
    }

    /// # Safety
    ///
    /// No other thread is using the slot.
    #[inline]
    pub(super) unsafe fn put(&self, position: u32, record: JobRef) {
        // SAFETY: the caller's promise.
        self.slot(position).with_mut(|slot| unsafe { slot.write(MaybeUninit::new(record)) });
    }

    /// # Safety
    ///
    /// The slot has held an entry, and no other thread is writing it.
    #[inline]
    unsafe fn peek(&self, position: u32) -> ManuallyDrop<JobRef> {
        // SAFETY: the caller's promise.
        ManuallyDrop::new(self.slot(position).with(|slot| unsafe { (*slot).assume_init_read() }))
    }

    /// # Safety
    ///
    /// The caller owns the slot's entry, and does not take it again.
    #[inline]
    pub(super) unsafe fn take(&self, position: u32) -> JobRef {
        // SAFETY: the caller's promise.
        ManuallyDrop::into_inner(unsafe { self.peek(position) })
    }

    /// Returns whether it was dropped.
    ///
    /// # Safety
    ///
    /// The caller owns the slot's entry.
    #[inline]
    pub(super) unsafe fn drop_if_stale(&self, position: u32) -> bool {
        // SAFETY: the caller's promise.
        let record = unsafe { self.peek(position) };
        (!record.offers_work()).then(|| drop(ManuallyDrop::into_inner(record))).is_some()
    }

    /// Drops the stale entries, and closes up the rest towards the head.
    ///
    /// # Safety
    ///
    /// The caller owns the entries between `ends`, and no other thread is using a slot.
    pub(super) unsafe fn drop_stale(&self, ends: &mut Ends) {
        let positions = ends.positions();
        ends.tail = ends.head;
        for position in positions {
            // SAFETY: the caller's promise. Each entry moves to a slot that has been dealt with.
            unsafe {
                if !self.drop_if_stale(position) {
                    self.put(ends.tail, self.take(position));
                    ends.tail = ends.tail.wrapping_add(1);
                }
            }
        }
    }

    /// A new ring, with the entries between `ends` at the same positions.
    ///
    /// # Safety
    ///
    /// The caller owns those entries, and does not take them from this ring again.
    pub(super) unsafe fn moved(&self, ends: Ends, capacity: u32) -> Self {
        assert!(ends.len() <= capacity);
        let ring = Self::new(capacity);
        // SAFETY: the caller's promise, and nobody else knows the new ring.
        ends.positions().for_each(|position| unsafe { ring.put(position, self.take(position)) });
        ring
    }

    /// # Safety
    ///
    /// As for [`Self::peek`]. The entry may have been stolen since: only its address is used.
    #[inline]
    pub(super) unsafe fn address_at(&self, position: u32) -> usize {
        // SAFETY: the caller's promise.
        unsafe { self.peek(position) }.address()
    }
}
