//! Keeping some of ten million numbers, in order.

use std::cell::RefCell;
use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use harness::{Row, Suite, Target, Timer};
use piecework::gather::filter;
use piecework::prelude::*;
use rayon::prelude::*;

use crate::{GRAINS, random_numbers};

const LEN: usize = 10_000_000;

#[job]
fn push_below(#[each] number: &u32, limit: u32, #[gather] kept: &mut Vec<u32>) {
    if *number < limit {
        kept.push(*number);
    }
}

/// The floor that memory sets.
#[job]
fn add_up(#[batch] numbers: &[u32], total: &AtomicU32) {
    total.fetch_add(numbers.iter().sum(), Relaxed);
}

pub fn rows(suite: &Suite) {
    for percent in [1, 50, 99] {
        filter_job(suite, percent);
    }
    for percent in [1, 50, 99] {
        gather_loop(suite, percent);
    }
}

/// The input, and the answer of a plain loop.
struct Case {
    numbers: Vec<u32>,
    limit: u32,
    expected: Vec<u32>,
    /// Every side fills a `Vec` that has the capacity already, as it would from frame to frame.
    output: RefCell<Vec<u32>>,
}

impl Case {
    fn new(percent: u32) -> Self {
        let (numbers, limit) = (random_numbers(LEN, 100), black_box(percent));
        let expected = numbers.iter().copied().filter(|&number| number < limit).collect();
        Self { numbers, limit, expected, output: RefCell::default() }
    }

    fn sample(&self, timer: &mut Timer, fill: impl FnOnce(&mut Vec<u32>)) {
        let output = &mut *self.output.borrow_mut();
        output.clear();
        timer.time(|| fill(output));
        assert!(*output == self.expected);
    }

    fn rayon(&self, timer: &mut Timer, grain: usize) {
        let limit = self.limit;
        let numbers = self.numbers.par_iter().with_min_len(grain).copied();
        self.sample(timer, |kept| kept.par_extend(numbers.filter(move |&number| number < limit)));
    }

    /// The loop of the plainer form is several times slower in some builds, where the compiler
    /// copies rayon's `Vec` for each element. This one does not depend on that.
    fn rayon_by_chunks(&self, timer: &mut Timer, grain: usize) {
        let (limit, chunks) = (self.limit, self.numbers.par_chunks(grain));
        let numbers =
            chunks.flat_map_iter(|chunk| chunk.iter().copied().filter(move |&n| n < limit));
        self.sample(timer, |kept| kept.par_extend(numbers));
    }

    fn add_rayon<'a>(&'a self, row: Row<'a>) -> Row<'a> {
        row.tuned_peer("rayon", GRAINS, |timer, grain| self.rayon(timer, grain)).tuned_peer(
            "rayon by chunks",
            GRAINS,
            |timer, grain| self.rayon_by_chunks(timer, grain),
        )
    }
}

fn filter_job(suite: &Suite, percent: u32) {
    let Some(row) = suite.row(&format!("filter 10M u32, {percent}% kept")) else { return };
    let case = Case::new(percent);
    let limit = case.limit;
    let keep = move |number: &u32| *number < limit;
    case.add_rayon(row)
        .per(LEN, "element")
        .target(Target::times_best_peer(2.0))
        .ours(|timer| case.sample(timer, |kept| filter(&case.numbers, kept, keep).run()))
        .reference("reading the input once", |timer| {
            let total = AtomicU32::new(0);
            timer.time(|| add_up(&case.numbers, &total).run());
            assert_eq!(total.into_inner(), case.numbers.iter().sum::<u32>());
        })
        .reference("plain loop", |timer| {
            case.sample(timer, |kept| kept.extend(case.numbers.iter().copied().filter(keep)));
        })
        .run();
}

fn gather_loop(suite: &Suite, percent: u32) {
    let name = format!("push {percent}% of 10M u32 to a #[gather] Vec");
    let Some(row) = suite.row(&name) else { return };
    let case = Case::new(percent);
    let mut kept = Tracked::new(Vec::new());
    case.add_rayon(row)
        .per(LEN, "element")
        .target(Target::times_best_peer(1.0))
        .ours(|timer| {
            timer.time(|| push_below(&case.numbers, case.limit, &mut kept).run());
            assert!(*kept.get() == case.expected);
        })
        .run();
}
