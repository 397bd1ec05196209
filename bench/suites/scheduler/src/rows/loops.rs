//! Parallel loops: ours with default settings, each peer's at its best grain.

use std::cell::RefCell;
use std::hint::black_box;
use std::process::Command;

use bench_scheduler::elements::{Compute, Element, Heavy, Light, Uneven, fresh};
use bench_scheduler::pace::Pace;
use harness::{Row, Suite, Target, Timer};

use crate::ours;
use crate::peers::{self, Peer, Rayon, Sides, cpp};

const PLAIN: &str = "plain loop";
const LENGTHS: [(usize, &str); 7] = [
    (100, "100"),
    (1_000, "1,000"),
    (10_000, "10,000"),
    (100_000, "100,000"),
    (1_000_000, "1 million"),
    (10_000_000, "10 million"),
    (100_000_000, "100 million"),
];
/// A longer loop is run beside rayon alone, unless `--long` is given.
const ALL_PEERS_NANOSECONDS: f64 = 5e6;

pub fn run(suite: &Suite) {
    small(suite, "loop of 1,000 elements, pool warm", Pace::warm::<Light>(1000, 1));
    small(suite, "loop of 1,000 elements, pool asleep", Pace::Asleep);
    compute_bound(suite);
    sweep::<Light>(suite);
    sweep::<Heavy>(suite);
    sweep::<Uneven>(suite);
}

/// The elements that all the sides of a row share, and how they are timed.
pub struct Loop<E> {
    elements: RefCell<Vec<E>>,
    pace: Pace,
    pub grains: Vec<usize>,
}

impl<E: Element> Loop<E> {
    pub fn new(len: usize, pace: Pace) -> Self {
        Self { elements: RefCell::new(fresh(len)), pace, grains: peers::grains(len) }
    }

    pub fn sample(&self, timer: &mut Timer, run: impl FnMut(&mut [E], usize)) {
        self.pace.sample(timer, &mut self.elements.borrow_mut(), run);
    }

    pub fn add_plain<'a>(&'a self, row: Row<'a>) -> Row<'a> {
        row.reference(PLAIN, |timer| {
            self.sample(timer, |elements, calls| {
                // Hidden, or the compiler would fuse the calls.
                (0..calls).for_each(|_| black_box(&mut *elements).iter_mut().for_each(E::step));
            });
        })
    }

    pub fn add_peers<'a>(&'a self, row: Row<'a>) -> Row<'a> {
        let len = self.elements.borrow().len();
        let work = format!("{} {len} {}", E::NAME, self.pace.arguments());
        cpp::add_all(peers::add_all(row, &self), &work, &self.grains)
    }

    fn add_ours_and_plain<'a>(&'a self, row: Row<'a>) -> Row<'a> {
        self.add_plain(row.ours(|timer| self.sample(timer, ours::run_loops)))
    }
}

impl<'a, E: Element> Sides<'a> for &'a Loop<E> {
    fn add<P: Peer>(&self, row: Row<'a>) -> Row<'a> {
        let work = *self;
        row.tuned_peer(P::NAME, &work.grains, move |timer, grain| {
            work.sample(timer, |elements, calls| P::run_loops(elements, grain, calls));
        })
    }
}

fn small(suite: &Suite, name: &str, pace: Pace) {
    let Some(row) = suite.row(name) else { return };
    let work = Loop::<Light>::new(1000, pace);
    let row = row.budget(15, 1.5).target(Target::times_best_peer(1.0));
    work.add_peers(work.add_ours_and_plain(row)).run();
}

fn compute_bound(suite: &Suite) {
    const NATIVE: &str = "rayon native";
    const LEN: usize = 65_536;
    let Some(row) = suite.row("compute-bound loop over 65,536 floats") else { return };
    let work = Loop::<Compute>::new(LEN, Pace::warm::<Compute>(LEN, 1));
    let row = row.target(Target::times(2.0, "rayon")).target(Target::within(1.05, NATIVE));
    let row = match cpp::sibling("examples/rayon-native") {
        Some(path) => {
            row.peer_process(NATIVE, &work.grains, Command::new(path).arg(LEN.to_string()))
        }
        None => row.missing(NATIVE, cpp::NOT_BUILT),
    };
    work.add_peers(work.add_ours_and_plain(row)).run();
}

fn sweep<E: Element>(suite: &Suite) {
    for (len, label) in LENGTHS {
        let cost = len as f64 * E::NANOSECONDS;
        let Some(row) = suite.row(&format!("{} loop of {label}", E::NAME)) else { continue };
        let work = &Loop::<E>::new(len, Pace::warm::<E>(len, 1));
        let target = Target::times_best_of(1.0 / 1.1, &[PLAIN, Rayon::NAME]).or_behind_by(50.0);
        let row = work.add_ours_and_plain(row.budget(5, 0.7).target(target));
        if cost <= ALL_PEERS_NANOSECONDS || suite.is_long() {
            work.add_peers(row).run();
        } else {
            work.add::<Rayon>(row).run();
        }
    }
}
