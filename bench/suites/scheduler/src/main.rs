//! Jobs, graphs, loops and frames beside other job systems.

mod ours;
mod peers;
mod rows;

use harness::Suite;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let suite = Suite::from_args("Scheduler");
    peers::start(&suite);
    rows::graphs::run(&suite);
    rows::task_bench::run(&suite);
    rows::fork_join::run(&suite);
    rows::frames::run(&suite);
    rows::loops::run(&suite);
    rows::crowded::run(&suite);
    suite.finish();
}
