//! What `find_map` finds, and how much it looks at.

use std::sync::Barrier;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use piecework::find_map;
use piecework::prelude::*;

use crate::support::gates::{Counter, Gate};
use crate::support::{assert_mentions, in_every_pool, in_every_threaded_pool, panic_message};

#[test]
fn the_lowest_hit_wins_and_each_call_before_it_is_made_once() {
    in_every_pool(|| {
        let mut random = fastrand::Rng::with_seed(1);
        for len in [0, 1, 2, 1023, 1024, 1025, 4097, 70_000].repeat(8) {
            let rarity = random.usize(1..=len + 1);
            let is_hit = Vec::from_iter((0..len).map(|_| random.usize(..rarity) == 0));
            let mut calls = vec![0; len];
            let found = find_map((.., &is_hit, &mut calls), |(index, &is_hit, calls)| {
                *calls += 1;
                is_hit.then_some(index)
            })
            .run();
            assert_eq!(found, is_hit.iter().position(|&is_hit| is_hit));
            let (before, after) = calls.split_at(found.map_or(len, |index| index + 1));
            assert!(
                before.iter().all(|&calls| calls == 1) && after.iter().all(|&calls| calls <= 1)
            );
        }
    });
}

#[test]
fn it_stops_soon_after_a_hit() {
    in_every_pool(|| {
        for hit in [0, 1000, 100_000] {
            let calls = AtomicUsize::new(0);
            let search = |index| (calls.fetch_add(1, Relaxed), (index == hit).then_some(index)).1;
            assert_eq!(find_map(0..usize::MAX, search).run(), Some(hit));
            assert!(calls.into_inner() <= 4 * hit.max(256));
        }
    });
}

#[test]
fn a_slow_hit_beats_a_later_quick_one_and_the_loser_is_dropped() {
    in_every_threaded_pool(|| {
        let (second_has_hit, dropped) = (Gate::default(), Counter::default());
        let search = |index| {
            if index == 0 {
                second_has_hit.pass()
            } else {
                second_has_hit.open()
            }
            Some((index, dropped.token()))
        };
        let found = find_map(0..2, search).batch_size(1).run().unwrap();
        assert_eq!((found.0, dropped.get()), (0, 1));
    });
}

#[test]
fn a_panic_counts_only_before_the_first_hit() {
    in_every_threaded_pool(|| {
        let search = |failing: usize| {
            let both = Barrier::new(2);
            let call = |index| {
                both.wait();
                assert!(index != failing, "bad element");
                Some(index)
            };
            find_map(0..2, call).batch_size(1).named("search").run()
        };
        assert_eq!(search(1), Some(0));
        assert_mentions(&panic_message(|| search(0)), &["`search`", "bad element"]);
    });
}

#[test]
fn it_is_a_job_like_any_other() {
    in_every_pool(|| {
        let mut grid = Tracked::new(vec![0; 40_000]);
        for_each((.., &mut grid), |(index, cell)| *cell = index).schedule();
        let row = find_map((.., grid.chunks(10)), |(y, row)| row.contains(&31_415).then_some(y));
        let row = row.schedule_value();
        for_each(&mut grid, |cell| *cell = 0).schedule();
        assert_eq!(*row.get(), Some(3141));

        let unequal = || find_map((0..3, &grid), |_| Some(())).run();
        assert_mentions(&panic_message(unequal), &["3", "40000"]);
    });
}

#[test]
fn an_endless_search_can_be_cancelled() {
    in_every_threaded_pool(|| {
        let started = Gate::default();
        let starting = started.clone();
        let search = move |index| (index == 5000).then(|| starting.open()).and(None::<()>);
        let found = find_map(0..usize::MAX, search).schedule_value();
        started.pass();
        found.handle().cancel();
        assert!(found.handle().join().unwrap_err().is_cancelled());
    });
}
