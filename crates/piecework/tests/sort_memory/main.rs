//! What the sorts allocate. The counts are the whole process's, so this program has one test.

#[path = "../support/mod.rs"]
mod support;

use std::alloc::System;

use piecework::prelude::*;
use piecework::sort::{radix_sort, sort, sort_unstable};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const WARM_UP_FRAMES: usize = 2;

#[test]
fn sorting_the_same_size_every_frame_allocates_nothing_once_warm() {
    support::with_workers(&[0, 2], || {
        let sorts: [fn(&mut [u64]); 3] = [
            |data| sort(data).run(),
            |data| sort_unstable(data).run(),
            |data| radix_sort(data).run(),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for (len, values) in [(500, u64::MAX), (5000, u64::MAX), (150_000, u64::MAX), (150_000, 9)]
        {
            let mut data = vec![0; len];
            for (sort, frame) in sorts.into_iter().flat_map(|s| (0..4).map(move |frame| (s, frame)))
            {
                data.fill_with(|| random.u64(..values));
                let region = Region::new(ALLOCATOR);
                sort(&mut data);
                let bytes = region.change().bytes_allocated;
                assert!(data.is_sorted());
                // When a worker first takes part, and sets up its own memory, depends on timing.
                let allowed = if piecework::worker_count() == 0 { 0 } else { 256 << 10 };
                assert!(frame < WARM_UP_FRAMES || bytes <= allowed, "{bytes} bytes for {len}");
            }
        }
    });
}
