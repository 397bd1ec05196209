//! micropool. It has no scope, so of the graphs it runs only the one without dependencies.

use std::sync::LazyLock;

use bench_scheduler::elements::Element;
use bench_scheduler::graph::{Graph, Shape};
use bench_scheduler::recursion::{Problem, Split};
use micropool::iter::{ExactParallelSourceExt, IntoExactParallelRefMutSource, ParallelIteratorExt};
use micropool::{OwnedTask, ThreadPool, ThreadPoolBuilder};

use super::{Peer, Spawner, step_all};

static POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::default().num_threads(harness::threads() - 1).build());

pub struct Micropool;

impl Peer for Micropool {
    const NAME: &str = "micropool";

    fn run_loops<E: Element>(elements: &mut [E], grain: usize, calls: usize) {
        // Its iterators do not vectorise over elements, so they are given slices.
        let mut pieces: Vec<_> = elements.chunks_mut(grain).collect();
        for _ in 0..calls {
            let pieces = pieces.par_iter_mut().with_thread_pool(POOL.split_per_item());
            pieces.for_each(|piece| step_all(piece));
        }
    }

    fn graph_runner<S: Shape>() -> Option<fn(&'static Graph<S>)> {
        (!S::HAS_DEPENDENCIES).then_some(|graph| {
            let spawn = |task| POOL.spawn_owned(move || graph.run(task));
            Vec::from_iter((0..graph.shape.tasks()).map(spawn))
                .into_iter()
                .for_each(OwnedTask::join);
        })
    }

    fn joiner<P: Problem>() -> Option<fn(P) -> u64> {
        Some(join)
    }

    fn background_spawner() -> Option<Spawner> {
        Some(|work| drop(POOL.spawn_owned(work)))
    }
}

fn join<P: Problem>(problem: P) -> u64 {
    match problem.split() {
        Split::Leaf(value) => value,
        Split::Fork(value, left, right) => {
            let (left, right) = POOL.join(|| join(left), || join(right));
            value + left + right
        }
    }
}
