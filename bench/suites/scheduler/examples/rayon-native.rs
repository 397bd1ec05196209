//! rayon's side of the compute-bound loop, for the `build` script to compile with
//! `-C target-cpu=native`. Its argument is the number of elements.

use bench_scheduler::elements::{Compute, Element, fresh};
use bench_scheduler::pace::Pace;
use rayon::prelude::*;

fn main() {
    let len = std::env::args().nth(1).and_then(|len| len.parse().ok()).expect("a length");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(harness::threads());
    pool.use_current_thread().build_global().expect("rayon's pool starts");
    let mut elements = fresh::<Compute>(len);
    harness::serve(|timer, grain| {
        Pace::warm::<Compute>(len, 1).sample(timer, &mut elements, |elements, calls| {
            for _ in 0..calls {
                let chunks = elements.par_chunks_mut(grain).with_max_len(1);
                chunks.for_each(|chunk| chunk.iter_mut().for_each(Element::step));
            }
        });
    });
}
