//! What the gathers allocate.
// Without the block pool, the scheduler itself allocates.
#![cfg(not(piecework_unpooled))]

#[path = "../support/allocations.rs"]
mod allocations;

use std::collections::{HashMap, VecDeque};

use piecework::gather::{Histogram, KeepLast, MultiMap, filter, prefix_sum};
use piecework::prelude::*;
use piecework::{Gather, Pool};

/// Large enough for every merge to take its parallel path.
const LEN: usize = 70_000;

/// Its `reset` keeps the list's capacity, and leaves `Bounds` to the default one.
struct Track(Bounds, Vec<usize>);

struct Bounds(usize);

impl Gather for Bounds {
    fn empty(&self) -> Self {
        Self(0)
    }

    fn merge(&mut self, later: &mut Self) {
        self.0 = self.0.max(later.0);
    }
}

impl Gather for Track {
    fn empty(&self) -> Self {
        Self(self.0.empty(), Vec::new())
    }

    fn merge(&mut self, later: &mut Self) {
        self.0.merge(&mut later.0);
        self.1.append(&mut later.1);
    }

    fn reset(&mut self) {
        self.1.clear();
        self.0.reset();
    }
}

#[job]
fn fill_own(#[each] i: usize, #[gather] track: &mut Track, #[gather] bounds: &mut Bounds) {
    track.1.push(i);
    bounds.0 = i;
}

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
    let mut track = Tracked::new(Track(Bounds(0), Vec::new()));
    let mut bounds = Tracked::new(Bounds(0));
    let mut frame = || {
        fill_own(0..LEN, &mut track, &mut bounds).run();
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
