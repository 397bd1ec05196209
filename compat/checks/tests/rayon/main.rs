//! Programs on rayon, with `compat/rayon-core` underneath.
//!
//! A test of the global pool runs in a process of its own, so that it has that pool to itself.
#![forbid(unsafe_code)]

mod crates;
mod indexes;
mod locks;
mod pools;
#[path = "../../../../crates/piecework/tests/support/mod.rs"]
mod support;
mod tasks;

use std::sync::Barrier;

use rayon::{ThreadPool, ThreadPoolBuilder};
use support::child::in_child;

fn pool_of(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// Runs `test` on Piecework's threads at two sizes, and then on threads of rayon's own.
fn in_every_global_pool(test: fn()) {
    let child = in_child(test).with("RAYON_NUM_THREADS", "0");
    child.with("PIECEWORK_WORKERS", "1").run();
    child.with("PIECEWORK_WORKERS", "3").run();
    child.with("PIECEWORK_WORKERS", "1").with("RAYON_NUM_THREADS", "3").run();
}

/// Runs `test` on Piecework's threads, of which there are four with the caller.
fn on_shared_threads(test: fn()) {
    in_child(test).with("RAYON_NUM_THREADS", "0").with("PIECEWORK_WORKERS", "3").run();
}

/// Calls `work` on all the current pool's threads at once, as the sides of joins.
fn on_all_threads(work: impl Fn() + Sync) {
    fn spread(threads: usize, work: &(dyn Fn() + Sync)) {
        if threads == 1 {
            return work();
        }
        rayon::join(work, || spread(threads - 1, work));
    }
    let threads = rayon::current_num_threads();
    let all = Barrier::new(threads);
    spread(threads, &|| (all.wait(), work()).1);
}
