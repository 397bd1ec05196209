//! Grouping a million values by key, again in every frame.

use std::cell::RefCell;

use dashmap::DashMap;
use foldhash::fast::RandomState;
use harness::{Suite, Target};
use piecework::gather::MultiMap;
use piecework::prelude::*;
use rayon::prelude::*;

use crate::{GRAINS, random_numbers};

const LEN: usize = 1_000_000;

/// The peers get the same hash function as ours.
type Groups = foldhash::HashMap<u32, Vec<u32>>;

#[job]
fn group(#[each] i: usize, #[each] key: &u32, #[gather] groups: &mut MultiMap<u32, u32>) {
    groups.insert(*key, i as u32);
}

pub fn rows(suite: &Suite) {
    build(suite, "MultiMap of 1M entries, 1,000 keys", 1000);
    build(suite, "MultiMap of 1M entries, 100,000 keys", 100_000);
}

fn add(mut groups: Groups, (i, key): (usize, &u32)) -> Groups {
    groups.entry(*key).or_default().push(i as u32);
    groups
}

fn join(mut groups: Groups, later: Groups) -> Groups {
    if groups.is_empty() {
        return later;
    }
    for (key, mut values) in later {
        groups.entry(key).and_modify(|held| held.append(&mut values)).or_insert(values);
    }
    groups
}

fn build(suite: &Suite, name: &str, key_count: u32) {
    let Some(row) = suite.row(name) else { return };
    let keys = random_numbers(LEN, key_count);
    let expected = keys.iter().enumerate().fold(Groups::default(), add);
    let mut ours = Tracked::new(MultiMap::new());
    let shared = DashMap::<u32, Vec<u32>, RandomState>::default();
    let plain = RefCell::new(Groups::default());

    row.per(LEN, "entry")
        .target(Target::times_best_peer(2.0))
        .ours(|timer| {
            timer.time(|| group(.., &keys, &mut ours).run());
            assert_eq!(ours.get().len(), LEN);
            assert!(expected.iter().all(|(key, values)| ours.get().get(key) == values));
        })
        .tuned_peer("rayon fold and reduce", GRAINS, |timer, grain| {
            let entries = keys.par_iter().enumerate().with_min_len(grain);
            let groups =
                timer.time(|| entries.fold(Groups::default, add).reduce(Groups::default, join));
            assert!(groups == expected);
        })
        // It keeps each key's list from frame to frame, and need not keep the values in order.
        .peer("dashmap", |timer| {
            timer.time(|| {
                shared.iter_mut().for_each(|mut values| values.clear());
                let entries = keys.par_iter().enumerate();
                entries.for_each(|(i, key)| shared.entry(*key).or_default().push(i as u32));
            });
            shared.iter_mut().for_each(|mut values| values.sort_unstable());
            assert!(expected.iter().all(|(key, values)| *shared.get(key).unwrap() == *values));
        })
        .reference("plain loop, lists kept", |timer| {
            let mut groups = plain.take();
            groups = timer.time(|| {
                groups.values_mut().for_each(Vec::clear);
                keys.iter().enumerate().fold(groups, add)
            });
            assert!(groups == expected);
            plain.replace(groups);
        })
        .run();
}
