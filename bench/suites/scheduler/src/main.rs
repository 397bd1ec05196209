//! Jobs, graphs, loops and frames beside other job systems.

mod ours;
mod peers;
mod round_trip;
mod rows;

use harness::Suite;
use round_trip::RoundTrips;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let suite = Suite::from_args("Scheduler");
    peers::start(&suite);
    let mut round_trips = RoundTrips::default();
    for run in [
        rows::graphs::run,
        rows::task_bench::run,
        rows::fork_join::run,
        rows::frames::run,
        rows::loops::run,
        rows::contended::run,
        rows::crowded::run,
    ] {
        round_trips.sample();
        run(&suite);
    }
    if let Some(sentence) = round_trips.sentence() {
        suite.note(sentence);
    }
    suite.finish();
}
