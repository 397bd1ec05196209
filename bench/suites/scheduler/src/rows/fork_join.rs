//! Recursive fork-join with no cut-off: nothing but the cost of a fork.

use std::hint::black_box;

use bench_scheduler::recursion::{Fibonacci, Problem, Tree};
use harness::{Row, Suite, Target, Timer};

use crate::ours;
use crate::peers::{self, Peer, Rayon, Sides, cpp};

const FIBONACCI: u64 = 24;
const TREE_DEPTH: u64 = 16;

pub fn run(suite: &Suite) {
    if let Some(row) = suite.row(&format!("fork-join: Fibonacci of {FIBONACCI}")) {
        measure(row, Fibonacci(FIBONACCI), &format!("fibonacci {FIBONACCI}"));
    }
    if let Some(row) = suite.row(&format!("fork-join: sum of a tree of depth {TREE_DEPTH}")) {
        measure(row, &Tree::new(TREE_DEPTH), &format!("tree {TREE_DEPTH}"));
    }
}

fn measure<'a, P: Problem + 'a>(row: Row<'a>, problem: P, cpp_work: &str) {
    let solved = Solved { problem, answer: problem.solve() };
    let row = row
        .per(problem.forks(), "fork")
        .budget(7, 1.5)
        .target(Target::times(1.0, "rayon scope"))
        .ours(solved.side(ours::fork_join))
        .peer("rayon scope", solved.side(Rayon::fork_in_scope))
        .reference("plain recursion", solved.side(P::solve));
    cpp::add_all(peers::add_all(row, &solved), cpp_work, &[]).run();
}

#[derive(Clone, Copy)]
struct Solved<P> {
    problem: P,
    answer: u64,
}

impl<P: Problem> Solved<P> {
    fn side(self, solve: fn(P) -> u64) -> impl Fn(&mut Timer) {
        move |timer| assert_eq!(timer.time(|| solve(black_box(self.problem))), self.answer)
    }
}

impl<'a, Q: Problem + 'a> Sides<'a> for Solved<Q> {
    fn add<P: Peer>(&self, row: Row<'a>) -> Row<'a> {
        match P::joiner() {
            Some(join) => row.peer(&format!("{} join", P::NAME), self.side(join)),
            None => row,
        }
    }
}
