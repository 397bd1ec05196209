//! What merging a job's parts in parallel gains, and the prefix sum.

use std::collections::HashMap;

use foldhash::fast::FixedState;
use harness::Suite;
use piecework::Gather;
use piecework::gather::{Histogram, MergeValues, Sum, prefix_sum};
use piecework::prelude::*;

use crate::random_numbers;

const LEN: usize = 4_000_000;

type Counts = MergeValues<HashMap<u32, Sum<u32>, FixedState>>;

/// Hides a gather's way of merging many parts, so that one thread merges them one by one.
struct OneByOne<G>(G);

impl<G: Gather> Gather for OneByOne<G> {
    fn empty(&self) -> Self {
        Self(self.0.empty())
    }

    fn merge(&mut self, later: &mut Self) {
        self.0.merge(&mut later.0);
    }

    fn reset(&mut self) {
        self.0.reset();
    }
}

#[job]
fn gather_with<G: Gather, F: Fn(&mut G, u32)>(
    #[each] number: &u32,
    #[gather] out: &mut G,
    add: &F,
) {
    add(out, *number);
}

pub fn rows(suite: &Suite) {
    merge(suite, "gather 4M u32 into a Vec", u32::MAX, Vec::new(), Vec::push);
    let histogram = Histogram::new(1 << 14);
    merge(suite, "gather 4M u32 into 16,384 bins", 1 << 14, histogram, |h, n| h.add(n as usize));
    let count = |counts: &mut Counts, number| counts.value_mut(number).0 += 1;
    merge(suite, "gather 4M u32 into counts of 10,000 keys", 10_000, Counts::default(), count);
    running_total(suite);
}

fn merge<G>(
    suite: &Suite,
    name: &str,
    bound: u32,
    mut expected: G,
    add: impl Fn(&mut G, u32) + Sync,
) where
    G: Gather + PartialEq + Sync + 'static,
{
    let Some(row) = suite.row(name) else { return };
    let numbers = random_numbers(LEN, bound);
    numbers.iter().for_each(|&number| add(&mut expected, number));
    let mut plain = expected.empty();
    let mut ours = Tracked::new(expected.empty());
    let mut coarse = Tracked::new(expected.empty());
    let mut serial = Tracked::new(OneByOne(expected.empty()));
    let add_inside = |out: &mut OneByOne<G>, number| add(&mut out.0, number);
    row.per(LEN, "element")
        .budget(7, 1.5)
        .ours(|timer| {
            timer.time(|| gather_with::<G, _>(&numbers, &mut ours, &add).run());
            assert!(*ours.get() == expected);
        })
        .reference("in 16 batches", |timer| {
            let job = gather_with::<G, _>(&numbers, &mut coarse, &add).batch_size(LEN / 16);
            timer.time(|| job.run());
            assert!(*coarse.get() == expected);
        })
        .reference("merged by one thread", |timer| {
            timer.time(|| gather_with::<OneByOne<G>, _>(&numbers, &mut serial, &add_inside).run());
            assert!(serial.get().0 == expected);
        })
        .reference("plain loop", |timer| {
            plain.reset();
            timer.time(|| numbers.iter().for_each(|&number| add(&mut plain, number)));
            assert!(plain == expected);
        })
        .run();
}

fn running_total(suite: &Suite) {
    let Some(row) = suite.row("prefix sum of 4M u32") else { return };
    let numbers = random_numbers(LEN, 100);
    let plain = |data: &mut [u32]| {
        let mut sum = 0;
        for number in data {
            sum += *number;
            *number = sum;
        }
    };
    let mut expected = numbers.clone();
    plain(&mut expected);
    let sample = |timer: &mut harness::Timer, scan: &dyn Fn(&mut [u32])| {
        let mut data = numbers.clone();
        timer.time(|| scan(&mut data));
        assert!(data == expected);
    };
    row.per(LEN, "element")
        .budget(7, 1.0)
        .ours(|timer| sample(timer, &|data| prefix_sum(data).run()))
        .reference("plain loop", |timer| sample(timer, &plain))
        .run();
}
