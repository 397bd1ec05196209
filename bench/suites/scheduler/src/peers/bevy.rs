//! bevy_tasks. The caller of a scope runs tasks too, so the pool has one thread fewer.

use std::sync::LazyLock;

use bench_scheduler::elements::Element;
use bench_scheduler::graph::{Graph, HandCounted, Shape};
use bevy_tasks::{ParallelSliceMut, Scope, TaskPool, TaskPoolBuilder};

use super::{Peer, step_all};

static POOL: LazyLock<TaskPool> =
    LazyLock::new(|| TaskPoolBuilder::new().num_threads(harness::threads() - 1).build());

pub struct Bevy;

impl Peer for Bevy {
    const NAME: &str = "bevy_tasks";

    fn run_loops<E: Element>(mut elements: &mut [E], grain: usize, calls: usize) {
        for _ in 0..calls {
            elements.par_chunk_map_mut(&POOL, grain, |_, chunk| step_all(chunk));
        }
    }

    fn graph_runner<S: Shape>() -> Option<fn(&'static Graph<S>)> {
        Some(|graph| {
            let graph = HandCounted::new(graph);
            POOL.scope(|scope| graph.roots().for_each(|task| spawn(scope, &graph, task)));
        })
    }
}

fn spawn<'s, S: Shape>(scope: &'s Scope<'s, '_, ()>, graph: &'s HandCounted<S>, task: usize) {
    scope.spawn(async move { graph.run(task, |next| spawn(scope, graph, next)) });
}
