//! What the gathers allocate.
// Without the block pool, the scheduler itself allocates.
#![cfg(not(piecework_unpooled))]

#[path = "../support/allocations.rs"]
mod allocations;

use std::collections::{HashMap, VecDeque};

use piecework::Pool;
use piecework::gather::{Histogram, KeepLast, MultiMap, filter, prefix_sum};
use piecework::prelude::*;

/// Large enough for every merge to take its parallel path.
const LEN: usize = 70_000;

#[job]
fn fill(
    #[each] i: usize,
    #[gather] list: &mut Vec<usize>,
    #[gather] queue: &mut VecDeque<usize>,
    #[gather] histogram: &mut Histogram,
    #[gather] latest: &mut KeepLast<HashMap<usize, usize>>,
    #[gather] groups: &mut MultiMap<usize, usize>,
) {
    list.push(i);
    queue.push_back(i);
    histogram.add(i % histogram.len());
    latest.insert(i % 100, i);
    groups.insert(i % 3000, i);
}

#[test]
fn warm_gathers_and_ready_jobs_allocate_nothing() {
    let (mut list, mut even) = (Tracked::new(Vec::new()), Tracked::new(Vec::new()));
    let mut queue = Tracked::new(VecDeque::new());
    let mut histogram = Tracked::new(Histogram::new(1024));
    let mut latest = Tracked::new(KeepLast::default());
    let mut groups = Tracked::new(MultiMap::new());
    let mut frame = || {
        fill(0..LEN, &mut list, &mut queue, &mut histogram, &mut latest, &mut groups).schedule();
        filter(&list, &mut even, |i| i % 2 == 0).schedule();
        prefix_sum(even.slice_mut(..20_000)).schedule();
        assert_eq!((even.get().len(), groups.get().len()), (LEN / 2, LEN));
    };

    // Without workers, when the pool is warm does not depend on timing.
    Pool::builder().workers(0).build().unwrap().enter(|| {
        (0..3).for_each(|_| frame());
        let before = allocations::on_this_thread();
        (0..2).for_each(|_| frame());
        assert_eq!(allocations::on_this_thread(), before);
    });
}
