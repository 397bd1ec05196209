//! Temp memory beside other allocators, and gathers beside rayon and dashmap.

mod allocation;
mod filter;
mod merging;
mod multi_map;

use harness::Suite;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The values of rayon's `with_min_len` among which the harness finds the best.
const GRAINS: &[usize] = &[1, 1 << 16, 1 << 19];

fn random_numbers(len: usize, bound: u32) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(7);
    (0..len).map(|_| rng.u32(..bound)).collect()
}

fn main() {
    let suite = Suite::from_args("Temp memory and collections");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(harness::threads());
    pool.use_current_thread().build_global().expect("rayon's pool starts");
    allocation::rows(&suite);
    filter::rows(&suite);
    multi_map::rows(&suite);
    merging::rows(&suite);
    suite.finish();
}
