//! The stable merge of two sorted runs.
//!
//! Each step of a merge waits for the comparison before it. So one merge is cut into several
//! streams, and a single loop takes a branch-free step in each: the CPU overlaps them.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use piecework_core::tuning::{
    LEAST_PER_MERGE_TASK, MERGE_ROUND, MERGE_STREAK, SHORTEST_MERGE_RUN, SHORTEST_MERGE_SPLIT,
};

use crate::sort::Less;
use crate::sort::span::Span;
use crate::sort::tasks::{Tasks, fork};

/// As many as x86-64 has registers for.
const STREAMS: usize = 4;

/// Merges the sorted runs on the two sides of `mid`, neither of them empty, into whichever place
/// takes fewer copies.
pub(super) fn merge<T: Send>(span: &mut Span<T>, mid: usize, less: &impl Less<T>) {
    let (left, right) = span.elements().split_at(mid);
    let (first_right, last_left) = (&right[0], &left[mid - 1]);
    let stays_in_front = |x: &T| !less(first_right, x);
    let precedes_last_left = |x: &T| less(x, last_left);
    if stays_in_front(last_left) {
        return;
    }
    // Nearly sorted runs overlap only where they meet.
    if stays_in_front(&left[mid / 2]) && !precedes_last_left(&right[right.len() / 2]) {
        let start = left.partition_point(stays_in_front);
        let end = mid + gallop(right, precedes_last_left);
        span.narrow(start..end, |overlap| transfer(overlap, mid - start, less));
    } else {
        transfer(span, mid, less);
    }
}

fn transfer<T: Send>(span: &mut Span<T>, mid: usize, less: &impl Less<T>) {
    let tasks = span.tasks();
    // SAFETY: `merge_into` cuts the elements and slots into streams, and finishes each. A stream
    // copies each element once, and compares only those that it has not copied yet.
    unsafe {
        span.transfer(|elements, out| {
            let (left, right) = elements.split_at_mut(mid);
            merge_into(left, right, out, tasks, less);
        });
    }
}

/// The runs are borrowed exclusively because `T` need not be `Sync`.
fn merge_into<T: Send>(
    left: &mut [T],
    right: &mut [T],
    out: &mut [MaybeUninit<T>],
    tasks: Tasks,
    less: &impl Less<T>,
) {
    if !tasks.should_split(out.len(), LEAST_PER_MERGE_TASK) {
        return merge_interleaved(Stream::new(left, right, out), less);
    }
    let (from_left, from_right) = first_half(left, right, less);
    let (left, right) = (left.split_at_mut(from_left), right.split_at_mut(from_right));
    let out = out.split_at_mut(from_left + from_right);
    fork(
        || merge_into(left.0, right.0, out.0, tasks, less),
        || merge_into(left.1, right.1, out.1, tasks, less),
    );
}

#[inline(never)]
fn merge_interleaved<T>(whole: Stream<T>, less: &impl Less<T>) {
    let mut streams: [Stream<T>; STREAMS] = std::array::from_fn(|_| Stream::new(&[], &[], &mut []));
    streams[0] = whole;
    while refill(&mut streams, less) {
        let steps = streams.iter().map(Stream::shorter_run).fold(MERGE_ROUND, usize::min);
        let before = streams.each_ref().map(|stream| stream.left);
        // SAFETY: no stream has a run shorter than `steps`.
        unsafe { step_together(&mut streams, steps, less) };
        if steps >= MERGE_STREAK {
            for (stream, left_before) in streams.iter_mut().zip(before) {
                if stream.left == left_before {
                    stream.take_right_streak(less);
                } else if stream.left == left_before.wrapping_add(steps) {
                    stream.take_left_streak(less);
                }
            }
        }
    }
    for stream in &mut streams {
        stream.finish(less);
    }
}

/// Replaces each stream that is about to run dry with half of the longest, while that pays.
fn refill<T>(streams: &mut [Stream<T>; STREAMS], less: &impl Less<T>) -> bool {
    while let Some(dry) =
        streams.iter().position(|stream| stream.shorter_run() < SHORTEST_MERGE_RUN)
    {
        streams[dry].finish(less);
        let longest = streams.iter_mut().max_by_key(|stream| stream.len());
        let splittable = |stream: &&mut Stream<T>| stream.len() >= SHORTEST_MERGE_SPLIT;
        let Some(longest) = longest.filter(splittable) else { return false };
        streams[dry] = longest.split_off(less);
    }
    true
}

/// # Safety
///
/// Both runs of every stream have at least `steps` elements.
#[inline(always)]
unsafe fn step_together<T>(streams: &mut [Stream<T>; STREAMS], steps: usize, less: &impl Less<T>) {
    // A copy that nothing else can see stays in registers.
    let mut cursors = streams.each_ref().map(|stream| (stream.left, stream.right, stream.out));
    for step in 0..steps {
        for (left, right, out) in &mut cursors {
            // SAFETY: a step uses up one element of one run, and one slot.
            unsafe { copy_lesser(left, right, out.add(step), less) };
        }
    }
    for (stream, (left, right, out)) in streams.iter_mut().zip(cursors) {
        (stream.left, stream.right, stream.out) = (left, right, out.wrapping_add(steps));
    }
}

/// Copies the lesser element to `out`, the left one if they are equal, and moves past it.
///
/// # Safety
///
/// `left` and `right` point to elements, and `out` to a vacant slot.
#[inline(always)]
unsafe fn copy_lesser<T>(
    left: &mut *const T,
    right: &mut *const T,
    out: *mut T,
    less: &impl Less<T>,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let take_right = less(&**right, &**left);
        let lesser = select_unpredictable(take_right, *right, *left);
        ptr::copy_nonoverlapping(lesser, out, 1);
        *left = select_unpredictable(take_right, *left, lesser.add(1));
        *right = select_unpredictable(take_right, lesser.add(1), *right);
    }
}

/// What is left of two runs, and as many vacant slots as they have elements together.
struct Stream<'a, T> {
    left: *const T,
    left_end: *const T,
    right: *const T,
    right_end: *const T,
    out: *mut T,
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T> Stream<'a, T> {
    fn new(left: &'a [T], right: &'a [T], out: &'a mut [MaybeUninit<T>]) -> Self {
        assert_eq!(left.len() + right.len(), out.len());
        let (left, right) = (left.as_ptr_range(), right.as_ptr_range());
        Self {
            left: left.start,
            left_end: left.end,
            right: right.start,
            right_end: right.end,
            out: out.as_mut_ptr().cast(),
            borrow: PhantomData,
        }
    }

    fn runs(&self) -> (&'a [T], &'a [T]) {
        // SAFETY: each pair of pointers bounds a part of a slice given to `new`.
        let run = |start: *const T, end: *const T| unsafe {
            slice::from_raw_parts(start, end.offset_from_unsigned(start))
        };
        (run(self.left, self.left_end), run(self.right, self.right_end))
    }

    fn len(&self) -> usize {
        let (left, right) = self.runs();
        left.len() + right.len()
    }

    fn shorter_run(&self) -> usize {
        let (left, right) = self.runs();
        left.len().min(right.len())
    }

    /// Keeps the first half of the work and returns the second.
    fn split_off(&mut self, less: &impl Less<T>) -> Self {
        let (left, right) = self.runs();
        let (from_left, from_right) = first_half(left, right, less);
        let (left, right) =
            (self.left.wrapping_add(from_left), self.right.wrapping_add(from_right));
        let second =
            Self { left, right, out: self.out.wrapping_add(from_left + from_right), ..*self };
        (self.left_end, self.right_end) = (left, right);
        second
    }

    fn finish(&mut self, less: &impl Less<T>) {
        while self.shorter_run() > 0 {
            if self.len() > MERGE_STREAK * self.shorter_run() {
                self.take_left_streak(less);
                self.take_right_streak(less);
                if self.shorter_run() == 0 {
                    break;
                }
            }
            // SAFETY: neither run is empty, so a slot is left too.
            unsafe { copy_lesser(&mut self.left, &mut self.right, self.out, less) };
            self.out = self.out.wrapping_add(1);
        }
        let (left, right) = self.runs();
        self.take(left.len(), right.len());
    }

    fn take_left_streak(&mut self, less: &impl Less<T>) {
        if let (left, [next_right, ..]) = self.runs() {
            self.take(gallop(left, |x| !less(next_right, x)), 0);
        }
    }

    fn take_right_streak(&mut self, less: &impl Less<T>) {
        if let ([next_left, ..], right) = self.runs() {
            self.take(0, gallop(right, |x| less(x, next_left)));
        }
    }

    /// Copies the next elements of the left run, then those of the right.
    fn take(&mut self, from_left: usize, from_right: usize) {
        let (left, right) = self.runs();
        for taken in [&left[..from_left], &right[..from_right]] {
            if !taken.is_empty() {
                // SAFETY: there is a vacant slot for each element of the runs.
                unsafe { ptr::copy_nonoverlapping(taken.as_ptr(), self.out, taken.len()) };
                self.out = self.out.wrapping_add(taken.len());
            }
        }
        self.left = self.left.wrapping_add(from_left);
        self.right = self.right.wrapping_add(from_right);
    }
}

/// How many elements of each run make up the first half of their merge.
///
/// Whatever `less` answers, the counts lie within the runs and add up to that half.
fn first_half<T>(left: &[T], right: &[T], less: &impl Less<T>) -> (usize, usize) {
    let half = (left.len() + right.len()) / 2;
    let mut low = half.saturating_sub(right.len());
    let mut undecided = half.min(left.len()) - low;
    while undecided > 0 {
        let skip = undecided.div_ceil(2);
        let last = low + skip - 1;
        low += select_unpredictable(less(&right[half - last - 1], &left[last]), 0, skip);
        undecided -= skip;
    }
    (low, half - low)
}

/// `partition_point`, in time that grows with the logarithm of the result.
fn gallop<T>(run: &[T], in_front: impl Fn(&T) -> bool) -> usize {
    let (mut start, mut stride) = (0, 8);
    while run.get(start + stride).is_some_and(&in_front) {
        start += stride;
        stride *= 2;
    }
    start + run[start..run.len().min(start + stride)].partition_point(in_front)
}
