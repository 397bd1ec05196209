//! The prefix sums.

use piecework::gather::{exclusive_prefix_sum, prefix_sum};
use piecework::prelude::*;

use crate::random_numbers;
use crate::support::in_every_pool;

#[test]
fn both_sums_match_a_plain_loop() {
    in_every_pool(|| {
        for len in [0, 1, 2, 16_384, 16_385, 32_768, 50_001] {
            let numbers = random_numbers(len, 1000);
            let mut totals = vec![0];
            numbers.iter().for_each(|number| totals.push(totals[totals.len() - 1] + number));

            let (mut inclusive, mut exclusive) = (Tracked::new(numbers.clone()), numbers);
            prefix_sum(&mut inclusive).schedule();
            exclusive_prefix_sum(&mut exclusive).run();
            assert_eq!(inclusive.get()[..], totals[1..]);
            assert_eq!(exclusive, totals[..len]);
        }
    });
}

#[test]
fn the_last_element_cannot_overflow_an_exclusive_sum() {
    let mut numbers = [200_u8, 55, 255];
    exclusive_prefix_sum(&mut numbers).run();
    assert_eq!(numbers, [0, 200, 255]);
}

#[test]
fn float_sums_never_decrease_and_are_the_same_on_every_pool() {
    let sums = || {
        let weight = |number: u32| if number < 900 { 0.0 } else { 1.0 / number as f32 };
        let mut weights: Vec<f32> = random_numbers(100_000, 1000).into_iter().map(weight).collect();
        prefix_sum(&mut weights).run();
        weights
    };
    let expected = sums();
    assert!(expected.is_sorted());
    in_every_pool(move || assert!(sums() == expected));
}
