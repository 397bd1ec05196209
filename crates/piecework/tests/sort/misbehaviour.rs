//! Comparators and key functions that panic, lie or change the elements.

use std::cell::Cell;
use std::cmp::Ordering;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use piecework::prelude::*;
use piecework::sort::{radix_sort_by_key, sort_by, sort_unstable_by};

use crate::inputs::{Item, LONG, ONE_PER_PLAN, Pattern, in_pool, sorted_by_std};
use crate::support::in_every_pool;

/// Counts its comparisons in a cell, which also makes it `Send` without `Sync`.
struct Witness<Cargo> {
    item: Item,
    comparisons: Cell<usize>,
    _cargo: Cargo,
}

struct CountsDrop<'a>(&'a AtomicUsize);

impl Drop for CountsDrop<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

/// What the comparator answers, given the number of the call and the right answer.
type Behaviour<'a> = &'a (dyn Fn(usize, Ordering) -> Ordering + Sync);

/// Checks that each element survives once, with every change to its cell. Returns the number of
/// comparisons, and whether the job ended well.
fn sort_and_audit<Cargo: Send>(
    items: &[Item],
    stable: bool,
    cargo: impl Fn() -> Cargo,
    behaviour: Behaviour,
) -> (usize, bool) {
    let witness = |&item| Witness { item, comparisons: Cell::new(0), _cargo: cargo() };
    let mut data: Vec<_> = items.iter().map(witness).collect();
    let calls = AtomicUsize::new(0);
    let compare = |a: &Witness<Cargo>, b: &Witness<Cargo>| {
        a.comparisons.set(a.comparisons.get() + 1);
        b.comparisons.set(b.comparisons.get() + 1);
        behaviour(calls.fetch_add(1, Relaxed), a.item.key.cmp(&b.item.key))
    };
    let outcome = catch_unwind(AssertUnwindSafe(|| match stable {
        true => sort_by(&mut data, compare).run(),
        false => sort_unstable_by(&mut data, compare).run(),
    }));
    assert_same_items(data.iter().map(|witness| witness.item), items);
    let witnessed: usize = data.iter().map(|witness| witness.comparisons.get()).sum();
    assert_eq!(witnessed, 2 * calls.load(Relaxed), "a change to an element was lost");
    (calls.into_inner(), outcome.is_ok())
}

fn assert_same_items(result: impl Iterator<Item = Item>, input: &[Item]) {
    let mut unseen: Vec<_> = input.iter().copied().map(Some).collect();
    for item in result {
        assert_eq!(unseen[item.index as usize].take(), Some(item), "it is there twice");
    }
}

fn scramble(n: usize) -> u64 {
    (n as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_pow(2) >> 32
}

/// Panics without the noise of a message.
fn panic_at(fatal: usize) -> impl Fn(usize, Ordering) -> Ordering {
    move |call, right| if call == fatal { resume_unwind(Box::new("planned")) } else { right }
}

/// Every plan of both sorts.
fn cases() -> impl Iterator<Item = (Vec<Item>, bool)> {
    let stable = ONE_PER_PLAN.map(|pattern| (pattern.items(5000), true));
    stable.into_iter().chain([9000, 33_000].map(|len| (Pattern::Ties.items(len), false)))
}

#[test]
fn a_comparator_that_panics_at_any_stage_leaves_every_element_once() {
    in_every_pool(|| {
        let mut random = fastrand::Rng::with_seed(piecework::worker_count() as u64);
        for (items, stable) in cases() {
            let (calls, ended_well) = sort_and_audit(&items, stable, || (), &|_, right| right);
            assert!(ended_well);
            let spread = (0..6).map(|sixth| (sixth * calls + random.usize(..calls)) / 6);
            for fatal in spread.chain([0, 50, calls - 1]) {
                assert!(!sort_and_audit(&items, stable, || (), &panic_at(fatal)).1);
            }
        }
    });
}

#[test]
fn an_inconsistent_comparator_leaves_every_element_once() {
    let coin =
        |call| if scramble(call).is_multiple_of(2) { Ordering::Less } else { Ordering::Greater };
    in_every_pool(move || {
        for (items, stable) in cases() {
            // Those that start truthfully get past the choice of a plan.
            let lies: [Behaviour; 4] = [
                &|call, _| coin(call),
                &|call, right| {
                    if scramble(call).is_multiple_of(50) { right.reverse() } else { right }
                },
                &|call, right| if call < 1000 { right } else { Ordering::Less },
                &|call, right| if call < 1000 { right } else { Ordering::Greater },
            ];
            for lie in lies {
                sort_and_audit(&items, stable, || (), lie);
            }
        }
    });
}

#[test]
fn parallel_partitions_and_merges_survive_panics_and_lies() {
    in_pool(2, || {
        let items = Pattern::TwentyValues.items(3 * LONG);
        for stable in [true, false] {
            let (calls, _) = sort_and_audit(&items, stable, || (), &|_, right| right);
            for fatal in [calls / 8, calls / 2, calls - 1] {
                assert!(!sort_and_audit(&items, stable, || (), &panic_at(fatal)).1);
            }
            let lie =
                |call, right: Ordering| if call > calls / 8 { right.reverse() } else { right };
            sort_and_audit(&items, stable, || (), &lie);
        }
    });
}

#[test]
fn each_element_is_dropped_once() {
    in_pool(2, || {
        for (items, stable) in cases() {
            for fatal in [items.len(), 3 * items.len(), usize::MAX] {
                let drops = AtomicUsize::new(0);
                sort_and_audit(&items, stable, || Box::new(CountsDrop(&drops)), &panic_at(fatal));
                assert_eq!(drops.into_inner(), items.len());
            }
        }
    });
}

#[test]
fn a_key_function_that_panics_or_lies_leaves_every_element_once() {
    in_every_pool(|| {
        for len in [20, 3000, 40_000] {
            let items = Pattern::Skewed.items(len);
            for (first_bad_call, panics) in (0..6).flat_map(|n| [(n * len, true), (n * len, false)])
            {
                let (mut data, calls) = (items.clone(), AtomicUsize::new(0));
                let key = |item: &Item| match calls.fetch_add(1, Relaxed) {
                    call if call < first_bad_call => item.key,
                    _ if panics => resume_unwind(Box::new("planned")),
                    call => scramble(call) as u32,
                };
                _ = catch_unwind(AssertUnwindSafe(|| radix_sort_by_key(&mut data, key).run()));
                assert_same_items(data.into_iter(), &items);
            }
        }
    });
}

#[test]
fn a_key_that_changes_fails_the_job_with_the_reason() {
    in_pool(1, || {
        let mut data = Tracked::new(Pattern::Random.items(5000));
        let calls = AtomicUsize::new(0);
        let sorting = radix_sort_by_key(&mut data, move |_| scramble(calls.fetch_add(1, Relaxed)));
        let error = sorting.schedule().join().unwrap_err().to_string();
        assert!(error.contains("radix_sort_by_key") && error.contains("different keys"), "{error}");
    });
}

#[test]
fn a_failed_sort_is_named_and_its_data_can_be_recovered() {
    in_pool(2, || {
        let items = Pattern::Random.items(LONG);
        let (mut data, calls) = (Tracked::new(items.clone()), AtomicUsize::new(0));
        let sorting = sort_by(&mut data, move |a, b| {
            assert!(calls.fetch_add(1, Relaxed) != 5 * LONG, "no such order");
            a.key.cmp(&b.key)
        });
        let error = sorting.schedule().join().unwrap_err().to_string();
        assert!(error.contains("sort_by") && error.contains("no such order"), "{error}");
        data.recover().sort_by_key(|item| (item.key, item.index));
        assert!(*data.get() == sorted_by_std(&items));
    });
}

#[test]
fn a_sort_that_is_cancelled_midway_leaves_every_element_once() {
    in_pool(2, || {
        let items = Pattern::Random.items(LONG);
        for fatal in [LONG / 2, 3 * LONG, 10 * LONG] {
            let (mut data, calls) = (Tracked::new(items.clone()), AtomicUsize::new(0));
            let own_handle = Arc::new(OnceLock::<JobHandle>::new());
            let handle = Arc::clone(&own_handle);
            let sorting = sort_unstable_by(&mut data, move |a, b| {
                if calls.fetch_add(1, Relaxed) == fatal {
                    own_handle.wait().cancel();
                }
                a.key.cmp(&b.key)
            });
            let sorting = sorting.schedule();
            handle.set(sorting.clone()).unwrap();
            let ended_well = sorting.join().is_ok();
            assert!(!ended_well || data.get().is_sorted_by_key(|item| item.key));
            assert_same_items(data.recover().iter().copied(), &items);
        }
    });
}
