//! Recursive fork-join with no cut-off, and a search that stops early.

use std::hint::black_box;

use bench_scheduler::recursion::{Aabb, Bvh, Fibonacci, Problem, Split, Tree};
use harness::{Row, Suite, Target, Timer};
use piecework::prelude::*;
use rayon::prelude::*;

use crate::ours;
use crate::peers::{self, Peer, Rayon, Sides, cpp};

const BOXES: usize = 100_000;
const HAYSTACK: usize = 4_000_000;

pub fn run(suite: &Suite) {
    for n in [24, 32] {
        if let Some(row) = suite.row(&format!("fork-join: Fibonacci of {n}")) {
            measure(row, Fibonacci(n), (n == 24).then(|| format!("fibonacci {n}")));
        }
    }
    for depth in [10, 16, 20] {
        if let Some(row) = suite.row(&format!("fork-join: sum of a tree of depth {depth}")) {
            measure(row, &Tree::new(depth), (depth == 16).then(|| format!("tree {depth}")));
        }
    }
    if let Some(row) = suite.row("fork-join: sum of a tree of depth 20, allocated bottom up") {
        measure(row, &Tree::bottom_up(20), None);
    }
    if let Some(row) = suite.row("fork-join: BVH of 100,000 boxes") {
        build_bvh(row);
    }
    for (name, hit) in [("10", 10), ("10,000", 10_000), ("1M", 1_000_000), ("3.9M", 3_900_000)] {
        if let Some(row) = suite.row(&format!("find_map: a hit at {name} of 4M")) {
            search(row, hit);
        }
    }
}

fn join<P: Problem>(problem: P) -> u64 {
    match problem.split() {
        Split::Leaf(value) => value,
        Split::Fork(value, left, right) => {
            let (left, right) = piecework::join(|| join(left), || join(right));
            value + left + right
        }
    }
}

/// Nothing but the cost of a fork. With `cpp_work`, it is also done with a task for each.
fn measure<'a, P: Problem + Copy + 'a>(row: Row<'a>, problem: P, cpp_work: Option<String>) {
    let solved = Solved { problem, answer: problem.solve() };
    let row = row
        .per(problem.forks(), "fork")
        .budget(7, 1.5)
        .target(Target::times(1.5, "rayon join"))
        .ours(solved.side(join))
        .reference("plain recursion", solved.side(P::solve));
    let row = peers::add_all(row, &solved);
    let Some(work) = cpp_work else { return row.run() };
    let row = row
        .reference("piecework scope", solved.side(ours::fork_join))
        .peer("rayon scope", solved.side(Rayon::fork_in_scope));
    cpp::add_all(row, &work, &[]).run();
}

#[derive(Clone, Copy)]
struct Solved<P> {
    problem: P,
    answer: u64,
}

impl<P: Problem + Copy> Solved<P> {
    fn side(self, solve: fn(P) -> u64) -> impl Fn(&mut Timer) {
        move |timer| assert_eq!(timer.time(|| solve(black_box(self.problem))), self.answer)
    }
}

impl<'a, Q: Problem + Copy + 'a> Sides<'a> for Solved<Q> {
    fn add<P: Peer>(&self, row: Row<'a>) -> Row<'a> {
        match P::joiner() {
            Some(join) => row.peer(&format!("{} join", P::NAME), self.side(join)),
            None => row,
        }
    }
}

fn build_bvh(row: Row<'_>) {
    let (boxes, mut nodes) = (Aabb::scene(BOXES), vec![Aabb::default(); BOXES - 1]);
    Bvh { boxes: &mut boxes.clone(), nodes: &mut nodes }.solve();
    let scene = &Scene { boxes, nodes };
    let row = row
        .target(Target::times(1.0, "rayon join"))
        .ours(scene.side(|bvh| join(bvh)))
        .reference("plain recursion", scene.side(|bvh| bvh.solve()));
    peers::add_all(row, &scene).run();
}

struct Scene {
    boxes: Vec<Aabb>,
    /// What a build must give.
    nodes: Vec<Aabb>,
}

impl Scene {
    fn side(&self, build: fn(Bvh<'_>) -> u64) -> impl Fn(&mut Timer) {
        move |timer| {
            let (mut boxes, mut nodes) = (self.boxes.clone(), self.boxes[1..].to_vec());
            timer.time(|| build(Bvh { boxes: &mut boxes, nodes: &mut nodes }));
            assert!(nodes == self.nodes);
        }
    }
}

impl<'a> Sides<'a> for &'a Scene {
    fn add<P: Peer>(&self, row: Row<'a>) -> Row<'a> {
        let build = self.side(|bvh| P::joiner().expect("it has a join")(bvh));
        match P::joiner::<Bvh<'_>>() {
            Some(_) => row.peer(&format!("{} join", P::NAME), build),
            None => row,
        }
    }
}

fn search(row: Row<'_>, hit: usize) {
    let mut keys = Vec::from_iter(0..HAYSTACK as u32);
    keys.reverse();
    let (keys, wanted) = (&keys, black_box(keys[hit]));
    let test = move |&key: &u32| (key <= wanted).then_some(key);
    let calls = (HAYSTACK / hit).clamp(4, 400);
    let time = |timer: &mut Timer, search: &dyn Fn() -> Option<u32>| {
        timer.time_warm(calls, || assert_eq!(search(), Some(wanted)));
    };
    let by_blocks = || keys.par_iter().by_exponential_blocks().find_map_first(test);
    row.budget(7, 1.0)
        .target(Target::times_best_peer(1.0))
        .ours(|timer| time(timer, &|| piecework::find_map(keys, test).run()))
        .peer("rayon", |timer| time(timer, &|| keys.par_iter().find_map_first(test)))
        .peer("rayon by blocks", |timer| time(timer, &by_blocks))
        .reference("plain loop", |timer| time(timer, &|| keys.iter().find_map(test)))
        .run();
}
