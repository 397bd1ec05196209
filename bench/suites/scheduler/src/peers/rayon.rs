//! rayon, with the calling thread as one of its workers.

use bench_scheduler::elements::Element;
use bench_scheduler::graph::{Graph, HandCounted, Shape};
use bench_scheduler::recursion::{Problem, Split};
use rayon::Scope;
use rayon::prelude::*;

use super::{Peer, Spawner, step_all};

pub fn start() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(harness::threads());
    pool.use_current_thread().build_global().expect("rayon's pool starts");
}

pub struct Rayon;

impl Peer for Rayon {
    const NAME: &str = "rayon";

    fn run_loops<E: Element>(elements: &mut [E], grain: usize, calls: usize) {
        for _ in 0..calls {
            // Left to itself, rayon stops splitting too early for uneven work.
            elements.par_chunks_mut(grain).with_max_len(1).for_each(step_all);
        }
    }

    fn graph_runner<S: Shape>() -> Option<fn(&'static Graph<S>)> {
        Some(Self::run_graph)
    }

    fn joiner<P: Problem>() -> Option<fn(P) -> u64> {
        Some(join)
    }

    fn background_spawner() -> Option<Spawner> {
        Some(rayon::spawn)
    }
}

impl Rayon {
    pub fn run_graph<S: Shape>(graph: &'static Graph<S>) {
        fn spawn<'s, S: Shape>(scope: &Scope<'s>, graph: &'s HandCounted<S>, task: usize) {
            scope.spawn(move |scope| graph.run(task, |next| spawn(scope, graph, next)));
        }
        let graph = HandCounted::new(graph);
        rayon::scope(|scope| graph.roots().for_each(|task| spawn(scope, &graph, task)));
    }

    /// A task per stage of each array, which spawns that array's next stage.
    pub fn spawn_stages<E: Element>(elements: &mut [E], array_len: usize, stages: usize) {
        fn spawn<'s, E: Element>(scope: &Scope<'s>, array: &'s mut [E], stages: usize) {
            scope.spawn(move |scope| {
                step_all(array);
                if stages > 1 {
                    spawn(scope, array, stages - 1);
                }
            });
        }
        rayon::scope(|scope| {
            elements.chunks_mut(array_len).for_each(|array| spawn(scope, array, stages));
        });
    }

    pub fn fork_in_scope<P: Problem>(problem: P) -> u64 {
        match problem.split() {
            Split::Leaf(value) => value,
            Split::Fork(value, left, right) => {
                let mut forked = 0;
                let kept = rayon::scope(|scope| {
                    scope.spawn(|_| forked = Self::fork_in_scope(left));
                    Self::fork_in_scope(right)
                });
                value + forked + kept
            }
        }
    }
}

fn join<P: Problem>(problem: P) -> u64 {
    match problem.split() {
        Split::Leaf(value) => value,
        Split::Fork(value, left, right) => {
            let (left, right) = rayon::join(|| join(left), || join(right));
            value + left + right
        }
    }
}
