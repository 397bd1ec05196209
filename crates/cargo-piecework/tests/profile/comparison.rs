//! Two traces, job by job.

use std::fs;

use crate::built::{Built, WORKER};
use crate::command::{lines, printed, report_of, run_on};

/// Frames of the given length, each running the jobs in a row. A job is a name, a line and a time.
fn frames(count: u32, length: u32, jobs: &[(&str, u32, u32)]) -> String {
    let mut trace = Built::on_cores(2);
    for frame in 0..count {
        let mut now = frame * length;
        for &(name, line, time) in jobs {
            let job = trace.schedule(name, now);
            trace.set(job, "at", format!("main.rs:{line}:5"));
            trace.runs(job, WORKER, now..now + time);
            now += time;
        }
    }
    trace.marks((0..=count).map(|frame| frame * length));
    trace.text()
}

#[test]
fn jobs_are_matched_by_name_across_moved_lines_and_runs_of_other_lengths() {
    let old = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &old,
        frames(3, 1000, &[("steer", 5, 600), ("gone", 6, 50), ("job", 9, 10), ("job", 10, 40)]),
    )
    .unwrap();
    let new =
        frames(5, 500, &[("steer", 7, 200), ("added", 8, 70), ("job", 11, 20), ("job", 12, 40)]);
    let flags = ["--compare", old.path().to_str().unwrap()];

    let comparison = &report_of(&new, &flags)["comparison"];
    assert_eq!(comparison["frame"]["old_over_new"], 2.0);
    assert_eq!(
        lines(&comparison["jobs"], &["name", "at", "old_ns", "new_ns", "old_over_new"]),
        [
            "steer main.rs:7:5 600 200 3.0",
            "added main.rs:8:5 null 70 null",
            "gone main.rs:6:5 50 null null",
            "job main.rs:11:5 10 20 0.5",
            "job main.rs:12:5 40 40 1.0",
        ]
    );
    assert!(printed(run_on(&new, &flags)).contains("600 µs    200 µs     3.00x     3.00x  steer"));
}
