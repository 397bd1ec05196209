//! Gathers whose parts are dear to make and to merge.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use piecework::Gather;
use piecework::gather::{Histogram, MergeValues, Sum};
use piecework::prelude::*;

use crate::gather_with;
use crate::support::{in_every_pool, pool_of};

/// Counts the parts that are made of it.
struct Counted(Arc<AtomicUsize>);

impl Gather for Counted {
    fn empty(&self) -> Self {
        self.0.fetch_add(1, Relaxed);
        Self(self.0.clone())
    }

    fn merge(&mut self, _: &mut Self) {}

    fn reset(&mut self) {}
}

#[test]
fn a_type_that_owns_memory_gets_few_parts() {
    for (len, parts) in [(3, 3), (1000, 16), (100_000, 4), (1 << 20, 4), (1 << 22, 8)] {
        let mut counted = Counted(Arc::default());
        gather_with(0..len, &mut counted, &|_: &mut Counted, _| ()).run();
        assert_eq!(counted.0.load(Relaxed), parts, "{len}");
    }
}

#[test]
fn a_visible_batch_is_bounded_however_long_the_job() {
    #[job]
    fn light(#[batch] calls: Range<usize>, #[gather] total: &mut Sum<usize>) {
        assert!(calls.len() <= 1 << 14);
        total.0 += calls.len();
    }

    #[job]
    fn heavy(#[batch] calls: Range<usize>, #[gather] bins: &mut Histogram) {
        assert!(calls.len() <= 1 << 18 && bins[0] == 0);
        bins.add_many(0, calls.len() as u64);
        assert_eq!(bins[0], calls.len() as u64);
    }

    let (len, mut total, mut bins) = (1 << 28, Sum(0), Histogram::new(2048));
    light(0..len, &mut total).run();
    heavy(0..len, &mut bins).run();
    assert_eq!((total.0, bins[0]), (len, len as u64));
}

#[test]
fn default_batches_give_the_same_bits_on_every_pool() {
    let sums = || {
        let mut sums = MergeValues::<HashMap<usize, Sum<f32>>>::default();
        let add = |sums: &mut MergeValues<HashMap<_, Sum<f32>>>, i: usize| {
            sums.value_mut(i % 500).0 += 1.0 / (i + 1) as f32;
        };
        gather_with(0..30_000, &mut sums, &add).run();
        Vec::from_iter((0..500).map(|key| sums[&key].0.to_bits()))
    };
    let expected = pool_of(0).enter(sums);
    in_every_pool(move || assert_eq!(sums(), expected));
}

#[test]
fn a_body_cannot_tell_that_batches_share_a_histogram() {
    #[job]
    fn count(
        #[each] i: usize,
        #[gather(append)] bins: &mut Histogram,
        #[gather] seen: &mut Sum<u64>,
    ) {
        seen.0 += bins[i % bins.len()] + u64::from(*bins != Histogram::new(bins.len()));
        bins.add(i % bins.len());
    }

    in_every_pool(|| {
        let (mut tracked, mut seen) = (Tracked::new(Histogram::new(10)), Sum(0));
        for round in 1..=3 {
            count(0..5000, &mut tracked, &mut seen).run();
            assert_eq!((&tracked.get()[..], seen.0), (&[500 * round; 10][..], 0));
        }
        count(0..5000, &mut tracked, &mut seen).batch_size(20).run();
        assert_eq!((&tracked.get()[..], seen.0), (&[2000; 10][..], 250 * (10 + 19)));
    });
}

#[test]
fn plain_histograms_of_different_sizes_can_follow_each_other() {
    in_every_pool(|| {
        for bins in [5000, 2, 10_000, 4] {
            let mut histogram = Histogram::new(bins);
            gather_with(0..20_000, &mut histogram, &|out: &mut Histogram, i| out.add(i % bins))
                .run();
            assert_eq!(histogram[..], vec![20_000 / bins as u64; bins]);
        }
    });
}
