//! std's collections.

use std::collections::{BTreeSet, BinaryHeap, HashSet, VecDeque};
use std::fmt::Write;
use std::sync::Arc;

use piecework::gather::{Max, Sum};
use piecework::prelude::*;

use crate::gathered;
use crate::support::in_every_pool;

/// Large enough to be merged in parallel.
const LARGE: usize = 80_000;

#[test]
fn lists_keep_index_order() {
    in_every_pool(|| {
        for len in [0, 1, 1000, LARGE] {
            assert!(gathered(len, vec![7], Vec::push).into_iter().eq(0..len));
            assert!(gathered(len, VecDeque::new(), VecDeque::push_back).into_iter().eq(0..len));
        }
        let text = gathered(1000, String::new(), |text, i| write!(text, "{i}é").unwrap());
        assert_eq!(text, (0..1000).map(|i| format!("{i}é")).collect::<String>());
    });
}

#[test]
fn a_loop_that_gathers_a_vec_makes_each_call_once_at_any_batch_length() {
    #[job]
    fn visit(#[each] i: usize, #[each] x: &mut usize, #[gather] seen: &mut Vec<(usize, usize)>) {
        *x += 100;
        if i.is_multiple_of(3) {
            return;
        }
        seen.push((i, *x));
    }

    let expected = Vec::from_iter((5..28).filter(|i| i % 3 != 0).map(|i| (i, i + 95)));
    for batch_size in 1..=23 {
        let (mut xs, mut seen) = (Vec::from_iter(0..23), Vec::new());
        visit(5..28, &mut xs, &mut seen).batch_size(batch_size).run();
        assert!(xs.into_iter().eq(100..123));
        assert_eq!(seen, expected);
    }
}

#[test]
fn a_parallel_merge_moves_each_element_once() {
    in_every_pool(|| {
        let token = Arc::new(());
        let list = gathered(LARGE, Vec::new(), |list, i| {
            if !(10_000..20_000).contains(&i) {
                list.push((i, token.clone()));
            }
        });
        assert!(list.iter().map(|element| element.0).eq((0..10_000).chain(20_000..LARGE)));
        assert_eq!(Arc::strong_count(&token), 1 + list.len());
    });
}

#[test]
fn a_large_append_keeps_what_was_there_in_front() {
    #[job]
    fn push(#[each] i: usize, #[gather(append)] out: &mut Vec<usize>) {
        out.push(i);
    }

    in_every_pool(|| {
        let mut list = vec![0, 1, 2];
        push(3..LARGE, &mut list).run();
        assert!(list.into_iter().eq(0..LARGE));
    });
}

#[test]
fn a_heap_gets_every_element() {
    in_every_pool(|| {
        let heap = gathered(1000, BinaryHeap::new(), |heap, i| heap.push(i * 7 % 1000));
        assert!(heap.into_sorted_vec().into_iter().eq(0..1000));
    });
}

#[test]
fn sets_give_the_union_whether_or_not_batches_overlap() {
    in_every_pool(|| {
        for distinct in [200, 10_000] {
            let hashed = gathered(10_000, HashSet::new(), |set, i| _ = set.insert(i % distinct));
            assert_eq!(hashed, (0..distinct).collect());
            let sorted = gathered(10_000, BTreeSet::new(), |set, i| _ = set.insert(i % distinct));
            assert!(sorted.into_iter().eq(0..distinct));
        }
    });
}

#[test]
fn one_job_fills_several_gathers() {
    #[job]
    fn survey(
        #[each] i: usize,
        #[gather] odd: &mut Vec<usize>,
        #[gather] total: &mut Sum<usize>,
        #[gather] largest: &mut Max<usize>,
    ) {
        odd.extend((i % 2 == 1).then_some(i));
        total.0 += i;
        largest.offer(i);
    }

    in_every_pool(|| {
        let (mut odd, mut total, mut largest) = (Vec::new(), Sum(0), Max::default());
        survey(0..5000, &mut odd, &mut total, &mut largest).run();
        assert!(odd.into_iter().eq((1..5000).step_by(2)));
        assert_eq!((total.0, largest.0), (12_497_500, Some(4999)));
    });
}
