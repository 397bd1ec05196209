//! What the scheduler's memory does under a spike of jobs, and over many frames.
//!
//! Each experiment runs in a fresh process on the system's allocator, and reads that process's
//! resident size: what a user would see.

mod experiments;

use std::cell::RefCell;
use std::env;
use std::process::Command;

use harness::{Process, Suite, Target, Timer};

/// Makes this program run one experiment: `frames N`, or `spike N`.
const EXPERIMENT: &str = "BENCH_MEMORY_EXPERIMENT";
const MILLION: usize = 1_000_000;
const SMALL_SPIKE: &str = "piecework, a million";

/// The results of an experiment's runs. They are slow, so the rows share them.
struct Runs {
    experiment: String,
    results: RefCell<Vec<Vec<f64>>>,
}

impl Runs {
    fn of(kind: &str, count: usize) -> Self {
        Self { experiment: format!("{kind} {count}"), results: RefCell::default() }
    }

    /// A side that reports one figure of each run in turn.
    fn figure(&self, index: usize) -> impl FnMut(&mut Timer) {
        let mut samples = 0;
        move |timer| {
            // The harness throws a side's first sample away, and a fresh process has no warming up.
            let run = usize::saturating_sub(samples, 1);
            samples += 1;
            let mut results = self.results.borrow_mut();
            if results.len() == run {
                let mut command = Command::new(env::current_exe().expect("this program's path"));
                let process = Process::start(command.env(EXPERIMENT, &self.experiment));
                results.push(process.expect("this program starts").sample(0));
            }
            timer.record(results[run][index]);
        }
    }
}

fn spikes(suite: &Suite) {
    use experiments::{BYTES_PER_JOB, NANOSECONDS_PER_JOB, PERCENT_KEPT};
    let (small, large) = (Runs::of("spike", MILLION), Runs::of("spike", 10 * MILLION));
    let row = |name| suite.row(name).map(|row| row.budget(3, 0.0));

    if let Some(row) = row("a million outstanding jobs, memory per job") {
        row.unit("bytes").target(Target::at_most(256.0)).ours(small.figure(BYTES_PER_JOB)).run();
    }
    if let Some(row) = row("ten million outstanding jobs, memory per job") {
        let row = row.unit("bytes").target(Target::within(1.05, SMALL_SPIKE));
        let row = row.reference(SMALL_SPIKE, small.figure(BYTES_PER_JOB));
        row.ours(large.figure(BYTES_PER_JOB)).run();
    }
    if let Some(row) = row("ten million outstanding jobs, time per job") {
        let row = row.target(Target::within(1.25, SMALL_SPIKE));
        let row = row.reference(SMALL_SPIKE, small.figure(NANOSECONDS_PER_JOB));
        row.ours(large.figure(NANOSECONDS_PER_JOB)).run();
    }
    if let Some(row) = row("memory still held after a spike of a million jobs") {
        row.unit("% of it").target(Target::at_most(10.0)).ours(small.figure(PERCENT_KEPT)).run();
    }
}

fn steady_frames(suite: &Suite) {
    let Some(row) = suite.row("growth over a million steady frames") else { return };
    let runs = Runs::of("frames", MILLION);
    row.unit("KiB").budget(1, 0.0).target(Target::at_most(256.0)).ours(runs.figure(0)).run();
}

fn main() {
    if let Ok(experiment) = env::var(EXPERIMENT) {
        let (kind, count) = experiment.split_once(' ').expect("a kind and a count");
        let count = count.parse().expect("a count");
        return harness::serve(|timer, _| match kind {
            "spike" => experiments::spike(count).into_iter().for_each(|x| timer.record(x)),
            _ => timer.record(experiments::growth_over_frames(count)),
        });
    }
    let suite = Suite::from_args("Memory and growth");
    spikes(&suite);
    steady_frames(&suite);
    suite.finish();
}
