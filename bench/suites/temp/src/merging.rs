//! Gathers whose parts are large, and the prefix sum.

use std::collections::{HashMap, HashSet};

use foldhash::fast::FixedState;
use harness::{Suite, Target};
use piecework::Gather;
use piecework::gather::{Histogram, MergeValues, Sum, prefix_sum};
use piecework::prelude::*;
use rayon::prelude::*;

use crate::{GRAINS, random_numbers};

const LEN: usize = 4_000_000;

type Counts = MergeValues<HashMap<u32, Sum<u32>, FixedState>>;

/// A histogram as a user would write it, of which the library knows nothing.
#[derive(PartialEq)]
struct OwnBins(Vec<u32>);

impl Gather for OwnBins {
    fn empty(&self) -> Self {
        Self(vec![0; self.0.len()])
    }

    fn merge(&mut self, later: &mut Self) {
        self.0.iter_mut().zip(&later.0).for_each(|(count, more)| *count += more);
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
    list(suite);
    let count = |counts: &mut Counts, number| counts.value_mut(number).0 += 1;
    for len in [1_000_000, 10_000_000] {
        let (histogram, own) = (Histogram::new(1 << 16), OwnBins(vec![0; 1 << 16]));
        gather(suite, "65,536 bins", (len, 1 << 16), histogram, |bins, n| bins.add(n as usize));
        let add = |bins: &mut OwnBins, number| bins.0[number as usize] += 1;
        gather(suite, "65,536 bins of a user's type", (len, 1 << 16), own, add);
        gather(suite, "counts of 4,096 keys", (len, 4096), Counts::default(), count);
        gather(suite, "counts of 65,536 keys", (len, 1 << 16), Counts::default(), count);
        let set = HashSet::<u32, FixedState>::default();
        gather(suite, "a set of 4,096 keys", (len, 4096), set, |set, n| _ = set.insert(n));
    }
    running_total(suite);
}

fn gather<G: Gather + PartialEq + Sync + 'static>(
    suite: &Suite,
    what: &str,
    (len, bound): (usize, u32),
    mut expected: G,
    add: impl Fn(&mut G, u32) + Sync,
) {
    let name = format!("gather {}M u32 into {what}", len / 1_000_000);
    let Some(row) = suite.row(&name) else { return };
    let numbers = random_numbers(len, bound);
    numbers.iter().for_each(|&number| add(&mut expected, number));
    let (mut plain, mut ours) = (expected.empty(), Tracked::new(expected.empty()));
    let lead_on_plain = if harness::threads() == 1 { 0.8 } else { 1.0 };
    row.per(len, "element")
        .budget(7, 1.0)
        .target(Target::times(lead_on_plain, "plain loop"))
        .ours(|timer| {
            timer.time(|| gather_with::<G, _>(&numbers, &mut ours, &add).run());
            assert!(*ours.get() == expected);
        })
        .tuned_peer("rayon", GRAINS, |timer, grain| {
            let fill = |mut part, &number| {
                add(&mut part, number);
                part
            };
            let merge = |mut part: G, mut later| {
                part.merge(&mut later);
                part
            };
            let parts = numbers.par_iter().with_min_len(grain).fold(|| expected.empty(), fill);
            assert!(timer.time(|| parts.reduce_with(merge)).is_some_and(|all| all == expected));
        })
        .reference("plain loop", |timer| {
            timer.time(|| {
                plain.reset();
                numbers.iter().for_each(|&number| add(&mut plain, number));
            });
            assert!(plain == expected);
        })
        .run();
}

fn list(suite: &Suite) {
    let Some(row) = suite.row("gather 4M u32 into a Vec") else { return };
    let numbers = random_numbers(LEN, u32::MAX);
    let (mut ours, mut untracked, mut plain) = (Tracked::new(Vec::new()), Vec::new(), Vec::new());
    row.per(LEN, "element")
        .budget(7, 1.0)
        .ours(|timer| {
            timer.time(|| gather_with::<Vec<_>, _>(&numbers, &mut ours, &Vec::push).run());
            assert!(*ours.get() == numbers);
        })
        .reference("not tracked", |timer| {
            timer.time(|| gather_with(&numbers, &mut untracked, &Vec::push).run());
            assert!(untracked == numbers);
        })
        .reference("plain loop", |timer| {
            plain.clear();
            timer.time(|| numbers.iter().for_each(|&number| plain.push(number)));
            assert!(plain == numbers);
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
