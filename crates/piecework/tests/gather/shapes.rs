//! A gather whose batches read what `empty` copies from the whole.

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
