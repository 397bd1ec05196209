//! chili, which has `join` and nothing else.

use std::num::NonZero;
use std::sync::LazyLock;

use bench_scheduler::elements::Element;
use bench_scheduler::recursion::{Problem, Split};
use chili::{Config, Scope, ThreadPool};

use super::{Peer, step_all};

static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    let thread_count = NonZero::new(harness::threads());
    ThreadPool::with_config(Config { thread_count, ..Config::default() })
});

pub struct Chili;

impl Peer for Chili {
    const NAME: &str = "chili";

    fn run_loops<E: Element>(elements: &mut [E], grain: usize, calls: usize) {
        let mut scope = POOL.scope();
        for _ in 0..calls {
            halve(&mut scope, elements, grain);
        }
    }

    fn joiner<P: Problem>() -> Option<fn(P) -> u64> {
        Some(|problem| join(&mut POOL.scope(), problem))
    }
}

fn halve<E: Element>(scope: &mut Scope<'_>, elements: &mut [E], grain: usize) {
    if elements.len() <= grain {
        return step_all(elements);
    }
    let (left, right) = elements.split_at_mut(elements.len() / 2);
    // With so few joins, skipping heartbeats as `join` does would leave work unshared.
    scope.join_with_heartbeat_every::<1, _, _, _, _>(
        |scope| halve(scope, left, grain),
        |scope| halve(scope, right, grain),
    );
}

fn join<P: Problem>(scope: &mut Scope<'_>, problem: P) -> u64 {
    match problem.split() {
        Split::Leaf(value) => value,
        Split::Fork(value, left, right) => {
            // chili runs its second closure first, and every side must visit memory in one order.
            let (right, left) = scope.join(|scope| join(scope, right), |scope| join(scope, left));
            value + left + right
        }
    }
}
