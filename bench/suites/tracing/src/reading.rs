//! The time that `cargo piecework profile` takes, from the file to the summary and the page.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

use harness::{Suite, Target, Timer};

use crate::shapes;

const JOBS_PER_FRAME: usize = 1000;
/// "A few seconds" for a million jobs.
const MOST_NANOS_PER_JOB: f64 = 5000.0;

pub fn rows(suite: &Suite) {
    row(suite, "report on a trace of 1,000,000 chained jobs", 1_000_000);
    if suite.is_long() {
        row(suite, "report on a trace of 10,000,000 chained jobs", 10_000_000);
    }
}

/// What the traced process does. Each job has a dependency, which triples the size of the file.
pub fn record(jobs: usize) {
    for _ in 0..jobs / JOBS_PER_FRAME {
        assert_eq!(shapes::chain(JOBS_PER_FRAME), JOBS_PER_FRAME);
        piecework::trace::frame();
    }
}

fn row(suite: &Suite, name: &str, jobs: usize) {
    let Some(row) = suite.row(name) else { return };
    let Some(profiler) = crate::built("release/cargo-piecework") else {
        return suite.note("The profiler was not timed: bench/run builds it.");
    };
    let [whole, tenth] = [jobs, jobs / 10].map(Recorded::new);
    row.per(jobs, "job")
        .budget(1, 0.0)
        .target(Target::at_most(MOST_NANOS_PER_JOB))
        .target(Target::within(1.25, "ten traces of a tenth"))
        .ours(|timer| whole.report(&profiler, 1, timer))
        .reference("ten traces of a tenth", |timer| tenth.report(&profiler, 10, timer))
        .run();
}

/// A folder with a trace in it, which is removed on drop.
struct Recorded {
    folder: PathBuf,
    jobs: usize,
}

impl Recorded {
    fn new(jobs: usize) -> Self {
        let folder = env::temp_dir().join(format!("piecework-bench-{}-{jobs}", process::id()));
        fs::create_dir_all(&folder).expect("the temporary folder can be written");
        let mut program = Command::new(env::current_exe().expect("the program has a path"));
        program.args(["--record", &jobs.to_string()]).current_dir(&folder);
        program.env("PIECEWORK_TRACE", "trace.json").env("PIECEWORK_TRACE_MIB", "4096");
        assert!(program.status().expect("the program starts").success());
        Self { folder, jobs }
    }

    fn report(&self, profiler: &Path, times: usize, timer: &mut Timer) {
        let mut command = Command::new(profiler);
        command.args(["profile", "trace.json", "--html", "page.html"]).current_dir(&self.folder);
        let outputs: Vec<_> = timer.time(|| (0..times).map(|_| command.output()).collect());
        for output in outputs {
            let summary = output.expect("the profiler starts").stdout;
            assert!(
                String::from_utf8_lossy(&summary).contains(&format!(": {} jobs in", self.jobs))
            );
        }
    }
}

impl Drop for Recorded {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}
