//! What the sorts allocate. The counts are the whole process's, so this program has one test.
// Without the block pool, the scheduler itself allocates.
#![cfg(not(piecework_unpooled))]

#[path = "../support/allocations.rs"]
mod allocations;
#[path = "../support/mod.rs"]
mod support;

use std::iter;

use piecework::prelude::*;
use piecework::sort::{radix_sort, sort, sort_unstable};

/// A thread sets up its own memory when it first takes part, and that can be in any frame.
const MOST_FRAMES_WITH_WORKERS: usize = 50;

#[test]
fn sorting_the_same_size_every_frame_allocates_nothing_once_warm() {
    support::with_workers(&[0, 2], || {
        let sorts: [fn(&mut [u64]); 3] = [
            |data| sort(data).run(),
            |data| sort_unstable(data).run(),
            |data| radix_sort(data).run(),
        ];
        let is_alone = piecework::worker_count() == 0;
        let count =
            if is_alone { allocations::on_this_thread } else { allocations::on_all_threads };
        let mut random = fastrand::Rng::with_seed(1);
        for (len, values) in [(500, u64::MAX), (5000, u64::MAX), (150_000, u64::MAX), (150_000, 9)]
        {
            let mut data = vec![0; len];
            for sort in sorts {
                let mut per_frame = iter::repeat_with(|| {
                    data.fill_with(|| random.u64(..values));
                    let before = count();
                    sort(&mut data);
                    assert!(data.is_sorted());
                    count() - before
                });
                if is_alone {
                    assert_eq!(per_frame.skip(1).take(2).sum::<usize>(), 0, "{len} elements");
                } else {
                    let is_warm =
                        (0..MOST_FRAMES_WITH_WORKERS).any(|_| per_frame.next() == Some(0));
                    assert!(is_warm, "every frame allocates, for {len} elements");
                }
            }
        }
    });
}
