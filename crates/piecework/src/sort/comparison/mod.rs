//! The plan of a comparison sort. A sample of the input picks one of four:
//!
//! | Input | Plan |
//! |---|---|
//! | few values, and ties must keep their order | a share per thread is partitioned, then merged |
//! | nearly sorted, or ties must keep their order | merge sort, from blocks up |
//! | few values | quicksort in place, with each long partition in stripes |
//! | anything else | distribution into buckets, or merges if it is short, over quicksort |
//!
//! Only the last two can reorder equal elements, and the input alone decides their every step. The
//! others have just one right result, so they may adapt to the number of threads.

mod block;
mod distribute;
mod few_values;
mod merge;
mod network;
mod partition;
mod quicksort;
mod references;
mod sample;

use std::cmp::Ordering;
use std::mem::needs_drop;

use piecework_core::tuning::{
    LEAST_OWNERS_PER_SORT_TASK, LEAST_PER_SORT_TASK, LONGEST_FEW_VALUES_ALONE, LONGEST_QUICKSORT,
    LONGEST_QUICKSORT_OF_OWNERS, LONGEST_STD_SORT, SHORTEST_DISTRIBUTION,
    SHORTEST_STABLE_PARTITION,
};

use block::{BLOCK, sort_block};
use distribute::{Distribution, distribute};
use few_values::sort_few_values;
use merge::merge;
use partition::partition;
use quicksort::quicksort;
pub(super) use sample::{Shape, shape};

use super::Less;
use super::presorted::sort_if_presorted;
use super::scatter::{MAX_BUCKETS, for_each_bucket};
use super::span::{Place, Span};
use super::tasks::{Tasks, threads};

const fn min_per_task<T>() -> usize {
    if needs_drop::<T>() { LEAST_OWNERS_PER_SORT_TASK } else { LEAST_PER_SORT_TASK }
}

const fn max_per_quicksort<T>() -> usize {
    if needs_drop::<T>() { LONGEST_QUICKSORT_OF_OWNERS } else { LONGEST_QUICKSORT }
}

// These two call through a pointer. To see whether it may inline a direct call, rustc would walk all
// of the sort anew for each function on the way here, which slows this crate's build.

pub(super) fn sort_stable<T: Send>(data: &mut [T], less: &impl Less<T>) {
    (sort::<T, true> as fn(_, _))(data, less);
}

pub(super) fn sort_unstable<T: Send>(data: &mut [T], less: &impl Less<T>) {
    (sort::<T, false> as fn(_, _))(data, less);
}

/// `STABLE` is a constant so that a stable sort does not compile the unstable plan.
fn sort<T: Send, const STABLE: bool>(data: &mut [T], less: &impl Less<T>) {
    let (len, tasks) = (data.len(), Tasks::new(data.len()));
    if size_of::<T>() == 0 || sort_if_presorted(data, tasks, less) {
        return;
    }
    if len <= LONGEST_STD_SORT {
        return if STABLE {
            data.sort_by(for_std(less))
        } else {
            data.sort_unstable_by(for_std(less))
        };
    }
    let leaves = match shape(data, less) {
        Shape::Trend => Leaves::Blocks,
        Shape::Disorder if STABLE => Leaves::Blocks,
        Shape::FewValues if STABLE => {
            Leaves::Partitioned((len.div_ceil(threads()) + BLOCK).max(LONGEST_FEW_VALUES_ALONE))
        }
        Shape::Disorder if len < 2 * min_per_task::<T>() => return quicksort(data, less),
        Shape::FewValues if !STABLE && sort_few_values(data, tasks, less) => return,
        Shape::FewValues | Shape::Disorder => Leaves::Quicksorted(max_per_quicksort::<T>()),
    };
    let sorter = Sorter::<_, STABLE> { less, tasks, leaves };
    Span::with(data, tasks, |span| match leaves {
        Leaves::Quicksorted(_) if !STABLE && len >= SHORTEST_DISTRIBUTION => {
            sorter.distribute(span)
        }
        _ => sorter.merge_sort(span, Place::Slice),
    });
}

/// std's sorts only ask whether the answer is `Less`.
fn for_std<T>(less: &impl Less<T>) -> impl Fn(&T, &T) -> Ordering {
    |a, b| if less(a, b) { Ordering::Less } else { Ordering::Greater }
}

/// Where a merge sort stops halving, and what it does there.
#[derive(Clone, Copy)]
enum Leaves {
    Blocks,
    Partitioned(usize),
    Quicksorted(usize),
}

struct Sorter<'a, L, const STABLE: bool> {
    less: &'a L,
    tasks: Tasks,
    leaves: Leaves,
}

impl<L, const STABLE: bool> Sorter<'_, L, STABLE> {
    /// Sorts the span. It ends up in `goal`, unless leaving it elsewhere saves a copy.
    fn sort<T: Send>(&self, span: &mut Span<T>, goal: Place)
    where
        L: Less<T>,
    {
        if !sort_if_presorted(span.elements(), self.tasks, self.less) {
            self.merge_sort(span, goal);
        }
    }

    fn merge_sort<T: Send>(&self, span: &mut Span<T>, goal: Place)
    where
        L: Less<T>,
    {
        let len = span.len();
        let mid = match self.leaves {
            Leaves::Partitioned(limit) if STABLE && len <= limit => {
                return self.partition(span, goal, 2 * len.ilog2());
            }
            Leaves::Quicksorted(limit) if !STABLE && len <= limit => {
                span.move_to(goal);
                return quicksort(span.elements(), self.less);
            }
            Leaves::Blocks if len <= BLOCK => {
                sort_block(span, self.less);
                return span.move_to(goal);
            }
            // Full blocks are the fastest.
            Leaves::Blocks => len.div_ceil(BLOCK).div_ceil(2) * BLOCK,
            Leaves::Partitioned(_) | Leaves::Quicksorted(_) => len / 2,
        };
        let minimum = match self.leaves {
            Leaves::Partitioned(_) => LONGEST_FEW_VALUES_ALONE / 2,
            Leaves::Blocks | Leaves::Quicksorted(_) => min_per_task::<T>(),
        };
        let other = goal.other();
        span.split(mid, other, |left, right| {
            self.tasks.run_both(
                len,
                minimum,
                || self.sort(left, other),
                || self.sort(right, other),
            );
        });
        merge(span, mid, self.less);
    }

    /// If `passes` partitions are not enough, the pivots have been poor and merging takes over.
    fn partition<T: Send>(&self, span: &mut Span<T>, goal: Place, passes: u32)
    where
        L: Less<T>,
    {
        let len = span.len();
        if passes == 0 || len <= SHORTEST_STABLE_PARTITION {
            return Self { leaves: Leaves::Blocks, ..*self }.merge_sort(span, goal);
        }
        let mid = partition(span, passes.is_multiple_of(2), self.less);
        let sort = |side: &mut Span<T>| {
            if !sort_if_presorted(side.elements(), self.tasks, self.less) {
                self.partition(side, goal, passes - 1);
            }
            side.move_to(goal);
        };
        span.split(mid, goal, |front, back| {
            self.tasks.run_both(len, LONGEST_FEW_VALUES_ALONE / 2, || sort(front), || sort(back));
        });
    }

    fn distribute<T: Send>(&self, span: &mut Span<T>)
    where
        L: Less<T>,
    {
        let plan = Distribution::new(span.len());
        plan.draw_sample(span.elements());
        span.narrow(0..plan.sample_len(), |sample| self.sort(sample, Place::Slice));
        let mut bounds = [0; MAX_BUCKETS + 1];
        let bounds = &mut bounds[..=plan.buckets];
        distribute(span, plan, bounds, self.less);

        // A value that fills several buckets' worth is split again, so it is not one thread's.
        let sorter = Self { leaves: Leaves::Quicksorted(4 * span.len() / plan.buckets), ..*self };
        let sort = |bucket: &mut Span<T>| sorter.sort(bucket, Place::Slice);
        let join = |both: &mut Span<T>, mid| merge(both, mid, self.less);
        for_each_bucket(span, bounds, self.tasks, &sort, &join);
    }
}
