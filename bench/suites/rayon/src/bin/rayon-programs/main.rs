//! Serves samples of one program on rayon: `rayon-programs NAME SIZE outside|inside`.
//!
//! With `inside`, the main thread joins rayon's pool, which few programs ask for.

mod frame;
mod iterators;

use std::time::{Duration, Instant};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SAMPLE_TIME: Duration = Duration::from_millis(8);

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [name, size, caller] = &arguments[..] else { panic!("expected NAME SIZE outside|inside") };
    let size = size.parse().expect("a size");
    if caller == "inside" {
        rayon::ThreadPoolBuilder::new().use_current_thread().build_global().expect("a pool");
    }
    if name == "frame" {
        return frame::serve(size);
    }
    let (mut program, expected) = iterators::prepare(name, size);
    let (start, mut calls) = (Instant::now(), 0);
    while calls < 4 || start.elapsed() < SAMPLE_TIME {
        assert_eq!(program(), expected);
        calls += 1;
    }
    harness::serve(|timer, _| timer.time_warm(calls, || assert_eq!(program(), expected)));
}
