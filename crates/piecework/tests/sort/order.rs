//! The order of the result.

use std::cmp::Ordering;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use piecework::prelude::*;
use piecework::sort::{radix_sort_by_key, sort_by, sort_by_key, sort_unstable_by};

use crate::inputs::{Item, LONG, ONE_PER_PLAN, PATTERNS, Pattern, in_pool, sorted_by_std};

/// Checks each kind of sort against std, and returns what the unstable one made of the ties.
fn check(pattern: Pattern, len: usize) -> Vec<Item> {
    let items = pattern.items(len);
    let expected = sorted_by_std(&items);
    let [mut stable, mut radix, mut unstable] = [items.clone(), items.clone(), items.clone()];

    sort_by_key(&mut stable, |item| item.key).run();
    assert!(stable == expected, "stable sort of {len}, {pattern:?}");

    radix_sort_by_key(&mut radix, |item| item.key).run();
    assert!(radix == expected, "radix sort of {len}, {pattern:?}");

    sort_unstable_by(&mut unstable, |a, b| a.key.cmp(&b.key)).run();
    let mut unseen: Vec<_> = items.into_iter().map(Some).collect();
    let is_permutation = unstable.iter().all(|x| unseen[x.index as usize].take() == Some(*x));
    let is_sorted = unstable.is_sorted_by_key(|item| item.key);
    assert!(is_permutation && is_sorted, "unstable sort of {len}, {pattern:?}");
    unstable
}

#[test]
fn short_inputs_match_std() {
    in_pool(1, || {
        for len in 0..70 {
            for pattern in PATTERNS {
                check(pattern, len);
            }
        }
    });
}

#[test]
fn every_pattern_matches_std() {
    in_pool(2, || {
        for pattern in PATTERNS {
            for len in [2049, 3077, 9000, LONG] {
                check(pattern, len);
            }
        }
    });
}

#[test]
fn lengths_around_every_threshold_match_std() {
    in_pool(1, || {
        for threshold in [2048, 3072, 4096, 8192, 16_384, 32_768, 65_536] {
            for len in threshold - 1..=threshold + 1 {
                for pattern in ONE_PER_PLAN {
                    check(pattern, len);
                }
            }
        }
    });
}

#[test]
fn random_lengths_match_std() {
    in_pool(2, || {
        let mut random = fastrand::Rng::with_seed(1);
        for pattern in PATTERNS.repeat(4) {
            check(pattern, random.usize(70..7000));
        }
    });
}

#[test]
fn a_million_elements_match_std() {
    in_pool(2, || check(Pattern::Ties, 1 << 20));
}

#[test]
fn long_runs_are_recognised_and_a_flaw_anywhere_is_not_missed() {
    const LEN: usize = 300_001;
    in_pool(2, || {
        let sorted: Vec<u32> = (0..LEN as u32).collect();
        // The scan is split after its first nine elements.
        let middle = (LEN + 9) / 2;
        for flaw in [None, Some(9), Some(middle - 1), Some(middle), Some(middle + 1), Some(LEN - 1)]
        {
            for reversed in [false, true] {
                let mut data = sorted.clone();
                if reversed {
                    data.reverse();
                }
                flaw.inspect(|&i| data.swap(i - 1, i));
                let comparisons = AtomicUsize::new(0);
                sort_by(&mut data, |a, b| {
                    comparisons.fetch_add(1, Relaxed);
                    a.cmp(b)
                })
                .run();
                assert!(data == sorted, "flaw at {flaw:?}, reversed: {reversed}");
                assert!(flaw.is_some() || comparisons.into_inner() < LEN);
            }
        }
    });
}

#[test]
fn ties_end_in_the_same_order_at_every_worker_count() {
    for (pattern, len) in [
        (Pattern::Ties, 9000),
        (Pattern::Ties, LONG),
        (Pattern::Strays, LONG),
        (Pattern::TwentyValues, 3 * LONG),
        (Pattern::OneCommonValue, LONG),
    ] {
        let results = [0, 1, 2, 8].map(|workers| in_pool(workers, move || check(pattern, len)));
        assert!(results.iter().all(|result| *result == results[0]), "{len}, {pattern:?}");
    }
}

/// McIlroy's adversary: a consistent order, decided as late as possible and so that each pivot
/// turns out to be among the least.
struct Adversary {
    ranks: Vec<usize>,
    decided: usize,
    likely_pivot: usize,
    comparisons: usize,
}

impl Adversary {
    const UNDECIDED: usize = usize::MAX;

    fn compare(&mut self, a: usize, b: usize) -> Ordering {
        self.comparisons += 1;
        if self.ranks[a] == Self::UNDECIDED && self.ranks[b] == Self::UNDECIDED {
            self.ranks[if a == self.likely_pivot { a } else { b }] = self.decided;
            self.decided += 1;
        }
        if let Some(undecided) = [a, b].into_iter().find(|&i| self.ranks[i] == Self::UNDECIDED) {
            self.likely_pivot = undecided;
        }
        self.ranks[a].cmp(&self.ranks[b])
    }
}

#[test]
fn an_adversary_cannot_make_a_sort_quadratic() {
    const LEN: usize = 40_000;
    // Some ranks are fixed beforehand, so that the input looks disordered or few-valued.
    for (stable, fixed_values) in [(false, LEN), (true, LEN), (true, 2)] {
        in_pool(0, move || {
            let mut random = fastrand::Rng::with_seed(2);
            let rank = |i| match i < 20 || random.bool() {
                true => random.usize(..fixed_values),
                false => Adversary::UNDECIDED,
            };
            let ranks = (0..LEN).map(rank).collect();
            let adversary =
                Mutex::new(Adversary { ranks, decided: LEN, likely_pivot: 0, comparisons: 0 });
            let compare = |a: &usize, b: &usize| adversary.lock().unwrap().compare(*a, *b);
            let mut data: Vec<usize> = (0..LEN).collect();
            if stable {
                sort_by(&mut data, compare).run();
            } else {
                sort_unstable_by(&mut data, compare).run();
            }
            let Adversary { ranks, comparisons, .. } = adversary.into_inner().unwrap();
            assert!(data.is_sorted_by_key(|&i| ranks[i]));
            assert!(comparisons < 4 * LEN * LEN.ilog2() as usize, "{comparisons} comparisons");
        });
    }
}
