//! Calls each of the library's jobs from edition 2021.
#![forbid(unsafe_code)]
#![deny(clippy::pedantic)]

use check_edition_2021::engine::jobs::{all, cpu::Level, gather::Sum, prelude::*};
use check_edition_2021::{mirror, ramp, select, shadowed, tally, total};

fn restart(values: &mut Tracked<Vec<usize>>) -> impl Job<'static, Output = ()> + '_ {
    ramp(.., values, 2)
}

fn main() {
    let (mut values, mut mirrored) = (Tracked::new(vec![0; 4]), Tracked::new(vec![0; 4]));
    let mut sum = Tracked::new(Sum(0));
    restart(&mut values).schedule();
    mirror(values.chunks(2), mirrored.chunks_mut(2)).schedule();
    total(.., &mirrored, &mut sum).schedule();
    assert_eq!((&mirrored.get()[..], sum.get().0), (&[2, 0, 6, 4][..], 12));

    let mut large = vec![9];
    select(&mirrored, &|x: &usize| *x > 3, &mut large).run();
    assert_eq!(large, [9, 6, 4]);

    let mut calls = 0_u32;
    assert_eq!(tally::<100>(all([&values, &mirrored]), Some(&1), &mut calls).run(), 109);

    let mut counts = [calls];
    shadowed::idle().run();
    shadowed::shift(&mut counts, 2, 3).run();
    assert_eq!(counts, [6]);
    println!("ran at level {}", Level::current());
}

#[test]
fn the_jobs_run() {
    main();
}
