//! Jobs, graphs, loops and frames beside other job systems.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use harness::{Suite, Target};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const JOBS: usize = 100_000;

fn independent_jobs(suite: &Suite) {
    let Some(row) = suite.row("100,000 independent jobs") else { return };
    let runs: Vec<AtomicU32> = (0..JOBS).map(|_| AtomicU32::new(0)).collect();
    row.per(JOBS, "job")
        .target(Target::times(2.5, "rayon"))
        .peer("rayon", |timer| {
            timer.time(|| {
                rayon::scope(|scope| runs.iter().for_each(|n| scope.spawn(|_| n.store(1, Relaxed))))
            });
            assert!(runs.iter().all(|n| n.swap(0, Relaxed) == 1));
        })
        .run();
}

fn main() {
    let suite = Suite::from_args("Scheduler");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(harness::threads());
    pool.use_current_thread().build_global().expect("rayon's pool starts");
    independent_jobs(&suite);
    suite.finish();
}
