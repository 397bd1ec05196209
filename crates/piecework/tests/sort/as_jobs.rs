//! A sort is an ordinary job.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use piecework::prelude::*;
use piecework::sort::{radix_sort, sort, sort_by, sort_by_key, sort_unstable};

use crate::inputs::Pattern;
use crate::support::in_every_pool;

fn numbers(len: usize) -> Vec<u32> {
    Pattern::Random.items(len).iter().map(|item| item.key).collect()
}

fn sorted(mut numbers: Vec<u32>) -> Vec<u32> {
    numbers.sort_unstable();
    numbers
}

#[job]
fn keep_even(#[each] number: &u32, #[gather] even: &mut Vec<u32>) {
    if number.is_multiple_of(2) {
        even.push(*number);
    }
}

#[test]
fn a_sort_follows_the_filter_that_sets_its_length() {
    in_every_pool(|| {
        let (all, mut even) = (Tracked::new(numbers(20_000)), Tracked::new(Vec::new()));
        keep_even(&all, &mut even).schedule();
        sort_unstable(&mut even).schedule();
        let expected = all.get().iter().copied().filter(|number| number.is_multiple_of(2));
        assert!(*even.get() == sorted(expected.collect()));
    });
}

#[test]
fn sorting_a_part_leaves_the_rest_untouched() {
    in_every_pool(|| {
        let mut expected = numbers(20_000);
        let mut data = Tracked::new(expected.clone());
        sort(data.slice_mut(100..9000)).schedule();
        radix_sort(data.slice_mut(9500..19_999)).schedule();
        expected[100..9000].sort();
        expected[9500..19_999].sort();
        assert!(*data.get() == expected);
    });
}

#[test]
fn a_sort_waits_for_what_it_is_told_to() {
    in_every_pool(|| {
        let descending = Arc::new(AtomicBool::new(false));
        let decide = job({
            let descending = Arc::clone(&descending);
            move || descending.store(true, SeqCst)
        });
        let mut data = Tracked::new(vec![1, 3, 2]);
        sort_by(&mut data, move |a, b| if descending.load(SeqCst) { b.cmp(a) } else { a.cmp(b) })
            .after(&decide.schedule())
            .schedule();
        assert_eq!(data.get(), &[3, 2, 1]);
    });
}

#[test]
fn jobs_can_run_and_schedule_sorts() {
    #[job]
    fn sort_rows(#[each] row: &mut [u32]) {
        sort(row).run();
    }

    #[job]
    fn sorted_copy(numbers: &[u32]) -> Vec<u32> {
        let mut copy = Tracked::new(numbers.to_vec());
        sort_unstable(&mut copy).schedule();
        copy.into_inner()
    }

    in_every_pool(|| {
        let input = numbers(20_000);
        let mut rows = Tracked::new(input.clone());
        sort_rows(rows.chunks_mut(5000)).schedule();
        let whole = sorted_copy(&rows).schedule_value();
        assert!(*whole.get() == sorted(input));
        assert!(rows.get().chunks(5000).all(<[u32]>::is_sorted));
    });
}

#[test]
fn a_comparator_can_borrow() {
    in_every_pool(|| {
        let table = numbers(5000);
        let mut indexes: Vec<usize> = (0..table.len()).collect();
        piecework::scope(|scope| {
            sort_by_key(&mut indexes, |&i| table[i]).schedule_in(scope);
        });
        assert!(indexes.iter().map(|&i| table[i]).eq(sorted(table.clone())));
    });
}
