//! `MultiMap` against a map of lists.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};

use piecework::Gather;
use piecework::gather::MultiMap;
use piecework::prelude::*;

use crate::support::in_every_pool;
use crate::{gathered, random_numbers};

#[job]
fn group(#[each] i: usize, #[each] key: &u32, #[gather] out: &mut MultiMap<u32, usize>) {
    out.insert(*key, i);
}

fn assert_groups(map: &MultiMap<u32, usize>, keys: &[u32]) {
    let mut expected = BTreeMap::<u32, Vec<usize>>::new();
    keys.iter().enumerate().for_each(|(i, &key)| expected.entry(key).or_default().push(i));
    assert_eq!((map.len(), map.key_count()), (keys.len(), expected.len()));
    assert!(expected.iter().all(|(key, values)| map.get(key) == values));
    assert_eq!(map.iter().filter(|&(key, values)| expected[key] == values).count(), expected.len());
    assert!(!map.contains_key(&u32::MAX));
}

#[test]
fn each_key_has_its_values_in_index_order_frame_after_frame() {
    in_every_pool(|| {
        let mut map = Tracked::new(MultiMap::new());
        let frames =
            [(20_000, 500, 1000), (0, 1, 1), (1, 1, 1), (9000, 1, 7), (9000, u32::MAX, 9000)];
        for (len, key_bound, batch_size) in frames {
            let keys = Tracked::new(random_numbers(len, key_bound));
            group(.., &keys, &mut map).batch_size(batch_size).schedule();
            assert_groups(map.get(), keys.get());
        }
    });
}

#[test]
fn keys_come_in_the_same_order_on_every_pool() {
    let order = || {
        let map = gathered(10_000, MultiMap::new(), |map, i| map.insert(i % 999, i));
        map.keys().copied().collect::<Vec<_>>()
    };
    let expected = order();
    in_every_pool(move || assert_eq!(order(), expected));
}

#[test]
fn appending_puts_new_values_after_the_old() {
    #[job]
    fn add(#[each] i: usize, #[each] key: &u32, #[gather(append)] out: &mut MultiMap<u32, usize>) {
        out.insert(*key, i);
    }

    in_every_pool(|| {
        let keys = random_numbers(12_000, 300);
        let mut map = MultiMap::new();
        add(0..9000, &keys[..9000], &mut map).run();
        map.insert(keys[9000], 9000);
        add(9001..12_000, &keys[9001..], &mut map).run();
        assert_groups(&map, &keys);
    });
}

#[test]
fn it_works_outside_jobs_with_keys_and_values_that_own_memory() {
    let entry = |key: &str, value: u8| (key.to_owned(), Box::new(value));
    let mut map = MultiMap::from_iter([entry("a", 1), entry("b", 2), entry("a", 3)]);
    let mut later = MultiMap::from_iter([entry("a", 5)]);
    map.extend([entry("a", 4)]);
    later.extend([entry("a", 6)]);
    map.merge(&mut later);
    map.finish();
    assert_eq!(map.clone().get("a"), [1, 3, 4, 5, 6].map(Box::new));
    assert_eq!((map.len(), later.len()), (6, 0));

    map.clear();
    map.extend([entry("c", 7)]);
    map.finish();
    assert_eq!(format!("{map:?}"), r#"{"c": [7]}"#);
}

#[test]
#[should_panic = "a MultiMap was read while it was being filled"]
fn reading_before_finishing_is_refused() {
    let mut map = MultiMap::new();
    map.insert(1, 1);
    map.get(&1);
}

/// A key that hashes differently every time, and panics when its fuse has burnt down.
#[derive(Clone)]
struct Unruly(usize, Arc<AtomicIsize>);

impl Hash for Unruly {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let left = self.1.fetch_sub(1, Relaxed);
        assert_ne!(left, 0, "on purpose");
        state.write_isize(left % 3);
        state.write_usize(self.0);
    }
}

impl PartialEq for Unruly {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Unruly {}

struct CountsDrops(Arc<AtomicUsize>);

impl Drop for CountsDrops {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

#[test]
fn every_value_is_dropped_once_when_hashing_misbehaves() {
    const LEN: usize = 9000;

    #[job]
    fn fill(
        #[each] i: usize,
        shared: &(Arc<AtomicIsize>, Arc<AtomicUsize>),
        #[gather] out: &mut MultiMap<Unruly, CountsDrops>,
    ) {
        out.insert(Unruly(i % 100, shared.0.clone()), CountsDrops(shared.1.clone()));
    }

    in_every_pool(|| {
        // It burns down while sharding, while grouping, and never.
        for hashes in [5000, 16_000, isize::MAX] {
            let (fuse, drops) = (Arc::new(AtomicIsize::new(hashes)), Arc::default());
            let mut map = MultiMap::new();
            let shared = (fuse.clone(), Arc::clone(&drops));
            let outcome =
                piecework::scope(|scope| fill(0..LEN, &shared, &mut map).schedule_in(scope).join());
            assert_eq!(outcome.is_ok(), hashes == isize::MAX);
            drop((map, shared));
            assert_eq!((drops.load(Relaxed), Arc::strong_count(&fuse)), (LEN, 1));
        }
    });
}
