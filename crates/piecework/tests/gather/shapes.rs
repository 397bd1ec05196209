//! A gather whose batches read what `empty` copies from the whole.

use std::collections::HashSet;
use std::hash::{BuildHasher, DefaultHasher, Hasher};

use piecework::Gather;
use piecework::prelude::*;

use crate::gather_with;
use crate::support::in_every_pool;

/// Counts the indexes from a limit up, and raises the limit after each job.
struct Above {
    limit: Box<usize>,
    count: usize,
}

impl Gather for Above {
    fn empty(&self) -> Self {
        Self { limit: self.limit.clone(), count: 0 }
    }

    fn merge(&mut self, later: &mut Self) {
        self.count += later.count;
    }

    fn finish(&mut self) {
        *self.limit += 10;
    }
}

#[test]
fn the_next_job_sees_a_shape_that_finish_has_changed() {
    let add = |above: &mut Above, i: usize| above.count += usize::from(i >= *above.limit);
    in_every_pool(move || {
        let mut plain = Above { limit: Box::new(0), count: 0 };
        let mut tracked = Tracked::new(plain.empty());
        for expected in [5000, 4990, 4980] {
            gather_with(0..5000, &mut plain, &add).run();
            gather_with(0..5000, &mut tracked, &add).run();
            assert_eq!((plain.count, tracked.get().count), (expected, expected));
        }
    });
}

/// Keeps its capacity from one batch to the next, and with `KEEPS_PARTS` from one job to the next.
struct Multiples<const KEEPS_PARTS: bool> {
    of: usize,
    found: Vec<usize>,
}

impl<const KEEPS_PARTS: bool> Gather for Multiples<KEEPS_PARTS> {
    fn empty(&self) -> Self {
        Self { of: self.of, found: Vec::new() }
    }

    fn merge(&mut self, later: &mut Self) {
        self.found.append(&mut later.found);
    }

    fn reset(&mut self) {
        self.found.clear();
    }

    fn reset_like(&mut self, whole: &Self) {
        if KEEPS_PARTS {
            self.of = whole.of;
            self.found.clear();
        } else {
            *self = whole.empty();
        }
    }

    fn finish(&mut self) {
        self.of += 1;
    }
}

#[test]
fn overriding_a_reset_changes_no_result() {
    fn check<const KEEPS_PARTS: bool>() {
        let add = |out: &mut Multiples<KEEPS_PARTS>, i: usize| {
            out.found.extend(i.is_multiple_of(out.of).then_some(i));
        };
        let mut tracked = Tracked::new(Multiples { of: 2, found: Vec::new() });
        for (of, batch_size) in [(2, 100), (3, 1), (4, 1), (5, 700)] {
            gather_with(0..3000, &mut tracked, &add).batch_size(batch_size).run();
            assert!(tracked.get().found.iter().copied().eq((0..3000).step_by(of)));
        }
    }

    in_every_pool(check::<false>);
    in_every_pool(check::<true>);
}

#[test]
fn a_set_that_is_replaced_gets_parts_with_its_new_hasher() {
    #[derive(Clone)]
    struct Seeded(u64);

    impl BuildHasher for Seeded {
        type Hasher = DefaultHasher;

        fn build_hasher(&self) -> DefaultHasher {
            let mut hasher = DefaultHasher::new();
            hasher.write_u64(self.0);
            hasher
        }
    }

    let add = |set: &mut HashSet<u64, Seeded>, _| _ = set.insert(set.hasher().0);
    let mut seeds = Tracked::new(HashSet::with_hasher(Seeded(0)));
    for seed in 1..3 {
        *seeds.get_mut() = HashSet::with_hasher(Seeded(seed));
        gather_with(0..100, &mut seeds, &add).run();
        assert_eq!(Vec::from_iter(seeds.get()), [&seed]);
    }
}
