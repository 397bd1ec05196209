//! The stable partition, for input with few distinct values.
//!
//! Merging costs a pass per doubling of the length. Partitioning costs one per doubling of the
//! number of values.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ptr;

use super::references::sort_references;
use super::sample::with_sample;
use crate::sort::Less;
use crate::sort::span::Span;

/// Moves the lesser elements to the front and the others to the back, both in their original
/// order, and returns where the back starts.
///
/// Either side may be empty. If nearly all elements equal the pivot, they go to the front when
/// `ties_in_front`, so a caller that alternates it gets them apart from the rest in two passes.
#[inline(never)]
pub(super) fn partition<T: Send>(
    span: &mut Span<T>,
    ties_in_front: bool,
    less: &impl Less<T>,
) -> usize {
    let (pivot, ties_in_front) = choose_pivot(span.elements(), ties_in_front, less);
    let mut mid = 0;
    // SAFETY: see `split_into`.
    unsafe {
        span.transfer(|elements, out| {
            mid = if ties_in_front {
                split_into(elements, out, pivot, true, |x, pivot| !less(pivot, x))
            } else {
                split_into(elements, out, pivot, false, less)
            };
        });
    }
    span.elements()[mid..].reverse();
    mid
}

/// The index of a sample's median, and whether its equals go in front: they join the smaller side.
pub(super) fn choose_pivot<T>(
    data: &[T],
    ties_in_front: bool,
    less: &impl Less<T>,
) -> (usize, bool) {
    let sample_len = if data.len() < 4096 { 4 } else { 32 };
    with_sample(data, sample_len, |sample, spare| {
        let sample = sort_references(sample, spare, less);
        let (below, rest) = sample.split_at(sample.len() / 2);
        let (pivot, above) = (rest[0], &rest[1..]);
        let lesser = below.partition_point(|x| less(x, pivot));
        let greater = above.len() - above.partition_point(|x| !less(pivot, x));
        let index = (ptr::from_ref(pivot).addr() - data.as_ptr().addr()) / size_of::<T>();
        (index, if lesser == greater { ties_in_front } else { lesser < greater })
    })
}

/// Copies each element to one slot: forwards from the front or backwards from the back. The pivot
/// is copied again at the end, after its last comparison. Returns the number in front.
///
/// A function of its own, so that the compiler knows that no copy changes the pivot.
#[inline(never)]
fn split_into<T>(
    elements: &[T],
    out: &mut [MaybeUninit<T>],
    pivot: usize,
    pivot_in_front: bool,
    in_front: impl Fn(&T, &T) -> bool,
) -> usize {
    assert_eq!(elements.len(), out.len());
    let (before, pivot, after) = (&elements[..pivot], &elements[pivot], &elements[pivot + 1..]);
    let front = out.as_mut_ptr().cast::<T>();
    // `back + count` is the last vacant slot, so one counter serves both ends.
    let (mut back, mut count) = (front.wrapping_add(out.len()), 0);
    let mut place = |element: &T, in_front: bool| {
        back = back.wrapping_sub(1);
        let slot = select_unpredictable(in_front, front, back).wrapping_add(count);
        count += usize::from(in_front);
        // SAFETY: this is called once per element, so the first or last vacant slot exists.
        unsafe { ptr::copy_nonoverlapping(element, slot, 1) };
        slot
    };
    for_each_unrolled(before, |element| _ = place(element, in_front(element, pivot)));
    let pivot_slot = place(pivot, pivot_in_front);
    for_each_unrolled(after, |element| _ = place(element, in_front(element, pivot)));
    // SAFETY: the slot holds the pivot's earlier copy.
    unsafe { ptr::copy_nonoverlapping(pivot, pivot_slot, 1) };
    count
}

#[inline(always)]
fn for_each_unrolled<T>(elements: &[T], mut step: impl FnMut(&T)) {
    let (fours, rest) = elements.as_chunks();
    for [a, b, c, d] in fours {
        step(a);
        step(b);
        step(c);
        step(d);
    }
    rest.iter().for_each(step);
}
