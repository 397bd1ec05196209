//! Temp memory beside other allocators, and gathers beside rayon and dashmap.

mod allocation;

use harness::Suite;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let suite = Suite::from_args("Temp memory and collections");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(harness::threads());
    pool.use_current_thread().build_global().expect("rayon's pool starts");
    allocation::rows(&suite);
    suite.finish();
}
