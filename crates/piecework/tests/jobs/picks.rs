//! Scattered writes: `Disjoint` and `pick`.

use std::collections::HashSet;

use piecework::prelude::*;
use piecework::{Disjoint, pick};

use crate::support::{assert_mentions, in_every_pool, panic_message};

/// Its result depends on the order of the calls that share an element.
fn exchange([a, b]: [&mut u32; 2], salt: u32) {
    (*a, *b) = (b.wrapping_mul(3) ^ salt, a.wrapping_add(salt));
}

fn random_edges(count: usize, nodes: u32) -> Vec<([u32; 2], u32)> {
    let mut rng = fastrand::Rng::with_seed(count as u64);
    Vec::from_iter((0..count as u32).map(|salt| {
        let from = rng.u32(..nodes);
        ([from, (from + rng.u32(1..nodes)) % nodes], salt)
    }))
}

#[job]
fn exchange_all(#[each] ends: [&mut u32; 2], #[each] edge: &([u32; 2], u32)) {
    exchange(ends, edge.1);
}

#[test]
fn jobs_and_closures_write_what_a_plain_loop_does() {
    in_every_pool(|| {
        let groups = Disjoint::groups(random_edges(20_000, 5000), |edge| edge.0);
        let mut expected = Vec::from_iter(0..5000);
        let (mut plain, mut tracked) = (expected.clone(), Tracked::new(expected.clone()));
        for (picks, edges) in &groups {
            for &(ends, salt) in edges.iter().chain(edges) {
                exchange(expected.get_disjoint_mut(ends.map(|end| end as usize)).unwrap(), salt);
            }
            exchange_all(pick(&mut plain, picks), edges).run();
            exchange_all(pick(&mut tracked, picks), &Tracked::new(edges.clone())).schedule();
            let solve = |(ends, edge): ([&mut u32; 2], &(_, u32))| exchange(ends, edge.1);
            for_each((pick(&mut plain, picks), edges), solve).run();
            for_each((pick(&mut tracked, &picks), &Tracked::new(edges.clone())), solve).schedule();
        }
        drop(groups);
        assert!(plain == expected && *tracked.get() == expected);
    });
}

#[test]
fn picks_can_come_from_an_earlier_job() {
    in_every_pool(|| {
        let mut data = Tracked::new(vec![0; 5]);
        let mut picks = job(|| Disjoint::new(vec![[3], [0]]).unwrap()).schedule_value();
        for_each((1..3, pick(data.slice_mut(1..), &picks)), |(k, [x])| *x = k).schedule();
        job_with(&mut picks, |picks| *picks = Disjoint::default()).schedule();
        for_each(pick(&mut data, &picks), |[x]| *x = 9).schedule();
        assert_eq!(*data.get(), [0, 2, 0, 0, 1]);
    });
}

#[test]
fn an_index_past_the_end_fails_the_job_before_any_call() {
    let (mut data, picks) = ([0; 4], Disjoint::new(vec![[0, 1], [4, 2]]).unwrap());
    let message =
        panic_message(|| for_each(pick(&mut data, &picks), |[a, _]| *a = 1).named("solve").run());
    assert_mentions(&message, &["solve", "entry 1", "index 4", "length 4"]);
    assert_eq!(data, [0; 4]);
    for_each(pick(&mut [0; 0], &Disjoint::<2>::default()), |_| unreachable!()).run();
}

#[test]
fn a_repeated_index_is_named_with_both_entries() {
    for far in [7, u32::MAX] {
        let error = Disjoint::new(vec![[0, 1], [2, far], [3, 4], [far, 5]]).unwrap_err();
        assert_mentions(&error.to_string(), &[&format!("index {far} "), "entry 1 and entry 3"]);
        let error = Disjoint::new(vec![[0, 1], [far, far]]).unwrap_err();
        assert_mentions(&error.to_string(), &["twice in entry 1"]);
        assert_eq!(Disjoint::new(vec![[0, far]]).unwrap()[..], [[0, far]]);
    }
}

#[test]
fn groups_hold_every_item_once_and_share_no_index() {
    let star = Vec::from_iter((1..3000).map(|leaf| ([0, leaf], leaf)));
    let sparse = random_edges(3000, 40).into_iter().map(|(ends, k)| (ends.map(|end| end << 26), k));
    for edges in [Vec::new(), random_edges(3000, 1000), sparse.collect(), star] {
        let mut seen = HashSet::new();
        for (picks, items) in Disjoint::groups(&edges, |edge| edge.0) {
            assert_eq!(Disjoint::new(items.iter().map(|edge| edge.0).collect()), Ok(picks));
            assert!(!items.is_empty() && items.is_sorted_by_key(|edge| edge.1));
            assert!(items.iter().all(|edge| seen.insert(edge.1)));
        }
        assert_eq!(seen.len(), edges.len());
    }
}

#[test]
fn an_item_that_joins_an_element_to_itself_is_named() {
    for neighbours in [1, 100] {
        let edges = (1..=neighbours).map(|leaf| [0, leaf]).chain([[0, 0]]);
        let message = panic_message(|| Disjoint::groups(edges, |&edge| edge));
        assert_mentions(&message, &[&format!("item {neighbours} has the index 0 twice")]);
    }
}
