//! Lets several tasks copy their elements into shared buckets, each in its original order.
#![allow(unsafe_code)]

use std::mem::{self, MaybeUninit};
use std::{array, ptr, slice};

use piecework_core::memory::{Intent, LINE, prefetch};
use piecework_core::tuning::LEAST_PER_BUCKET_TASK;

use super::span::{Place, Span};
use super::tasks::Tasks;

/// A bucket's number fits a byte. Writing to many more places at once would also thrash the caches.
pub(super) const MAX_BUCKETS: usize = 256;

/// Elements that take their slots before any is written. One at a time, the CPU can come to wait
/// for each write in case it lands on a cursor, which makes a pass three times as slow.
pub(super) const BURST: usize = 4;

/// One task's slots in every bucket.
pub(super) struct Outlets<'a, T> {
    /// How many elements the task has for each bucket.
    pub counts: [usize; MAX_BUCKETS],
    slots: [slice::IterMut<'a, MaybeUninit<T>>; MAX_BUCKETS],
}

impl<'a, T> Outlets<'a, T> {
    pub fn new() -> Self {
        Self { counts: [0; _], slots: array::from_fn(|_| slice::IterMut::default()) }
    }

    /// Gives each task the slots that it has counted, which must be all of `out`. Sets `bounds` to
    /// the start of each bucket, and the end of the last.
    pub fn share_out<Task: AsMut<Self>>(
        mut out: &'a mut [MaybeUninit<T>],
        tasks: &mut [Task],
        bounds: &mut [usize],
    ) {
        let len = out.len();
        for (bucket, end) in bounds[1..].iter_mut().enumerate() {
            for outlets in tasks.iter_mut().map(Task::as_mut) {
                let slots;
                (slots, out) = mem::take(&mut out).split_at_mut(outlets.counts[bucket]);
                outlets.slots[bucket] = slots.iter_mut();
            }
            *end = len - out.len();
        }
        bounds[0] = 0;
        assert!(out.is_empty());
    }

    /// Copies each of `elements` bitwise to the bucket that `bucket` gives for it and its index.
    /// Stops and returns false if the task has no slot left there.
    #[inline(never)]
    #[must_use]
    pub fn scatter(&mut self, elements: &[T], bucket: impl Fn(usize, &T) -> u8) -> bool {
        let (bursts, rest) = elements.as_chunks::<BURST>();
        let mut bursts = (0..).step_by(BURST).zip(bursts);
        let mut rest = (elements.len() - rest.len()..).zip(rest);
        bursts
            .all(|(first, burst)| self.put(burst, array::from_fn(|i| bucket(first + i, &burst[i]))))
            && rest.all(|(i, element)| self.put(array::from_ref(element), [bucket(i, element)]))
    }

    #[inline(always)]
    fn put<const N: usize>(&mut self, elements: &[T; N], buckets: [u8; N]) -> bool {
        let mut slots = [ptr::null_mut(); N];
        for (slot, bucket) in slots.iter_mut().zip(buckets) {
            let Some(vacant) = self.slots[usize::from(bucket)].next() else { return false };
            *slot = vacant.as_mut_ptr();
        }
        for (element, slot) in elements.iter().zip(slots) {
            // SAFETY: the slot is vacant, and nothing treats the copy as a value yet.
            unsafe { ptr::copy_nonoverlapping(element, slot, 1) };
            prefetch_next_line(slot);
        }
        true
    }
}

/// The CPU's own prefetcher cannot follow hundreds of streams.
#[inline(always)]
fn prefetch_next_line<T>(slot: *const T) {
    prefetch(slot.wrapping_add(1).wrapping_byte_add(LINE), Intent::Read);
}

/// Calls `sort` with each bucket between `bounds`, in parallel, and moves it back to the slice.
/// Calls `join` with each two neighbouring groups of finished buckets and the length of the first.
pub(super) fn for_each_bucket<T: Send>(
    span: &mut Span<T>,
    bounds: &[usize],
    tasks: Tasks,
    sort: &(impl Fn(&mut Span<T>) + Sync),
    join: &(impl Fn(&mut Span<T>, usize) + Sync),
) {
    if bounds.len() == 2 {
        sort(span);
    } else {
        let (len, middle) = (span.len(), bounds.len() / 2);
        let mid = bounds[middle] - bounds[0];
        span.split(mid, Place::Slice, |left, right| {
            tasks.run_both(
                mid.min(len - mid) * 2,
                LEAST_PER_BUCKET_TASK,
                || for_each_bucket(left, &bounds[..=middle], tasks, sort, join),
                || for_each_bucket(right, &bounds[middle..], tasks, sort, join),
            );
        });
        join(span, mid);
    }
    span.move_to(Place::Slice);
}
