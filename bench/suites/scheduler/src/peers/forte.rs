//! forte. The caller joins the pool once per sample, not once per call.

use bench_scheduler::elements::Element;
use bench_scheduler::graph::{Graph, HandCounted, Shape};
use bench_scheduler::recursion::{Problem, Split};
use forte::{Scope, ThreadPool, Worker, WorkloadHint};

use super::{Peer, Spawner, step_all};

static POOL: ThreadPool = ThreadPool::new();

/// From this long a loop, a caller would know that sharing at once beats waiting for a heartbeat.
const LONG_LOOP_NANOSECONDS: f64 = 20e3;

pub fn start() {
    POOL.resize_to(harness::threads() - 1);
}

pub struct Forte;

impl Peer for Forte {
    const NAME: &str = "forte";

    fn run_loops<E: Element>(elements: &mut [E], grain: usize, calls: usize) {
        let is_long = elements.len() as f64 * E::NANOSECONDS >= LONG_LOOP_NANOSECONDS;
        POOL.with_worker(|worker| {
            for _ in 0..calls {
                halve(worker, elements, grain, is_long.then(WorkloadHint::new));
            }
        });
    }

    fn graph_runner<S: Shape>() -> Option<fn(&'static Graph<S>)> {
        Some(|graph| {
            let graph = HandCounted::new(graph);
            POOL.with_worker(|worker| {
                worker.scope(|scope| graph.roots().for_each(|task| spawn(scope, &graph, task)));
            });
        })
    }

    fn joiner<P: Problem>() -> Option<fn(P) -> u64> {
        Some(|problem| POOL.with_worker(|worker| join(worker, problem)))
    }

    fn background_spawner() -> Option<Spawner> {
        Some(|work| POOL.spawn(move |_: &Worker| work()))
    }
}

fn halve<E: Element>(
    worker: &Worker,
    elements: &mut [E],
    grain: usize,
    long: Option<WorkloadHint>,
) {
    if elements.len() > grain {
        let (left, right) = elements.split_at_mut(elements.len() / 2);
        worker.join(|w| halve(w, left, grain, long), |w| halve(w, right, grain, long));
    } else if let Some(hint) = long {
        worker.share_now();
        step_all(elements);
        hint.complete_part(worker);
    } else {
        step_all(elements);
    }
}

fn spawn<'s, S: Shape>(scope: &'s Scope<'s, '_>, graph: &'s HandCounted<S>, task: usize) {
    scope.spawn(move |_: &Worker| graph.run(task, |next| spawn(scope, graph, next)));
}

fn join<P: Problem>(worker: &Worker, problem: P) -> u64 {
    match problem.split() {
        Split::Leaf(value) => value,
        Split::Fork(value, left, right) => {
            let (left, right) = worker.join(|w| join(w, left), |w| join(w, right));
            value + left + right
        }
    }
}
