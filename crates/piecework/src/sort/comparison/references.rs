//! A stable merge sort of references, without a branch that depends on the elements.
//!
//! It merges from both ends of each pair of runs at once, which needs no test for the end of a run.
//! The two ends look at each other's items, so rule 3 of `span.rs` forbids this on the elements
//! themselves.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::mem;

use crate::sort::Less;

/// Returns whichever of the two equally long lists ends up sorted. Whatever `less` answers, that is
/// a permutation of `list`.
#[inline(never)]
pub(super) fn sort_references<'l, 'a, T>(
    mut list: &'l mut [&'a T],
    mut spare: &'l mut [&'a T],
    less: &impl Less<T>,
) -> &'l [&'a T] {
    assert_eq!(list.len(), spare.len());
    sort_fours(list, less);
    let mut run = 4;
    while run < list.len() {
        let whole = list.len() - list.len() % (4 * run);
        let consistent = merge_two_pairs_at_a_time(&list[..whole], &mut spare[..whole], run, less);
        let merged = if consistent { whole } else { 0 };
        for (pair, out) in list[merged..].chunks(2 * run).zip(spare[merged..].chunks_mut(2 * run)) {
            merge_pair(pair, run.min(pair.len()), out, less);
        }
        mem::swap(&mut list, &mut spare);
        run *= 2;
    }
    list
}

/// Sorts each four items, and the rest at the end.
fn sort_fours<T>(list: &mut [&T], less: &impl Less<T>) {
    let swap_if = |swap, a, b| (select_unpredictable(swap, b, a), select_unpredictable(swap, a, b));
    let ordered = |a, b| swap_if(less(b, a), a, b);
    let (fours, rest) = list.as_chunks_mut::<4>();
    for four in fours {
        let ((a, b), (c, d)) = (ordered(four[0], four[1]), ordered(four[2], four[3]));
        let (c_is_least, b_is_greatest) = (less(c, a), less(d, b));
        let (least, low) = swap_if(c_is_least, a, c);
        let (high, greatest) = swap_if(b_is_greatest, b, d);
        // To stay stable, the two in the middle start in their original order. Only `c, b` is not.
        let (low, high) = swap_if(!c_is_least & !b_is_greatest, low, high);
        let (low, high) = ordered(low, high);
        *four = [least, low, high, greatest];
    }
    for i in [1, 2, 1] {
        if i < rest.len() {
            (rest[i - 1], rest[i]) = ordered(rest[i - 1], rest[i]);
        }
    }
}

/// Returns false, with `out` in disorder, if the ends of a merge did not meet. That takes an
/// inconsistent comparator.
#[inline(never)]
fn merge_two_pairs_at_a_time<'a, T>(
    list: &[&'a T],
    out: &mut [&'a T],
    run: usize,
    less: &impl Less<T>,
) -> bool {
    list.chunks_exact(4 * run).zip(out.chunks_exact_mut(4 * run)).all(|(runs, out)| {
        let (first, second) = runs.split_at(2 * run);
        let (mut first, mut second) = (Ends::new(first, run), Ends::new(second, run));
        let mut front = out.as_mut_ptr();
        let mut back = front.wrapping_add(2 * run);
        while front != back {
            // SAFETY: this is one of `run` steps. `front` and `back` stay in the first half of `out`.
            unsafe {
                back = back.sub(1);
                *front = first.take_least(less);
                *front.add(2 * run) = second.take_least(less);
                *back = first.take_greatest(less);
                *back.add(2 * run) = second.take_greatest(less);
                front = front.add(1);
            }
        }
        !first.have_crossed() && !second.have_crossed()
    })
}

/// Merges the runs on the two sides of `mid`, whatever their lengths.
fn merge_pair<'a, T>(pair: &[&'a T], mid: usize, out: &mut [&'a T], less: &impl Less<T>) {
    let (mut ends, mut steps) = (Ends::new(pair, mid), mid.min(pair.len() - mid));
    for step in 0..steps {
        // SAFETY: neither run is shorter than `steps`.
        unsafe {
            out[step] = ends.take_least(less);
            out[pair.len() - 1 - step] = ends.take_greatest(less);
        }
    }
    if ends.have_crossed() {
        (ends, steps) = (Ends::new(pair, mid), 0);
    }
    for slot in &mut out[steps..pair.len() - steps] {
        // SAFETY: the ends have not crossed, and an item lies between them for each of these slots.
        *slot = unsafe { ends.take_least_checked(less) };
    }
}

/// A cursor at each end of two runs.
struct Ends<'a, T> {
    left: *const &'a T,
    left_end: *const &'a T,
    right: *const &'a T,
    right_end: *const &'a T,
}

impl<'a, T> Ends<'a, T> {
    fn new(pair: &[&'a T], mid: usize) -> Self {
        let (left, right) = pair.split_at(mid);
        let (left, right) = (left.as_ptr_range(), right.as_ptr_range());
        Self { left: left.start, left_end: left.end, right: right.start, right_end: right.end }
    }

    /// Whether some item has been taken from both ends.
    fn have_crossed(&self) -> bool {
        self.left > self.left_end || self.right > self.right_end
    }

    /// # Safety
    ///
    /// The runs still exist, and neither has been used up from the front.
    #[inline(always)]
    unsafe fn take_least(&mut self, less: &impl Less<T>) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe {
            let (left, right) = (*self.left, *self.right);
            let take_right = less(right, left);
            self.left = select_unpredictable(take_right, self.left, self.left.add(1));
            self.right = select_unpredictable(take_right, self.right.add(1), self.right);
            select_unpredictable(take_right, right, left)
        }
    }

    /// # Safety
    ///
    /// The runs still exist, and neither has been used up from the back.
    #[inline(always)]
    unsafe fn take_greatest(&mut self, less: &impl Less<T>) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe {
            let (left, right) = (self.left_end.sub(1), self.right_end.sub(1));
            let take_left = less(*right, *left);
            self.left_end = select_unpredictable(take_left, left, self.left_end);
            self.right_end = select_unpredictable(take_left, self.right_end, right);
            select_unpredictable(take_left, *left, *right)
        }
    }

    /// # Safety
    ///
    /// The runs still exist, and an item is left between the ends, which have not crossed.
    #[inline(always)]
    unsafe fn take_least_checked(&mut self, less: &impl Less<T>) -> &'a T {
        let only_run = match (self.left == self.left_end, self.right == self.right_end) {
            // SAFETY: both runs have an item.
            (false, false) => return unsafe { self.take_least(less) },
            (false, true) => &mut self.left,
            (true, _) => &mut self.right,
        };
        // SAFETY: the item that is left is in this run.
        unsafe { *mem::replace(only_run, only_run.add(1)) }
    }
}
