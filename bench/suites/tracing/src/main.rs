//! What tracing costs a program, and what reading a trace costs the profiler.

#[path = "../../../../examples/boids/flock/mod.rs"]
#[allow(dead_code, reason = "the example uses more of it")]
mod flock;
#[path = "../../../../examples/boids/jobs.rs"]
#[allow(dead_code, reason = "the example uses more of it")]
mod jobs;
mod reading;
mod recording;
mod shapes;

use std::env;
use std::path::PathBuf;

use harness::Suite;

/// A file that the `build` script makes, by its path from cargo's target folder.
fn built(path: &str) -> Option<PathBuf> {
    let program = env::current_exe().expect("the program has a path");
    let path = program.parent()?.parent()?.join(path).with_extension(env::consts::EXE_EXTENSION);
    path.exists().then_some(path)
}

fn main() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--serve", shape] => return recording::serve(shape),
        ["--record", jobs] => return reading::record(jobs.parse().expect("a number of jobs")),
        _ => {}
    }
    let suite = Suite::from_args("Tracing");
    recording::rows(&suite);
    reading::rows(&suite);
    suite.note("Every traced sample starts a fresh capture, and so pays for its memory too.");
    suite.finish();
}
