//! Bare numbers, which each CPU level sorts with code of its own.

use std::any::type_name;
use std::cmp::Ordering;

use fastrand::Rng;
use piecework::prelude::*;
use piecework::sort::{RadixKey, radix_sort};

use crate::inputs::{PATTERNS, in_pool};
use crate::support::child::in_child;

trait Number: RadixKey + 'static {
    /// Takes the top bits.
    fn new(bits: u64) -> Self;

    fn compare(&self, other: &Self) -> Ordering;
}

macro_rules! numbers {
    ($($type:ty as $bits:ty, $compare:ident;)*) => {$(
        impl Number for $type {
            fn new(bits: u64) -> Self {
                Self::from_ne_bytes(((bits >> (u64::BITS - <$bits>::BITS)) as $bits).to_ne_bytes())
            }

            fn compare(&self, other: &Self) -> Ordering {
                self.$compare(other)
            }
        }
    )*};
}

numbers! {
    u32 as u32, cmp;
    i32 as u32, cmp;
    f32 as u32, total_cmp;
    u64 as u64, cmp;
    i64 as u64, cmp;
    f64 as u64, total_cmp;
}

macro_rules! for_each_number {
    ($check:ident) => {
        [$check::<u32>, $check::<i32>, $check::<f32>, $check::<u64>, $check::<i64>, $check::<f64>]
            .into_iter()
            .for_each(|check| check())
    };
}

fn at_every_level(test: fn()) {
    let child = in_child(test);
    let levels = ["baseline", "x86-64-v3", "x86-64-v4"];
    for level in &levels[..if cfg!(target_arch = "x86_64") { levels.len() } else { 1 }] {
        child.with("PIECEWORK_CPU", level).run();
    }
}

#[track_caller]
fn check<N: Number>(bits: impl Iterator<Item = u64>, case: &str) {
    let mut ours = Vec::from_iter(bits.map(N::new));
    let mut expected = ours.clone();
    expected.sort_by(N::compare);
    radix_sort(&mut ours).run();
    let wrong = ours.iter().zip(&expected).position(|(a, b)| a.compare(b).is_ne());
    assert_eq!(wrong, None, "{} of {}, {case}", ours.len(), type_name::<N>());
}

#[test]
fn every_short_length() {
    fn lengths<N: Number>() {
        let mut random = Rng::with_seed(1);
        // The longest network takes 1 KiB, and a partition reads a quarter of that at a time.
        for len in 0..=1300 / size_of::<N>() {
            check::<N>((0..len).map(|_| random.u64(..)), "random");
        }
    }
    at_every_level(|| for_each_number!(lengths));
}

#[test]
fn the_least_and_greatest_numbers_and_those_around_zero() {
    /// As floats, these are the zeros and the NaNs of both signs.
    const EDGES: [u64; 4] = [0, u64::MAX >> 1, 1 << 63, u64::MAX];

    fn edges<N: Number>() {
        let mut random = Rng::with_seed(2);
        let lowest_bit = 1 << (64 - 8 * size_of::<N>());
        for (len, edge) in [50, 700].into_iter().flat_map(|len| EDGES.map(|edge| (len, edge))) {
            check::<N>((0..len).map(|_| EDGES[random.usize(..4)]), "all edges");
            for one_in in [2, 100] {
                let bits =
                    (0..len).map(|_| edge ^ (lowest_bit * u64::from(random.u8(..one_in) == 0)));
                check::<N>(bits, "an edge and its neighbour");
            }
        }
    }
    at_every_level(|| for_each_number!(edges));
}

#[test]
fn every_pattern() {
    fn patterns<N: Number>() {
        for pattern in PATTERNS {
            let bits = pattern.items(2500).into_iter().map(|item| u64::from(item.key) << 32);
            check::<N>(bits, &format!("{pattern:?}"));
        }
    }
    at_every_level(|| for_each_number!(patterns));
}

#[test]
fn threads_share_a_long_input() {
    at_every_level(|| {
        in_pool(2, || {
            let mut random = Rng::with_seed(3);
            check::<f32>((0..70_001).map(|_| random.u64(..)), "in tasks");
            check::<u64>((0..270_001).map(|_| random.u64(..3) << 62), "in lanes");
        });
    });
}
