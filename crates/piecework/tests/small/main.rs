//! The sorts' and gathers' parallel paths, at the smallest sizes that reach them. Their own tests
//! are too large for an interpreter such as Miri.

#[path = "../support/mod.rs"]
mod support;

use piecework::gather::{MultiMap, filter};
use piecework::prelude::*;
use piecework::sort::{radix_sort, radix_sort_by_key, sort, sort_unstable};
use support::with_workers;

/// Few of these make many bytes.
type Wide = [u32; 64];

/// Each number below `len`, in an order that has no long runs.
fn shuffled(len: u32) -> Vec<u32> {
    let mut numbers = Vec::from_iter(0..len);
    fastrand::Rng::with_seed(1).shuffle(&mut numbers);
    numbers
}

#[test]
fn comparison_sorts_of_elements_that_own_memory() {
    with_workers(&[2], || {
        let boxes = || Vec::from_iter(shuffled(2500).into_iter().map(Box::new));
        let (mut stable, mut unstable) = (boxes(), boxes());
        sort(&mut stable).run();
        sort_unstable(&mut unstable).run();
        assert_eq!(stable, unstable);
        assert!(stable.into_iter().map(|number| *number).eq(0..2500));
    });
}

#[test]
fn an_unstable_sort_that_deals_into_buckets() {
    with_workers(&[2], || {
        let mut numbers = shuffled(33_000);
        sort_unstable(&mut numbers).run();
        assert!(numbers.into_iter().eq(0..33_000));
    });
}

#[test]
fn radix_sorts_within_the_cache_and_beyond() {
    with_workers(&[2], || {
        let mut numbers = shuffled(500);
        radix_sort(&mut numbers).run();
        assert!(numbers.into_iter().eq(0..500));

        let mut wide: Vec<Wide> = shuffled(9000).into_iter().map(|key| [key; 64]).collect();
        radix_sort_by_key(&mut wide, |element| element[0]).run();
        assert!(wide.iter().map(|element| element[63]).eq(0..9000));
    });
}

#[test]
fn gathers_that_merge_in_parallel() {
    #[job]
    fn collect(
        #[each] i: usize,
        #[gather] list: &mut Vec<Wide>,
        #[gather] groups: &mut MultiMap<usize, Box<usize>>,
    ) {
        list.push([i as u32; 64]);
        groups.insert(i % 4500, Box::new(i));
    }

    with_workers(&[2], || {
        let (mut list, mut groups) = (Tracked::default(), Tracked::default());
        collect(0..9000, &mut list, &mut groups).schedule();
        assert!(list.get().iter().map(|element| element[63]).eq(0..9000));
        assert_eq!(groups.get().get(&7), [Box::new(7), Box::new(4507)]);
        assert_eq!(groups.get().into_iter().filter(|(_, values)| values.len() == 2).count(), 4500);
    });
}

#[test]
fn filters_dense_and_sparse() {
    with_workers(&[2], || {
        for step in [2, 100] {
            let mut kept = Vec::new();
            filter(&Vec::from_iter(0..9000), &mut kept, |number| number % step == 0).run();
            assert!(kept.into_iter().eq((0..9000).step_by(step)));
        }
    });
}
